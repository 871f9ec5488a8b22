import type { History } from '../../core/history/history.ts';
import { type Listing, listingOf } from '../../core/history/listing.ts';
import { SearchThread } from '../../core/history/search-thread.ts';
import { textIn } from './input/field.ts';
import { hasSnippets, listedRow, type State, withResults } from './state.ts';

/** How often the limit is tripled to find a selected row that new ones have pushed down. */
const WIDENINGS = 4;

/** The session that is to stay selected, and how often the limit may still be tripled to find it. */
interface Kept {
  readonly ref?: string;
  readonly widenings: number;
}

const NONE_KEPT: Kept = { widenings: 0 };

interface Search {
  readonly cancel: AbortController;
  readonly kept: Kept;
  /** Set once it has ended. Gives its results, or throws its error. */
  outcome?: () => Listing;
}

/** Decides when to search and for how many rows: those in sight, and more as the list scrolls. */
export class Finder {
  readonly #history: History;
  readonly #thread: SearchThread;
  readonly #cwd: string;
  readonly #worktree: string;
  readonly #onResults: () => void;
  readonly #open = new AbortController();
  /** What the results answer, or will once the search has ended. */
  #question = '';
  #limit = 0;
  #search?: Search;
  #usesThread = false;

  /** `onResults` says that `answer` has something new. */
  constructor(history: History, cwd: string, worktree: string, onResults: () => void) {
    [this.#history, this.#cwd, this.#worktree, this.#onResults] = [history, cwd, worktree, onResults];
    this.#thread = new SearchThread(history);
  }

  /** Until this is called, searches run on the calling thread, which is quicker for the first frame. */
  startThread(): void {
    if (!this.#usesThread) this.#thread.hold(this.#open.signal);
    this.#usesThread = true;
  }

  get isSearching(): boolean {
    return this.#search !== undefined;
  }

  /** What the state asks about. */
  scopeOf({ query, isHereOnly }: State): { query: string; cwd: string; within?: string } {
    return { query: textIn(query), cwd: this.#cwd, within: isHereOnly ? this.#worktree : undefined };
  }

  /**
   * Takes in results that have arrived. Starts a search if the query has changed, or if the results do not fill
   * `height` lines from row `top` on.
   */
  answer(state: State, top: number, height: number): State {
    const question = JSON.stringify(this.scopeOf(state));
    if (question === this.#question) return this.#fill(this.#receive(state), top, height);
    // A hit takes two lines. Rows that turn out to take one are filled up.
    [this.#question, this.#limit] = [question, Math.ceil(height / 2)];
    return this.#fill(this.#find(state, NONE_KEPT), 0, height);
  }

  /** Asks the same again, because the history has changed. */
  again(state: State, { holds }: { holds: boolean }): State {
    return this.#find(state, holds ? { ref: listedRow(state)?.ref, widenings: WIDENINGS } : NONE_KEPT);
  }

  close(): void {
    this.#search?.cancel.abort();
    this.#open.abort();
    this.#thread.close();
  }

  #fill(state: State, top: number, height: number): State {
    const { selected, results } = state;
    const inSight = hasSnippets(results) ? Math.ceil(height / 2) : height;
    const needed = Math.max(selected + 1, top + inSight);
    if (this.#search || !results.hasMore || needed <= results.rows.length) return state;
    this.#limit = needed + inSight;
    return this.#find(state, { ref: state.hasMoved ? listedRow(state)?.ref : undefined, widenings: 0 });
  }

  /** Answers the query at once, with all its rows, and selects one of them. */
  select(state: State, ref: string): State {
    [this.#question, this.#limit] = [JSON.stringify(this.scopeOf(state)), Infinity];
    const listing = listingOf(this.#history, { ...this.scopeOf(state), shelf: 'together', limit: Infinity });
    return { ...withResults(state, listing, ref), hasMoved: true };
  }

  #find(state: State, kept: Kept): State {
    const request = { ...this.scopeOf(state), shelf: 'together', limit: this.#limit } as const;
    this.#search?.cancel.abort();
    this.#search = undefined;
    if (!this.#usesThread || !request.query.trim())
      return this.#show(state, listingOf(this.#history, request, state.results), kept);
    const search: Search = (this.#search = { cancel: new AbortController(), kept });
    const end = (outcome: () => Listing) => {
      search.outcome = outcome;
      if (search === this.#search) this.#onResults();
    };
    this.#thread.listing(request, search.cancel.signal, state.results).then(
      (listing) => end(() => listing),
      (error: unknown) =>
        end(() => {
          throw error;
        }),
    );
    return state;
  }

  #receive(state: State): State {
    const search = this.#search;
    if (!search?.outcome) return state;
    this.#search = undefined;
    return this.#show(state, search.outcome(), search.kept);
  }

  #show(state: State, listing: Listing, { ref, widenings }: Kept): State {
    const next = withResults(state, listing, ref);
    const mayBeFurther = ref && widenings > 0 && listing.hasMore && listedRow(next)?.ref !== ref;
    if (!mayBeFurther || !this.#history.catalog.find(ref)) return next;
    this.#limit *= 3;
    return this.#find(state, { ref, widenings: widenings - 1 });
  }
}
