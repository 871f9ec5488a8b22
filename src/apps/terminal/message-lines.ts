import { flatText } from '../../core/base/json.ts';
import { plain } from '../../core/base/plain-text.ts';
import { BRANCH_LABELS, callSummary, counted } from '../../core/session/labels.ts';
import type { Message, Part, ToolPart } from '../../core/session/model.ts';
import { markdownLines } from './markdown.ts';
import type { Span } from './spans.ts';
import type { Paint, Style } from './style.ts';
import { plainLine, wrap } from './text.ts';

/** A line of plain text, and what kind of text it is. */
export interface Line {
  readonly text: string;
  readonly tone: 'speaker' | 'text' | 'call' | 'quiet' | 'added' | 'removed';
  /** The same text, if it has been laid out and styled already. */
  readonly spans?: readonly Span[];
}

/** A terminal that lines are laid out for. */
export interface Canvas {
  readonly width: number;
  readonly style: Style;
}

const paintsFor = (style: Style): Record<Line['tone'], Paint> => ({
  speaker: style.bold,
  text: (text) => text,
  call: style.accent,
  quiet: style.dim,
  added: style.good,
  removed: style.bad,
});

export const styledLine = (spans: readonly Span[], tone: Line['tone'] = 'text'): Line => ({
  text: spans.map(([text]) => text).join(''),
  tone,
  spans,
});

export const spansOf = ({ text, tone, spans }: Line, style: Style): readonly Span[] =>
  spans ?? [[text, paintsFor(style)[tone]]];

/** A longer line is wrapped a piece at a time, so that the cost follows its length. */
const PIECE = /.{1,2000}(?: |$)|.{1,2000}/gsu;

export const piecesOf = (line: Line): Line[] =>
  line.spans || line.text.length <= 2000
    ? [line]
    : (line.text.match(PIECE) ?? []).map((text) => ({ ...line, text }));

export const wrapped = (line: Line, width: number): Line[] =>
  line.spans
    ? [line]
    : piecesOf(line).flatMap((piece) => wrap(piece.text, width).map((text) => ({ ...line, text })));

/** A longer reply is shown as it was written: parsing it would hold up the next key. */
const LONGEST_MARKDOWN = 100_000;
const FOLDED_LINES = 4;
const FOLDED_WIDTH = 160;

const linesOf = (text: string) => plain(text).replaceAll('\t', '  ').trimEnd().split('\n');

function indented(text: string, isFull: boolean): Line[] {
  if (!text.trim()) return [];
  const all = linesOf(text);
  const shown = isFull
    ? all
    : all
        .slice(0, FOLDED_LINES)
        .map((line) => (line.length > FOLDED_WIDTH ? `${line.slice(0, FOLDED_WIDTH)}…` : line));
  if (shown.length < all.length) shown.push(`… ${counted(all.length - shown.length, 'more line')}`);
  return shown.map((line) => ({ text: `    ${line}`, tone: 'quiet' }));
}

/** Folded, it shows only what changed: the call has named the file. */
function diffLines(diff: string, isFull: boolean): Line[] {
  const changes = isFull ? null : diff.match(/^(?!--- |\+\+\+ )[-+].*/gm);
  return indented(changes?.join('\n') ?? diff, isFull).map((line) =>
    /^ {4}[-+]/.test(line.text) ? { ...line, tone: line.text[4] === '+' ? 'added' : 'removed' } : line,
  );
}

function toolLines(part: ToolPart, isFull: boolean): Line[] {
  const summary = callSummary(part);
  const line = plainLine(summary.slice(0, FOLDED_WIDTH));
  const input = flatText(part.input);
  const notes = [part.isError && ' (failed)', part.subagent && ` (subagent ${plainLine(part.subagent)})`]
    .filter(Boolean)
    .join('');
  return [
    {
      text: `  ▸ ${plainLine(part.name)}  ${line}${summary.length > FOLDED_WIDTH ? '…' : ''}${notes}`,
      tone: 'call',
    },
    ...(isFull && input !== line ? indented(input, true) : []),
    ...diffLines(part.diff ?? '', isFull),
    ...indented(part.output ?? '', isFull),
  ];
}

function partLines(part: Part, isFull: boolean): Line[] {
  const aside = (label: string, body = ''): Line[] => [
    { text: `  · ${plainLine(label)}`, tone: 'quiet' },
    ...indented(body, isFull),
  ];
  switch (part.type) {
    case 'text':
      return linesOf(part.text).map((text) => ({ text, tone: 'text' }));
    case 'tool':
      return toolLines(part, isFull);
    case 'plan':
      return [...aside('Plan'), ...indented(part.text, true)];
    case 'reasoning':
      return aside('Reasoning', part.text);
    case 'image':
      return aside(`Image ${part.path ?? part.mediaType ?? ''}`);
    case 'context':
      return aside(`Context: ${part.label}`, isFull ? part.text : '');
    case 'notice':
      return part.kind === 'compaction'
        ? aside('Compaction', part.text)
        : linesOf(part.text).flatMap((line) => (line ? aside(line) : []));
  }
}

/** `2026-02-10 14:05`. */
export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

export interface MessageLayout {
  /** Whoever spoke last is not named again. */
  readonly previous?: Message;
  readonly agentLabel: string;
  /** Tool output, reasoning and context in full. */
  readonly isFull?: boolean;
  readonly showsIds?: boolean;
  /** Shown with the id. It counts the messages of the current branch from 1. */
  readonly number?: number;
  /** With one, replies are rendered as Markdown. */
  readonly canvas?: Canvas;
}

export function messageLines(
  message: Message,
  { previous, agentLabel, isFull = false, showsIds, number, canvas }: MessageLayout,
): Line[] {
  const { role, time, branch, id } = message;
  const body = message.parts.flatMap((part, at) =>
    canvas && role === 'assistant' && part.type === 'text' && part.text.length <= LONGEST_MARKDOWN
      ? [...(at > 0 ? [[]] : []), ...markdownLines(part.text.normalize(), canvas.width, canvas.style)].map(
          (spans) => styledLine(spans),
        )
      : partLines(part, isFull),
  );
  const goesOn =
    role !== 'user' &&
    !showsIds &&
    previous?.branch === branch &&
    (role === 'system' || previous?.role === role);
  if (goesOn) return body[0]?.tone === 'text' ? [{ text: '', tone: 'text' }, ...body] : body;
  const speaker = { user: 'You', assistant: message.author ?? agentLabel, system: 'Note' }[role];
  const heading = [
    speaker,
    time && localTime(time),
    branch && `[${BRANCH_LABELS[branch]}]`,
    showsIds && number && `#${number}`,
    showsIds && id,
  ];
  return [
    { text: '', tone: 'text' },
    { text: plainLine(heading.filter(Boolean).join('  ')), tone: 'speaker' },
    ...body,
  ];
}
