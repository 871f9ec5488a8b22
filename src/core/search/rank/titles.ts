import { Recent } from '../../base/recent.ts';
import type { Roster } from '../query/roster.ts';
import { Searchable, type Term } from '../query/term.ts';

const REMEMBERED_TERMS = 32;

/** The titles that have a term. */
export interface TitleMatches {
  /** 1 by source. */
  readonly has: Uint8Array;
  readonly count: number;
}

/** All titles as the lines of one text, which is searched several times quicker than each by itself. */
export class Titles {
  readonly #sources: readonly number[];
  readonly #titles: readonly string[];
  readonly #all: Searchable;
  readonly #matches = new Recent<string, TitleMatches>(REMEMBERED_TERMS);
  readonly #ends: number[] = [];
  #bySource?: Map<number, string | undefined>;

  constructor(roster: Roster) {
    this.#sources = roster.sources;
    this.#titles = roster.titles();
    const lines = this.#titles.map((title) => (title.includes('\n') ? title.replaceAll('\n', ' ') : title));
    this.#all = new Searchable([...lines, ''].join('\n'));
    const { text } = this.#all;
    for (let at = 0; (at = text.indexOf('\n', at) + 1) > 0;) this.#ends.push(at);
  }

  /** Most changes to the history add to a session, and leave all titles as they were. */
  areOf(roster: Roster): boolean {
    if (roster.sources.length !== this.#sources.length) return false;
    const known = (this.#bySource ??= new Map(this.#sources.map((source, at) => [source, this.#titles[at]])));
    return roster.titles().every((title, at) => known.get(roster.sources[at]!) === title);
  }

  matching(term: Term, sourceLimit: number): TitleMatches {
    return this.#matches.get(`${sourceLimit} ${term.key}`, () => {
      const has = new Uint8Array(sourceLimit);
      const [all, ends, sources] = [this.#all, this.#ends, this.#sources];
      let count = 0;
      for (let line = 0, from = 0, range; (range = term.next(all, from));) {
        while (ends[line]! <= range[0]) line++;
        from = ends[line]!;
        // A phrase may have run on into the next title.
        if (range[1] >= from) continue;
        has[sources[line]!] = 1;
        count++;
      }
      return { has, count };
    });
  }
}
