// A listing as it is sent to a window, which cannot run the search's own code to highlight a title.
import type { Listing, Row } from '../../core/history/listing.ts';
import type { Range } from '../../core/search/query/term.ts';
import { highlightsOf } from '../../core/search/rank/snippet.ts';
import { displayTitle } from '../../core/session/labels.ts';

export interface HighlightedRow {
  readonly session: Row;
  readonly title: string;
  readonly titleHighlights: readonly Range[];
}

export const highlighted = ({ rows, terms, ...rest }: Listing) => ({
  ...rest,
  /** Filters alone leave the latest first, but for blame, which has an order of its own. */
  isByDate: terms.length === 0 && !rows.some((row) => 'evidence' in row),
  rows: rows.map((session): HighlightedRow => {
    const title = displayTitle(session).normalize();
    return { session, title, titleHighlights: terms.length > 0 ? highlightsOf(title, terms) : [] };
  }),
});
