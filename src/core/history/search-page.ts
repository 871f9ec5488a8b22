import { RethreadError } from '../base/errors.ts';
import type { Term } from '../search/query/term.ts';
import { approximationNote } from '../session/labels.ts';
import type { History, Hit, SearchOptions } from './history.ts';

interface SearchPage {
  readonly hits: readonly Hit[];
  readonly hasMore: boolean;
  readonly terms: readonly Term[];
  /** That the matches are approximate. */
  readonly note?: string;
  readonly isCutShort: boolean;
}

/** For a search field. A query that is not valid yet, such as `is:fav`, is no failure there. */
export function searchPage(
  history: History,
  query: string,
  options: SearchOptions & { readonly limit: number },
): SearchPage | { readonly invalid: string } {
  const { limit } = options;
  try {
    const found = history.search(query, { ...options, limit: limit + 1 });
    const { sessions, terms, isCutShort } = found;
    const note = approximationNote(found) ?? undefined;
    return { hits: sessions.slice(0, limit), hasMore: sessions.length > limit, terms, note, isCutShort };
  } catch (error) {
    if (error instanceof RethreadError && error.code === 'usage') return { invalid: error.message };
    throw error;
  }
}
