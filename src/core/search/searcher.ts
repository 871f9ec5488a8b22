import { RethreadError } from '../base/errors.ts';
import { Recent } from '../base/recent.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { SessionColumns } from '../index/session-rows.ts';
import type { StoredSummary } from '../index/source-table.ts';
import { WordIndex } from '../index/words/word-index.ts';
import { parseExactQuery, parseQuery, type Query, readingsAsText } from './query/parse.ts';
import type { Term } from './query/term.ts';
import { Lookup } from './rank/lookup.ts';
import { titleMatch } from './rank/ranking.ts';
import { closeSpellings } from './rank/spelling.ts';
import { type Cancellation, type LoadEntries, type Mask, TextCache, Texts } from './rank/texts.ts';
import { Titles } from './rank/titles.ts';
import { type Found, search } from './search.ts';

export interface SearchRequest {
  readonly limit: number;
  /** The sessions that pass a query's filters. */
  readonly select: (query: Query) => SessionColumns;
  readonly exact?: boolean;
  readonly mask?: Mask;
  readonly signal?: Cancellation;
}

/** For so many words, loading all titles once is quicker than picking some for each word. */
const LONG_QUERY = 4;
const CACHED = { fieldSets: 2, spellings: 200, stems: 40, summaries: 1000 };

/** Searches one state of the index. Make a new one when the index or the marks have changed. */
export class Searcher {
  readonly #index: SearchIndex;
  readonly #all: () => SessionColumns;
  readonly #epoch: string;
  readonly #texts: TextCache;
  readonly #lookups = new Recent<string, Lookup>(CACHED.fieldSets);
  readonly #spellings = new Recent<string, string[]>(CACHED.spellings);
  readonly #summaries = new Recent<number, StoredSummary | undefined>(CACHED.summaries);
  /** By stem, or all under the empty one. */
  readonly #titles = new Recent<string, Titles>(CACHED.stems);
  /** They may be out of date. */
  #lastTitles?: Titles;
  #words?: WordIndex;

  /** It takes over from the `previous` one what stays true while the index grows. */
  constructor(index: SearchIndex, all: () => SessionColumns, loadEntries: LoadEntries, previous?: Searcher) {
    this.#index = index;
    this.#all = all;
    this.#epoch = index.db.epoch;
    const isSameIndex = previous && previous.#epoch === this.#epoch && !previous.#texts.hasGaps;
    this.#texts = isSameIndex ? previous.#texts : new TextCache(index, loadEntries);
    this.#lastTitles = previous && previous.#lastTitles;
  }

  get words(): WordIndex {
    return (this.#words ??= new WordIndex(this.#index.segments));
  }

  /** Otherwise the first search does it. */
  loadTitles(): void {
    this.#titlesWith('');
  }

  /** Pasted text may hold what looks like a filter, such as `dir:/x`. It is tried as text if the filter finds nothing. */
  search(input: string, request: SearchRequest): Found {
    const query = request.exact ? parseExactQuery(input) : parseQuery(input);
    let asTyped: Found | RethreadError;
    let passesFilters = false;
    try {
      const sessions = request.select(query);
      passesFilters = sessions.sources.length > 0;
      asTyped = this.#answer(query, sessions, request);
      if (request.exact || (asTyped.hits.length > 0 && !asTyped.approximate)) return asTyped;
    } catch (error) {
      if (!query.isPaste || !(error instanceof RethreadError && error.code === 'usage')) throw error;
      asTyped = error;
    }
    const { literal, loose } = readingsAsText(input);
    for (const read of [...literal, ...(loose && !passesFilters ? [loose] : [])]) {
      const reading = read();
      const found = this.#answer(reading, request.select(reading), request);
      if (found.hits.length > 0) return { ...found, approximate: 'text' };
    }
    if (asTyped instanceof RethreadError) throw asTyped;
    return asTyped;
  }

  #answer(query: Query, sessions: SessionColumns, { limit, mask, signal }: SearchRequest): Found {
    if (query.terms.length + query.excluded.length === 0) {
      const rows = query.text ? [] : sessions.sources.slice(0, limit).map((_, at) => sessions.row(at));
      return {
        hits: rows.map((row) => ({ row, match: titleMatch(row, []) })),
        approximate: null,
        corrections: {},
        terms: [],
      };
    }
    const { fields } = query;
    const { words } = this;
    const { sourceLimit } = words.documents;
    const inTitles = (term: Term) => {
      const shown = new Uint8Array(sourceLimit);
      if (!fields.has('title')) return shown;
      const has = this.#titlesWith(query.terms.length >= LONG_QUERY ? '' : term.stem).matching(
        term,
        sourceLimit,
      );
      if (!mask) return has;
      sessions.sources.forEach((source, at) => {
        if (has[source] && term.next(mask.title(sessions.row(at)))) shown[source] = 1;
      });
      return shown;
    };
    const lookup = this.#lookups.get([...fields].join(), () => new Lookup(words, fields));
    const context = {
      summaryOf: (source: number) => this.#summaries.get(source, () => this.#index.sources.summary(source)),
      lookup,
      texts: new Texts(this.#texts, lookup, mask, signal),
      sessions,
      inTitles,
      closeSpellings: (word: string, keepsStart: boolean) =>
        this.#spellings.get(`${keepsStart} ${word}`, () => closeSpellings(words, word, keepsStart)),
    };
    return search(query, context, limit);
  }

  #titlesWith(wanted: string): Titles {
    const all = this.#all();
    const stem = all.hasAllTitles() ? '' : wanted;
    return this.#titles.get(stem, () => {
      const columns = all.titles(stem);
      return (this.#lastTitles = this.#lastTitles?.are(columns) ? this.#lastTitles : new Titles(columns));
    });
  }
}
