// Fits a session into a token budget. In order of claim: every prompt, the state of the work, attached files, the latest summary, replies.
import type { Turn } from '../../agents/continuation.ts';
import { shellQuote } from '../../base/programs.ts';
import { wrapContext } from '../../session/attached-context.ts';
import { counted, joinedWithAnd } from '../../session/labels.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { isAttachmentLabel } from '../attach.ts';
import type { StateItem } from '../plan.ts';
import { maskedLine, turnsAsText } from '../turns.ts';
import { clip, CUT } from './clip.ts';
import {
  type AttachedFile,
  type Material,
  type Prompt,
  PROMPT_OVERHEAD,
  promptOf,
  SHORTEST_PROMPT,
  SUMMARY_LABEL,
} from './material.ts';
import { chooseReplies, type Passage } from './replies.ts';
import { stateText } from './state.ts';

/** Leaves most of the smallest usual context, 128,000 tokens, for the work to come. */
export const DEFAULT_BUDGET = 40_000;
/** For the sentence on what is left out, and the wrappers. */
const NOTE_ALLOWANCE = 110;
/** Where the prompts alone exceed the budget, they get this much of it. */
const CROWDED_PROMPT_SHARE = 0.7;
/** Of what is left after the prompts and the state. */
const FILE_SHARE = 0.5;
/** Of what is left for it and the replies. */
const SUMMARY_SHARE = 0.7;
const LEAST_USEFUL_TOKENS = 20;
const NAMED_FILES = 10;
/** Of attached context. An agent's standing instructions are not meant, since the next one reads its own. */
const FILE_LABEL = /^(?!(?:AGENTS|CLAUDE|GEMINI)\.md$).*(?:[\\/]|\.\w+$|\bfiles?$|^attach)/;

export interface Digest {
  /** For the agent: where the turns come from, what is left out, and how to read that. */
  readonly note: string;
  readonly summary?: string;
  readonly turns: readonly Turn[];
  readonly state?: string;
  /** The attached files that are carried, wrapped and masked. */
  readonly files?: string;
  /** A sentence on what did not fit, and one on what is never carried. */
  readonly leftOut?: string;
  readonly notCarried?: string;
  /** The places of the first and last message of each stretch of which nothing is carried. */
  readonly dropped: readonly Gap[];
}

type Gap = readonly [first: number, last: number];

export interface DigestSource {
  readonly ref: string;
  /** Of the agent that it was held with. */
  readonly label: string;
  readonly state: readonly StateItem[];
}

const costOf = (prompts: readonly Prompt[], cap = Infinity) =>
  prompts.reduce((sum, { tokens }) => sum + Math.min(tokens, cap) + PROMPT_OVERHEAD, 0);

/** All of them if they fit. Otherwise the longest are cut, and then the oldest but the first are left out. */
function fitPrompts({ prompts, promptCount }: Material, budget: number): readonly Prompt[] {
  if (prompts.length === promptCount && costOf(prompts) <= budget) return prompts;
  const room = budget * CROWDED_PROMPT_SHARE;
  const kept = [...prompts];
  for (let cost = costOf(kept, SHORTEST_PROMPT); cost > room && kept.length > 2;)
    cost -= costOf(kept.splice(1, 1), SHORTEST_PROMPT);
  let cap = room;
  while (cap > 1 && costOf(kept, cap) > room) cap *= 0.95;
  return kept.map((prompt) =>
    prompt.tokens > cap ? { ...promptOf(prompt.at, prompt.text, cap), isCut: true } : prompt,
  );
}

/** Whole items while they fit, and then only their first lines. */
function fitState(items: readonly StateItem[], room: number): string | undefined {
  const kept: StateItem[] = [];
  for (const item of items) {
    const forms = [item, { ...item, detail: undefined }];
    kept.push(...forms.filter((form) => estimateTokens(stateText([...kept, form])) <= room).slice(0, 1));
  }
  return stateText(kept) || undefined;
}

const wrapFile = ({ label, text }: AttachedFile) => wrapContext(maskSecrets(label), maskSecrets(text), true);

/** A file goes whole or not at all. */
function fitFiles(files: readonly AttachedFile[], room: number): AttachedFile[] {
  return files.filter(({ label, text }) => {
    const tokens = estimateTokens(wrapContext(label, text, true));
    if (tokens > room) return false;
    room -= tokens;
    return true;
  });
}

function notCarriedBy(material: Material, carried: readonly AttachedFile[] = []): string | undefined {
  const { images, contextLabels } = material;
  const isAmong = (all: readonly AttachedFile[], label: string) => all.some((file) => file.label === label);
  const files = contextLabels.filter(
    (label) => (FILE_LABEL.test(label) || isAmong(material.files, label)) && !isAmong(carried, label),
  );
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : '';
  const things = [
    images > 0 && counted(images, 'image'),
    files.length > 0 && `attached files (${files.slice(-NAMED_FILES).map(maskedLine).join(', ')}${more})`,
    contextLabels.some(isAttachmentLabel) && 'the earlier messages that were attached to this session',
  ].filter((thing) => typeof thing === 'string');
  return things.length > 0 ? `Not carried: ${joinedWithAnd(things)}.` : undefined;
}

const gapLine = ([first, last]: Gap) =>
  `[Not included: ${first === last ? `message ${first + 1}` : `messages ${first + 1}-${last + 1}`}]`;

/** Puts prompts and passages in order, with a line in place of each stretch that had something to tell. */
function arrange(material: Material, prompts: readonly Prompt[], passages: readonly Passage[]) {
  const { recent, recentFrom } = material;
  const hasSomethingToTell = ([first, last]: Gap) =>
    first <= last &&
    (first < recentFrom ||
      recent
        .slice(first - recentFrom, last + 1 - recentFrom)
        .some(
          ({ role, parts }) =>
            role !== 'system' && parts.some(({ type }) => type === 'text' || type === 'tool'),
        ));
  const pieces = [
    ...prompts.map(({ at, text }) => ({ role: 'user' as const, at, last: at, text })),
    ...passages.map((passage) => ({ role: 'assistant' as const, ...passage })),
  ].sort((a, b) => a.at - b.at);

  const turns: { role: Turn['role']; text: string }[] = [];
  const dropped: Gap[] = [];
  const say = (role: Turn['role'], text: string) => {
    const open = turns.at(-1);
    if (role === 'assistant' && open?.role === role) open.text += `\n\n${text}`;
    else turns.push({ role, text });
  };
  const skip = (gap: Gap) => {
    if (!hasSomethingToTell(gap)) return;
    dropped.push(gap);
    say('assistant', gapLine(gap));
  };
  let next = pieces[0]?.role === 'user' ? pieces[0].at : 0;
  for (const { role, at, last, text } of pieces) {
    skip([next, at - 1]);
    say(role, text);
    next = last + 1;
  }
  skip([next, recentFrom + recent.length - 1]);
  return { turns, dropped };
}

function leftOutOf(
  { promptCount }: Material,
  prompts: readonly Prompt[],
  dropped: readonly Gap[],
  budget: number,
) {
  const messages = dropped.reduce((count, [first, last]) => count + last - first + 1, 0);
  const [lost, cut] = [promptCount - prompts.length, prompts.filter(({ isCut }) => isCut).length];
  const are = (count: number, noun: string) => `${counted(count, noun)} ${count === 1 ? 'is' : 'are'}`;
  const losses = [
    messages > 0 &&
      `${are(messages, 'message')} left out${lost > 0 ? `, with ${counted(lost, 'prompt')} among them` : ''}`,
    cut > 0 && `${are(cut, 'prompt')} cut at ${CUT}`,
  ].filter(Boolean);
  if (losses.length === 0) return undefined;
  return `To fit ${counted(budget, 'token')}, ${losses.join(' and ')}.${lost + cut === 0 ? ' Every prompt is kept.' : ''}`;
}

export function digestOf(
  material: Material,
  { ref, label, state: items }: DigestSource,
  budget: number,
): Digest {
  const read = shellQuote(['rethread', 'read', ref, '--no-refresh', '--around', 'N']);
  const about = `This conversation began in ${label}, as ${ref}, and goes on here. "[Tool" starts an account of earlier calls, not a way to call tools. Reasoning and that agent's own instructions are not included, long text is cut at ${CUT}, and secrets are masked. To read message N in full, use the read_thread tool if you have it, or run: ${read}`;

  let left = budget - estimateTokens(`${about}\n${notCarriedBy(material) ?? ''}`) - NOTE_ALLOWANCE;
  const prompts = fitPrompts(material, Math.max(left, budget / 2));
  left -= costOf(prompts);
  const state = fitState(items, left);
  left -= estimateTokens(state ?? '');
  const carried = fitFiles(material.files, left * FILE_SHARE);
  const files = carried.map(wrapFile).join('\n\n') || undefined;
  const notCarried = notCarriedBy(material, carried);
  left -= estimateTokens(files ?? '');
  const summaryRoom = left * SUMMARY_SHARE;
  const summary =
    material.summary && summaryRoom > LEAST_USEFUL_TOKENS
      ? clip(material.summary.text, summaryRoom)
      : undefined;
  left -= estimateTokens(summary ?? '');

  const { turns, dropped } = arrange(
    material,
    prompts,
    left > LEAST_USEFUL_TOKENS ? chooseReplies(material, left) : [],
  );
  const leftOut = leftOutOf(material, prompts, dropped, budget);
  const covers =
    summary &&
    material.summary?.at &&
    `The summary is the agent's own, of all before message ${material.summary.at + 1}.`;
  const note = [about, leftOut, notCarried, covers].filter(Boolean).join('\n');
  return { note, summary, turns, state, files, leftOut, notCarried, dropped };
}

const STATE_LABEL = 'State of the work at the end of this conversation';

/** As a session's turns. They alternate and end with a reply, which every model accepts. */
export function asSessionTurns({ note, summary, turns, state, files }: Digest): Turn[] {
  const written: Turn[] = turns[0]?.role === 'user' ? [] : [{ role: 'user', text: '' }];
  const unanswered = { role: 'assistant', text: '[No reply was given.]' } as const;
  for (const turn of turns) {
    if (turn.role === 'user' && written.at(-1)?.role === 'user') written.push(unanswered);
    written.push(turn);
  }
  if (written.at(-1)?.role === 'user') written.push(unanswered);
  // After the request, because agents take a session's title from its first words.
  const attach = (at: number, label: string, text: string | undefined) => {
    if (text)
      written[at] = { role: 'user', text: `${written[at]?.text}\n\n${wrapContext(label, text)}`.trim() };
  };
  attach(0, 'Handed over', note);
  attach(0, SUMMARY_LABEL, summary);
  if (files) written[0] = { role: 'user', text: `${written[0]?.text}\n\n${files}` };
  attach(written.length - 2, STATE_LABEL, state);
  return written;
}

/** Attached context as a session's turns. No prompt is in them, so none of it becomes a title. */
export const asContextTurns = (block: string): Turn[] => [
  { role: 'user', text: block },
  { role: 'assistant', text: '[The context is attached. No request has been made yet.]' },
];

export function asDocument({ note, summary, turns, state, files }: Digest): string {
  const sections = [
    note,
    summary && `## ${SUMMARY_LABEL}\n\n${summary}`,
    files && `## Attached files\n\n${files}`,
    turnsAsText(turns),
    state && `## ${STATE_LABEL}\n\n${state}`,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
