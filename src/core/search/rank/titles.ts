import { Recent } from '../../base/recent.ts';
import type { SessionRow } from '../query/filters.ts';
import { Searchable, type Term } from '../query/term.ts';

/** A letter that no query has, so that no phrase runs from one title into the next. */
const BETWEEN = '\n\u01c2\n';
const REMEMBERED_TERMS = 16;

/** All titles as one text, which is searched several times quicker than each by itself. */
export class Titles {
  readonly #rows: readonly SessionRow[];
  readonly #all: Searchable;
  readonly #matches = new Recent<string, ReadonlySet<number>>(REMEMBERED_TERMS);
  readonly #ends: number[] = [];
  #bySource?: Map<number, string>;

  constructor(rows: readonly SessionRow[]) {
    this.#rows = rows;
    const titles = rows.map(({ title }) => (title.includes('\n') ? title.replaceAll('\n', ' ') : title));
    this.#all = new Searchable(titles.join(BETWEEN) + BETWEEN);
    const { text } = this.#all;
    for (let at = 0; (at = text.indexOf(BETWEEN, at)) >= 0;) this.#ends.push((at += BETWEEN.length));
  }

  /** Most changes to the history add to a session, and leave all titles as they were. */
  areOf(rows: readonly SessionRow[]): boolean {
    if (rows.length !== this.#rows.length) return false;
    const titles = (this.#bySource ??= new Map(this.#rows.map(({ source, title }) => [source, title])));
    return rows.every(({ source, title }) => titles.get(source) === title);
  }

  /** The sources whose title has the term. */
  matching(term: Term): ReadonlySet<number> {
    return this.#matches.get(term.key, () => {
      const found = new Set<number>();
      const ends = this.#ends;
      for (let index = 0, range; (range = term.next(this.#all, index > 0 ? ends[index - 1] : 0)); index++) {
        while ((ends[index] ?? Infinity) <= range[0]) index++;
        const row = this.#rows[index];
        if (!row) break;
        found.add(row.source);
      }
      return found;
    });
  }
}
