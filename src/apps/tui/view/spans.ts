// Lines are built from pieces of plain text, so that they are measured and cut before they are painted.
import type { Term } from '../../../core/search/query/term.ts';
import { highlightsOf } from '../../../core/search/rank/snippet.ts';
import type { Paint } from '../../terminal/style.ts';
import { clip, graphemes, plainLine, takeWidth, widthOf } from '../../terminal/text.ts';
import type { Field } from '../input/field.ts';

export type Span = readonly [text: string, paint?: Paint];

export const spansWidth = (spans: readonly Span[]): number =>
  spans.reduce((width, [text]) => width + widthOf(plainLine(text)), 0);

/** Exactly this wide: cut with an ellipsis, or filled. */
export function fitSpans(spans: readonly Span[], width: number, filler: Span = [' ']): Span[] {
  const fitted: Span[] = [];
  let left = Math.max(0, width);
  for (const [at, [raw, paint]] of spans.entries()) {
    const text = plainLine(raw);
    const isLast = widthOf(text) + (spans.slice(at + 1).some(([next]) => next) ? 1 : 0) > left;
    const shown = isLast ? clip(`${text}  `, left) : text;
    fitted.push([shown, paint]);
    left -= widthOf(shown);
    if (isLast) break;
  }
  return [...fitted, [filler[0].repeat(Math.max(0, left)), filler[1]]];
}

/** One at each end. The right one gives way when it would take most of the line. */
export function spread(left: readonly Span[], right: readonly Span[], width: number, filler?: Span): Span[] {
  const room = width - spansWidth(right);
  return room < width / 3 ? fitSpans(left, width, filler) : [...fitSpans(left, room, filler), ...right];
}

export const painted = (spans: readonly Span[]): string =>
  spans.map(([text, paint]) => paint?.(plainLine(text)) ?? plainLine(text)).join('');

export function withMatches(raw: string, terms: readonly Term[], match: Paint, paint?: Paint): Span[] {
  const text = plainLine(raw).normalize();
  const spans: Span[] = [];
  let at = 0;
  for (const [start, end] of terms.length > 0 ? highlightsOf(text, terms) : []) {
    spans.push([text.slice(at, start), paint], [text.slice(start, end), match]);
    at = end;
  }
  return [...spans, [text.slice(at), paint]];
}

/** The part of a field that fits, scrolled so that its cursor shows. */
export function fieldView({ before, after }: Field, width: number): { text: string; column: number } {
  const room = Math.max(1, width - 2);
  const reversed = (text: string) => graphemes(text).reverse().join('');
  const tail = before.slice(before.length - takeWidth(reversed(before.slice(-room * 8)), room - 1).length);
  const shown = tail.length < before.length ? `…${tail}` : tail;
  const column = widthOf(shown);
  return { text: shown + takeWidth(after, room - column), column };
}
