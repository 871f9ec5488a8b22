import type { SessionRow } from '../query/filters.ts';
import { type Searchable, searchable, type Term } from '../query/term.ts';

/** A letter that no query has, so that no phrase runs from one title into the next. */
const BETWEEN = '\n\u01c2\n';

/** All titles as one text, which is searched several times quicker than each by itself. */
export class Titles {
  readonly #rows: readonly SessionRow[];
  readonly #all: Searchable;
  readonly #ends: number[] = [];

  constructor(rows: readonly SessionRow[]) {
    this.#rows = rows;
    this.#all = searchable(rows.map(({ title }) => title.replaceAll('\n', ' ') + BETWEEN).join(''));
    for (let at = 0; (at = this.#all.text.indexOf(BETWEEN, at)) >= 0;)
      this.#ends.push((at += BETWEEN.length));
  }

  matching(term: Term): Set<SessionRow> {
    const found = new Set<SessionRow>();
    let index = 0;
    for (let range; (range = term.find(this.#all, 1, this.#ends[index - 1])[0]); index++) {
      while ((this.#ends[index] ?? Infinity) <= range[0]) index++;
      const row = this.#rows[index];
      if (!row) break;
      found.add(row);
    }
    return found;
  }
}
