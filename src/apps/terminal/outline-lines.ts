import type { Turn } from '../../core/session/progress/outline.ts';
import { type Detail, detailsOf, NO_PROMPT } from '../../core/session/progress/turn-details.ts';
import { type Canvas, type Line, localTime, styledLine } from './message-lines.ts';
import { fitSpans, type Span, spansWidth } from './spans.ts';
import { clip, plainLine, wrap } from './text.ts';

/** A line that leads to a message, by its number. */
export type OutlineLine = Line & { readonly number: number };

export interface OutlineLayout extends Canvas {
  readonly cwd: string | null;
  /** How many messages the session has, which decides how wide their numbers are. */
  readonly length: number;
  /** At most so many lines for a prompt or a reply. */
  readonly textRows: number;
}

const LABEL_WIDTH = 9;
/** In a narrower terminal a prompt needs the room of its time. */
const TIME_FROM_WIDTH = 70;

/** Wrapped to a number of lines, of which the last may be cut. */
function rowsOf(text: string, width: number, count: number): string[] {
  const line = plainLine(text);
  if (width === Infinity) return [line];
  const rows = count > 1 ? wrap(line, width).map((row) => row.trimStart()) : [line];
  return rows
    .slice(0, count)
    .map((row, at) => (at < count - 1 ? row : clip(rows.slice(at).join(' '), width)));
}

function entryLines(number: number, lead: Span, [text, paint]: Span, rows: number, layout: OutlineLayout) {
  const { width, style, length } = layout;
  const margin: Span[] = [[`${String(number).padStart(String(length).length)}  `, style.dim], lead];
  const indent = spansWidth(margin);
  return rowsOf(text, Math.max(4, width - indent), rows).map((row, at): OutlineLine => {
    const spans: Span[] = [...(at === 0 ? margin : [[' '.repeat(indent)] as const]), [row, paint]];
    return { ...styledLine(spansWidth(spans) > width ? fitSpans(spans, width) : spans), number };
  });
}

export function promptLines(
  turn: Pick<Turn, 'number' | 'time' | 'prompt'>,
  layout: OutlineLayout,
): OutlineLine[] {
  const { style, width, textRows } = layout;
  const time = turn.time && width >= TIME_FROM_WIDTH ? `${localTime(turn.time).slice(5)}  ` : '';
  return entryLines(turn.number, [time, style.dim], [turn.prompt || NO_PROMPT, style.bold], textRows, layout);
}

export function turnLines(turn: Turn, layout: OutlineLayout): OutlineLine[] {
  const { style, cwd, textRows } = layout;
  const paints = { plain: style.accent, good: style.good, bad: style.bad, quiet: style.dim };
  const detailLines = ({ number, label, text, tone }: Detail) =>
    entryLines(
      number,
      [`  ${label.padEnd(LABEL_WIDTH)}`, paints[tone]],
      [text, tone === 'quiet' ? style.dim : undefined],
      number === turn.outcome?.number ? textRows : 1,
      layout,
    );
  return [...promptLines(turn, layout), ...detailsOf(turn, cwd).flatMap(detailLines)];
}
