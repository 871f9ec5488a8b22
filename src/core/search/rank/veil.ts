import type { Roster, SessionRow } from '../../index/roster.ts';
import { workPassages } from '../../index/text/passages.ts';
import type { Documents } from '../../index/words/documents.ts';
// A search for someone who may not see secrets. The index has them, and a hit or its rank would confirm a guess.
import type { Entry } from '../../session/entries.ts';
import { type Searchable, searchable, type Term } from '../query/term.ts';
import type { PassageText, Texts } from './texts.ts';
import type { TitleMatches } from './titles.ts';

/** Gives each kind of text as the asker may see it. */
export interface Veil {
  text(text: string): string;
  entry(entry: Entry): Entry;
  title(row: SessionRow): Searchable;
}

/** A word in more documents than this is weighed as the index has it, and checked only in the sessions that are found. */
const CHECKED_DOCUMENTS = 64;

/** Says where terms stand once the veil is applied. It lasts for one search. */
export class Veiled {
  readonly #veil: Veil;
  readonly #texts: Texts;
  readonly #documents: Documents;
  /** The other sessions are not the asker's to see either. */
  readonly #roster: Roster;
  readonly #sources: ReadonlySet<number>;
  readonly #shown = new WeakMap<PassageText, readonly Searchable[]>();

  constructor(veil: Veil, texts: Texts, documents: Documents, roster: Roster) {
    this.#documents = documents;
    this.#roster = roster;
    this.#sources = new Set(roster.sources);
    this.#veil = veil;
    this.#texts = texts;
  }

  /** For a term that the passage has as it was written. */
  shows(passage: PassageText, term: Term): boolean {
    let shown = this.#shown.get(passage);
    if (!shown) {
      const { entry, field, content } = passage;
      shown = entry
        ? workPassages([this.#veil.entry(entry)], 0).flatMap(([, , own, veiled]) =>
            own === field ? [searchable(veiled)] : [],
          )
        : [searchable(this.#veil.text(content.text))];
      this.#shown.set(passage, shown);
    }
    return shown.some((text) => term.find(text).length > 0);
  }

  #has(document: number, term: Term): boolean {
    const [chunk, field] = [this.#documents.chunkOf(document), this.#documents.fieldOf(document)];
    return (
      this.#texts.mayHave(chunk, field, term) &&
      this.#texts.of(chunk, field).some((passage) => term.next(passage.content) && this.shows(passage, term))
    );
  }

  /** Of the documents in which the index has a term, those that are to count. */
  sift(term: Term, documents: readonly number[]): readonly number[] {
    const own = documents.filter((document) => this.#sources.has(this.#documents.sourceOf(document)));
    return own.length > CHECKED_DOCUMENTS ? own : own.filter((document) => this.#has(document, term));
  }

  inTitles(term: Term, unveiled: TitleMatches): TitleMatches {
    const has = new Uint8Array(unveiled.has.length);
    const shown = this.#roster.sources.filter(
      (source, at) => unveiled.has[source] && term.next(this.#veil.title(this.#roster.row(at))),
    );
    for (const source of shown) has[source] = 1;
    return { has, count: shown.length };
  }
}
