import type { History, Hit } from '../../core/history/history.ts';
import { searchPage } from '../../core/history/search-page.ts';
import type { Term } from '../../core/search/query/term.ts';
import type { Session } from '../../core/session/model.ts';

export type Row = Session | Hit;

export interface Results {
  /** As many as were asked for. */
  readonly rows: readonly Row[];
  readonly hasMore: boolean;
  /** What to highlight. Rows have snippets only if there are any. */
  readonly terms: readonly Term[];
  /** How many rows come first as favorites. None in a search, which ranks them with the rest. */
  readonly favorites: number;
  /** Unknown for a search, which stops at its limit. */
  readonly total?: number;
  /** That the matches are approximate, or what is wrong with the query. */
  readonly note?: string;
  readonly isCutShort?: boolean;
}

export interface Request {
  readonly query: string;
  readonly limit: number;
  readonly cwd: string;
  readonly within?: string;
  readonly budgetMs?: number;
}

export const NO_RESULTS: Results = { rows: [], hasMore: false, terms: [], favorites: 0 };

function listed(history: History, { limit, within }: Request): Results {
  const section = (favorite: boolean, room: number) => ({
    rows: history.list({ within, favorite, limit: room }),
    count: history.count({ within, favorite }),
  });
  const favorites = section(true, limit);
  const recent = section(false, limit - favorites.rows.length);
  const total = favorites.count + recent.count;
  const rows = [...favorites.rows, ...recent.rows];
  return { rows, hasMore: total > limit, terms: [], favorites: favorites.count, total };
}

/** A query that is not valid yet keeps the rows from before, and gets a note. */
export function findResults(history: History, request: Request, previous: Results): Results {
  const { query, ...options } = request;
  if (!query.trim()) return listed(history, request);
  const page = searchPage(history, query, options);
  if ('invalid' in page) {
    const rows = previous.rows.filter(({ ref }) => history.catalog.find(ref));
    return { ...previous, rows, hasMore: false, isCutShort: false, note: page.invalid };
  }
  const { hits, ...rest } = page;
  return { ...rest, rows: hits, favorites: 0 };
}
