import type { History } from '../../core/history/history.ts';
import { listingOf } from '../../core/history/listing.ts';
import { textIn } from './input/field.ts';
import { listedRow, type State, withResults } from './state.ts';

/** How often the limit is tripled to find a selected row that new ones have pushed down. */
const WIDENINGS = 4;

/** Decides when to search and for how many rows: those in sight, and more as the list scrolls. */
export class Finder {
  readonly #history: History;
  readonly #cwd: string;
  readonly #worktree: string;
  /** What the results answer. */
  #question = '';
  #limit = 0;

  constructor(history: History, cwd: string, worktree: string) {
    [this.#history, this.#cwd, this.#worktree] = [history, cwd, worktree];
  }

  /** What the state asks about. */
  scopeOf({ query, isHereOnly }: State): { query: string; cwd: string; within?: string } {
    return { query: textIn(query), cwd: this.#cwd, within: isHereOnly ? this.#worktree : undefined };
  }

  /** Searches if the query has changed, or if the results do not fill `height` lines from row `top` on. */
  answer(state: State, top: number, height: number): State {
    const question = JSON.stringify(this.scopeOf(state));
    if (question === this.#question) return this.#fill(state, top, height);
    // A hit takes two lines. Rows that turn out to take one are filled up.
    [this.#question, this.#limit] = [question, Math.ceil(height / 2)];
    return this.#fill(this.#find(state), 0, height);
  }

  #fill(state: State, top: number, height: number): State {
    const { selected, results } = state;
    const inSight = results.terms.length > 0 ? Math.ceil(height / 2) : height;
    const needed = Math.max(selected + 1, top + inSight);
    if (!results.hasMore || needed <= results.rows.length) return state;
    this.#limit = needed + inSight;
    return this.#find(state, state.hasMoved ? listedRow(state)?.ref : undefined);
  }

  /** Asks the same again, because the history has changed. */
  again(state: State, { holds }: { holds: boolean }): State {
    const keep = holds ? listedRow(state)?.ref : undefined;
    for (let tries = 0; ; tries++) {
      const next = this.#find(state, keep);
      const isLost = keep && listedRow(next)?.ref !== keep && this.#history.catalog.find(keep);
      if (!isLost || !next.results.hasMore || tries === WIDENINGS) return next;
      this.#limit *= 3;
    }
  }

  #find(state: State, keep?: string): State {
    const request = { ...this.scopeOf(state), shelf: 'together', limit: this.#limit } as const;
    return withResults(state, listingOf(this.#history, request, state.results), keep);
  }
}
