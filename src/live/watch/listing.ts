// The Local view of the history.
import type { History, Hit } from '../../core/history/history.ts';
import { searchPage } from '../../core/history/search-page.ts';
import type { SessionRow } from '../../core/search/query/filters.ts';
import type { Range } from '../../core/search/query/term.ts';
import { highlightsOf } from '../../core/search/rank/snippet.ts';
import { displayTitle } from '../../core/session/labels.ts';
import type { Session } from '../../core/session/model.ts';

export const SHELVES = ['recent', 'favorites', 'archived'] as const;

export type Shelf = (typeof SHELVES)[number];

export interface ListingRequest {
  readonly query: string;
  readonly shelf: Shelf;
  readonly limit: number;
  /** What relative paths in the query start from. */
  readonly cwd: string;
  readonly within?: string;
  readonly budgetMs?: number;
}

export interface ListingRow {
  readonly session: Session | Hit;
  readonly title: string;
  readonly titleHighlights: readonly Range[];
}

export interface Listing {
  readonly rows: readonly ListingRow[];
  readonly hasMore: boolean;
  /** Unknown for a search, which stops at its limit. */
  readonly total?: number;
  /** That the matches are approximate, or what is wrong with the query. */
  readonly note?: string;
  /** Time ran out. Asking again gets further. */
  readonly isCutShort?: boolean;
}

const ON_SHELF: Record<Shelf, ((row: SessionRow) => boolean) | undefined> = {
  recent: undefined,
  favorites: (row) => row.favorite,
  archived: (row) => row.archived,
};

export function listingOf(
  history: History,
  { query, shelf, limit, cwd, within, budgetMs }: ListingRequest,
): Listing {
  const selection = { within, where: ON_SHELF[shelf] };
  if (!query.trim()) {
    const options = { ...selection, all: shelf !== 'recent', limit };
    const total = history.count(options);
    const rows = history
      .list(options)
      .map((session) => ({ session, title: displayTitle(session), titleHighlights: [] }));
    return { rows, total, hasMore: total > limit };
  }
  const page = searchPage(history, query, { ...selection, cwd, limit, budgetMs });
  if ('invalid' in page) return { rows: [], hasMore: false, note: page.invalid };
  const { hits, terms, ...rest } = page;
  const rows = hits.map((session) => {
    const title = displayTitle(session).normalize();
    return { session, title, titleHighlights: highlightsOf(title, terms) };
  });
  return { ...rest, rows };
}

/** What decides whether agent badges and the folder filter are worth showing. */
export function varietyOf({ catalog: { rows } }: History) {
  const [first] = rows;
  const folder = rows.find(({ cwd }) => cwd !== null)?.cwd;
  return {
    isEmpty: first === undefined,
    hasSeveralAgents: rows.some(({ agent }) => agent !== first?.agent),
    hasSeveralFolders: rows.some(({ cwd }) => cwd !== null && cwd !== folder),
  };
}
