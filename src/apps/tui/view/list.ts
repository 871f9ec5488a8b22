import type { Listing, Row } from '../../../core/history/listing.ts';
import { ageOf, displayTitle, matchLabel, tagsOf } from '../../../core/session/labels.ts';
import { placeWithin } from '../../terminal/place.ts';
import {
  fitSpans,
  painted,
  type Span,
  spansWidth,
  spread,
  withMatches,
  withRanges,
} from '../../terminal/spans.ts';
import { stateTag } from '../../terminal/state-tag.ts';
import type { Style } from '../../terminal/style.ts';
import { fit, plainLine, widthOf } from '../../terminal/text.ts';
import type { Size } from '../screen.ts';
import { hasSnippets, type State } from '../state.ts';

const BADGE_WIDTH = 9;
/** The project and branch get what a title of 45 characters leaves, within these bounds. */
const PLACE = { narrowest: 14, widest: 44, afterColumns: 60, fromColumns: 56 };

function headingAt({ waiting, favorites }: Listing, index: number): string | undefined {
  if (waiting + favorites === 0) return undefined;
  if (index === waiting + favorites) return 'Recent';
  if (index === waiting) return 'Favorites';
  return index === 0 ? 'Waiting for you' : undefined;
}

/** The first row to show: as before, unless the selection would be out of sight or room left empty. */
export function scrolledTop({ results, selected }: State, top: number, height: number): number {
  const firstThatFits = (last: number) => {
    let first = last + 1;
    const heightOf = (index: number) => (hasSnippets(results) ? 2 : 1) + (headingAt(results, index) ? 1 : 0);
    for (let used = 0; first > 0 && (used += heightOf(first - 1)) <= height;) first--;
    return Math.min(first, last);
  };
  const lowest = Math.min(selected, firstThatFits(results.rows.length - 1));
  return Math.max(0, firstThatFits(selected), Math.min(top, lowest));
}

function titleLine(row: Row, state: State, width: number, style: Style, isSelected: boolean): Span[] {
  const placeWidth = Math.min(PLACE.widest, Math.max(PLACE.narrowest, width - PLACE.afterColumns));
  const place = width < PLACE.fromColumns ? '' : `  ${fit(placeWithin(row, placeWidth), placeWidth)}`;
  const facts = `${place} ${ageOf(row.updatedAt).padStart(4)} `;
  // Continuations are common, and their titles need the room. The preview shows the link.
  const tags = [
    stateTag(row, style),
    ...tagsOf(row)
      .filter((tag) => tag !== 'continuation')
      .map((tag): Span => [` [${tag}]`, style.dim]),
  ];
  const star: Span = [row.favorite ? '★ ' : '', style.warning];
  const room = width - BADGE_WIDTH - widthOf(facts) - spansWidth([star, ...tags]);
  const title = withMatches(
    displayTitle(row, Math.max(8, Math.floor(room * 0.4))),
    state.results.terms,
    style.match,
    isSelected ? style.bold : undefined,
  );
  const left: Span[] = [
    [fit(plainLine(row.agent), BADGE_WIDTH - 1) + ' ', style.agent(row.agent)],
    star,
    ...(spansWidth(title) > room ? fitSpans(title, Math.max(12, room)) : title),
    ...tags,
  ];
  return spread(left, [[facts, isSelected ? undefined : style.dim]], width);
}

function snippetLine(row: Row, width: number, style: Style): Span[] {
  if (!('snippet' in row)) return fitSpans([], width);
  const place = matchLabel(row);
  const spans: Span[] = [
    [' '.repeat(BADGE_WIDTH)],
    [place && `${place}: `, style.accent],
    ...withRanges([[row.snippet, style.dim]], row.highlights, style.match),
  ];
  return [...fitSpans(spans, width - 1), [' ']];
}

/** Each line is exactly as wide as the list. */
export function listLines(state: State, top: number, { columns, rows }: Size, style: Style): string[] {
  const { results } = state;
  const lines: string[] = [];
  for (let index = top, row; lines.length < rows && (row = results.rows[index]); index++) {
    const isSelected = index === state.selected;
    const bar = isSelected ? style.accent('▌') : ' ';
    const heading = headingAt(results, index);
    if (heading && rows > 1) lines.push(style.dim(fit(`  ${heading}`, columns)));
    const title = titleLine(row, state, columns - 2, style, isSelected);
    const isFocused = isSelected && state.focus === 'list';
    lines.push(
      bar + (isFocused ? style.reverse(` ${painted(title.map(([text]) => [text]))}`) : ` ${painted(title)}`),
    );
    if (hasSnippets(results)) lines.push(`${bar} ${painted(snippetLine(row, columns - 2, style))}`);
  }
  return lines;
}
