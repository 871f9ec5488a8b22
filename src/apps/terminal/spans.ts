// Lines are built from pieces of plain text, so that they are measured and cut before they are painted.
import type { Range, Term } from '../../core/search/query/term.ts';
import { highlightsOf } from '../../core/search/rank/snippet.ts';
import type { Paint } from './style.ts';
import { clip, plainLine, widthOf } from './text.ts';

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

/** Paints ranges of the spans' joined text, which must be in order. */
export function withRanges(spans: readonly Span[], ranges: readonly Range[], match: Paint): Span[] {
  let offset = 0;
  return spans.flatMap(([text, paint]) => {
    const pieces: Span[] = [];
    let at = 0;
    for (const range of ranges) {
      const [start, end] = [Math.max(0, range[0] - offset), Math.min(text.length, range[1] - offset)];
      if (start >= end) continue;
      pieces.push([text.slice(at, start), paint], [text.slice(start, end), match]);
      at = end;
    }
    offset += text.length;
    return [...pieces, [text.slice(at), paint] as const];
  });
}

export function withMatches(raw: string, terms: readonly Term[], match: Paint, paint?: Paint): Span[] {
  const text = plainLine(raw).normalize();
  return withRanges([[text, paint]], terms.length > 0 ? highlightsOf(text, terms) : [], match);
}
