// A search for someone who may not see secrets. The index has them, and a hit or its rank would confirm a guess.
import type { Entry } from '../../session/entries.ts';
import type { SessionRow } from '../query/filters.ts';
import { type Searchable, searchable, type Term } from '../query/term.ts';
import { workPassages } from '../text/passages.ts';
import type { Occurrence } from './candidates.ts';
import type { Lookup } from './lookup.ts';
import type { PassageText, Texts } from './texts.ts';
import type { Titles } from './titles.ts';

/** Gives each kind of text as the asker may see it. */
export interface Veil {
  text(text: string): string;
  entry(entry: Entry): Entry;
  title(row: SessionRow): string;
}

/** A word in more documents than this is weighed as the index has it, and checked only in the sessions that are found. */
const CHECKED_DOCUMENTS = 64;

/** Says where terms stand once the veil is applied. It lasts for one search. */
export class Veiled {
  readonly #veil: Veil;
  readonly #texts: Texts;
  readonly #shown = new WeakMap<PassageText, readonly Searchable[]>();

  constructor(veil: Veil, texts: Texts) {
    this.#veil = veil;
    this.#texts = texts;
  }

  /** For a term that the passage has as it was written. */
  shows(passage: PassageText, term: Term): boolean {
    let shown = this.#shown.get(passage);
    if (!shown) {
      const { entry, field, text } = passage;
      shown = entry
        ? workPassages([this.#veil.entry(entry)], 0).flatMap(([, , own, veiled]) =>
            own === field ? [searchable(veiled)] : [],
          )
        : [searchable(this.#veil.text(text))];
      this.#shown.set(passage, shown);
    }
    return shown.some((text) => term.find(text).length > 0);
  }

  has(document: number, term: Term): boolean {
    return this.#texts.has(document, term, (passage) => this.shows(passage, term));
  }

  /** Within `rows` only, since the others are not the asker's to see either. */
  occurrence(term: Term, rows: readonly SessionRow[], lookup: Lookup, titles?: Titles): Occurrence {
    const sources = new Set(rows.map(({ source }) => source));
    const sift = (documents: readonly number[]) => {
      const own = documents.filter((document) => sources.has(lookup.words.sources[document] ?? 0));
      return own.length > CHECKED_DOCUMENTS ? own : own.filter((document) => this.has(document, term));
    };
    const inTitles = [...(titles?.matching(term) ?? [])].filter(
      (row) => sources.has(row.source) && term.find(searchable(this.#veil.title(row))).length > 0,
    );
    return { ...lookup.presence(term, sift), inTitles: new Set(inTitles) };
  }
}
