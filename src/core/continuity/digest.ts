import type { Turn } from '../agents/continuation.ts';
import { shellQuote } from '../base/programs.ts';
import { wrapContext } from '../session/attached-context.ts';
import { counted } from '../session/labels.ts';
import type { MessageRange } from '../session/model.ts';
// Fits a conversation into a token budget: the first request and the newest turns, and a note on the rest.
import { estimateTokens } from '../session/tokens.ts';
import { maskedLine, type TextTurn, turnsAsText } from './turns.ts';

/** Leaves most of the smallest usual context, 128,000 tokens, for the work to come. */
const DEFAULT_BUDGET = 40_000;
const NAMED_FILES = 30;
const CUT = '\n[…]\n';

export interface Digest {
  /** For the agent: where the turns come from, the files touched, and what is left out. */
  readonly note: string;
  readonly turns: readonly Turn[];
  readonly tokens: number;
  /** Says what did not fit, and how to read it. */
  readonly leftOut?: string;
  /** The messages of which nothing fitted. */
  readonly dropped: readonly MessageRange[];
}

export interface DigestSource {
  readonly ref: string;
  /** Of the agent that it was held with. */
  readonly label: string;
  /** Whether earlier messages were attached to it. They are in none of its turns. */
  readonly hasAttachments?: boolean;
}

/** Keeps the start and, at twice the length, the end. */
function shorten(turn: TextTurn, room: number): TextTurn {
  let { text, tokens } = turn;
  for (let length = text.length; tokens > room && length > 0; tokens = estimateTokens(text)) {
    length = Math.floor((0.95 * length * room) / tokens);
    const head = Math.floor(length / 3);
    text = (
      turn.text.slice(0, head) +
      CUT +
      turn.text.slice(turn.text.length - length + head)
    ).toWellFormed();
  }
  return text === turn.text ? turn : { ...turn, text, tokens };
}

const tokensOf = (turns: Iterable<TextTurn>) => [...turns].reduce((sum, { tokens }) => sum + tokens, 0);

/** The turns that are kept, by their place. The first request and the last exchange always are, if need be in part. */
function fit(turns: readonly TextTurn[], budget: number): Map<number, TextTurn> {
  const isPrompt = ({ role }: TextTurn) => role === 'user';
  const lastPrompt = turns.findLastIndex(isPrompt);
  const needed = [...turns.entries()]
    .filter(([at]) => at >= lastPrompt)
    .concat([...turns.entries()].filter(([at, turn]) => at < lastPrompt && isPrompt(turn)).slice(0, 1))
    .sort(([, a], [, b]) => a.tokens - b.tokens);
  const kept = new Map<number, TextTurn>();
  for (const [at, turn] of needed)
    kept.set(at, shorten(turn, (budget - tokensOf(kept.values())) / (needed.length - kept.size)));

  let room = budget - tokensOf(kept.values());
  let exchange: [number, TextTurn][] = [];
  for (const [at, turn] of [...turns.entries()].slice(0, Math.max(0, lastPrompt)).reverse()) {
    if (!kept.has(at)) exchange.push([at, turn]);
    if (!isPrompt(turn) && at > 0) continue;
    if ((room -= tokensOf(exchange.map(([, each]) => each))) < 0) break;
    for (const entry of exchange) kept.set(...entry);
    exchange = [];
  }
  return kept;
}

function droppedOf(turns: readonly TextTurn[], kept: ReadonlyMap<number, TextTurn>): MessageRange[] {
  const ranges: MessageRange[] = [];
  for (const [at, { ids }] of turns.entries()) {
    if (kept.has(at)) continue;
    const open = kept.has(at - 1) ? undefined : ranges.pop();
    ranges.push({ first: open?.first ?? ids[0] ?? '', last: ids.at(-1) ?? '' });
  }
  return ranges;
}

function filesNote(turns: readonly TextTurn[]): string[] {
  const uses = turns.flatMap(({ files }) => files).reverse();
  return (['edit', 'read'] as const).flatMap((action) => {
    const paths = [...new Set(uses.filter((use) => use.action === action).map(({ path }) => path))];
    const more = paths.length > NAMED_FILES ? `, and ${paths.length - NAMED_FILES} more` : '';
    const named = paths.slice(0, NAMED_FILES).map(maskedLine).join(', ');
    return named ? [`Files ${action === 'edit' ? 'edited' : 'read'}: ${named}${more}`] : [];
  });
}

function omissions(
  turns: readonly TextTurn[],
  kept: ReadonlyMap<number, TextTurn>,
  { ref, hasAttachments }: DigestSource,
  budget: number,
) {
  const dropped = turns.length - kept.size;
  const shortened = [...kept].filter(([at, turn]) => turn !== turns[at]).length;
  const losses = [
    dropped > 0 &&
      `${counted(dropped, 'message')} after the first request ${dropped === 1 ? 'is' : 'are'} left out`,
    shortened > 0 && `${counted(shortened, 'message')} ${shortened === 1 ? 'is' : 'are'} cut at […]`,
  ].filter(Boolean);
  const sentences = [
    losses.length > 0 && `To fit ${counted(budget, 'token')}, ${losses.join(' and ')}.`,
    hasAttachments && 'The earlier messages that were attached to this session are left out.',
  ].filter(Boolean);
  if (sentences.length === 0) return undefined;
  // An export has its secrets masked, unlike `show`.
  const command = shellQuote(['rethread', 'export', ref, '--format', 'md']);
  return `${sentences.join(' ')} To read it all, run: ${command}`;
}

export function digestOf(turns: readonly TextTurn[], source: DigestSource, budget = DEFAULT_BUDGET): Digest {
  const about = [
    `This conversation began in ${source.label} and goes on here. Lines that start with "[Tool" are short accounts of earlier tool calls, not a way to call tools. Reasoning, whole tool output and attachments are not included, and secrets are masked.`,
    ...filesNote(turns),
  ];
  // The note on omissions is about as long as this allows for.
  const overhead = estimateTokens(about.join('\n')) + 100;
  const kept = fit(turns, Math.max(budget - overhead, budget / 2));
  const leftOut = omissions(turns, kept, source, budget);
  const note = [...about, ...(leftOut ? [leftOut] : [])].join('\n');
  return {
    note,
    turns: turns.flatMap((_, at) => kept.get(at) ?? []).map(({ role, text }) => ({ role, text })),
    tokens: tokensOf(kept.values()) + estimateTokens(note),
    leftOut,
    dropped: droppedOf(turns, kept),
  };
}

/** As a session's turns. They alternate and end with a reply, which every model accepts. */
export function asSessionTurns({ note, turns }: Digest): Turn[] {
  const written: Turn[] = turns[0]?.role === 'user' ? [] : [{ role: 'user', text: '' }];
  const unanswered = { role: 'assistant', text: '[No reply is included here.]' } as const;
  for (const turn of turns) {
    if (turn.role === 'user' && written.at(-1)?.role === 'user') written.push(unanswered);
    written.push(turn);
  }
  if (written.at(-1)?.role === 'user') written.push(unanswered);
  // After the request, because agents take a session's title from its first words.
  const opening = `${written[0]?.text ?? ''}\n\n${wrapContext('Handed over', note)}`.trim();
  return written.with(0, { role: 'user', text: opening });
}

/** Attached context as a session's turns. No prompt is in them, so none of it becomes a title. */
export const asContextTurns = (block: string): Turn[] => [
  { role: 'user', text: block },
  { role: 'assistant', text: '[The context is attached. No request has been made yet.]' },
];

export const asDocument = ({ note, turns }: Digest): string => `${note}\n\n${turnsAsText(turns)}\n`;
