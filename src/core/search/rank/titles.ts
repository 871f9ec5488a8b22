import { Recent } from '../../base/recent.ts';
import type { TitleColumns } from '../../index/session-rows.ts';
import { Searchable, type Term } from '../query/term.ts';

const CACHED_TERMS = 32;

/** Titles as the lines of one text, which is searched several times quicker than each by itself. */
export class Titles {
  readonly #sources: readonly number[];
  readonly #titles: readonly string[];
  /** As `#all` has them. */
  readonly #lines: readonly string[];
  readonly #all: Searchable;
  readonly #matches = new Recent<string, Uint8Array>(CACHED_TERMS);
  #bySource?: Map<number, string | undefined>;

  constructor([sources, titles]: TitleColumns) {
    this.#sources = sources;
    this.#titles = titles;
    this.#all = new Searchable(this.#titles.join('\n'));
    const { raw, text } = this.#all;
    this.#lines = text === raw ? this.#titles : this.#titles.map((title) => title.normalize());
  }

  /** Most changes to the history add to a session, and leave all titles as they were. */
  are([sources, titles]: TitleColumns): boolean {
    if (sources.length !== this.#sources.length) return false;
    const known = (this.#bySource ??= new Map(this.#sources.map((source, at) => [source, this.#titles[at]])));
    return titles.every((title, at) => known.get(sources[at]!) === title);
  }

  /** 1 for each source whose title has the term. */
  matching(term: Term, sourceLimit: number): Uint8Array {
    return this.#matches.get(`${sourceLimit} ${term.key}`, () => {
      const has = new Uint8Array(sourceLimit);
      const [all, lines, sources] = [this.#all, this.#lines, this.#sources];
      for (let line = -1, from = 0, range; (range = term.next(all, from));) {
        while (from <= range[0]) from += lines[++line]!.length + 1;
        // A phrase may have run on into the next title.
        if (range[1] >= from) continue;
        has[sources[line]!] = 1;
      }
      return has;
    });
  }
}
