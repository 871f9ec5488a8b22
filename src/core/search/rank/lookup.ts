import { Recent } from '../../base/recent.ts';
import { STOP_WORDS } from '../../base/stop-words.ts';
import type { Field } from '../../index/text/passages.ts';
import type { Documents } from '../../index/words/documents.ts';
import { FIELDS } from '../../index/words/segment-table.ts';
import type { Kind } from '../../index/words/segment.ts';
import type { Pattern, WordIndex } from '../../index/words/word-index.ts';
import type { Term } from '../query/term.ts';

/** While a query is typed, all its words but the last stay the same. */
const CACHE_BYTES = 16 * 1024 * 1024;

/** The values of `Matches.places`. The better place has the higher number. */
export const PLACE = { none: 0, reasoning: 1, tool: 2, conversation: 3 } as const;
const placeOf = (field: Field) =>
  field === 'tool' || field === 'reasoning' ? PLACE[field] : PLACE.conversation;

/** The count of one mention of a word as it was typed. Another form of it, or a longer word, counts 1. */
export const AS_TYPED = 2;

/** Where the index has a term. For a phrase that is wherever its words are, until the text has been checked. */
export class Matches {
  /** By document: see `AS_TYPED`. It ends with the conversation if tool text was not looked up. */
  readonly counts: Int32Array;
  /** By source, the sum of the counts in its conversation. */
  readonly totals: Int32Array;
  /** By source, the best `PLACE` that has the term. */
  readonly places: Uint8Array;
  readonly #documents: Documents;

  readonly #placeOfField: Uint8Array;

  /**
   * `counts` becomes its own, and loses the documents that were removed or whose field has no place.
   * It starts as a copy of `first`, which has as many documents or fewer.
   */
  constructor(documents: Documents, placeOfField: Uint8Array, counts: Int32Array, first?: Matches) {
    this.#documents = documents;
    this.#placeOfField = placeOfField;
    this.counts = counts;
    this.totals = first?.totals.slice() ?? new Int32Array(documents.sourceLimit);
    this.places = first?.places.slice() ?? new Uint8Array(documents.sourceLimit);
    if (first) counts.set(first.counts);
    this.#add(first?.counts.length ?? 0, counts.length);
  }

  #add(from: number, to: number): void {
    const { counts, totals, places } = this;
    const { sources, fields } = this.#documents;
    const placeOfField = this.#placeOfField;
    const { none, conversation } = PLACE;
    for (let document = from; document < to; document++) {
      if (counts[document] === 0) continue;
      const source = sources[document]!;
      const place = source === 0 ? none : placeOfField[fields[document]!]!;
      if (place === none) counts[document] = 0;
      else if (place === conversation) totals[source]! += counts[document]!;
      if (place > places[source]!) places[source] = place;
    }
  }

  copy(): Matches {
    return new Matches(this.#documents, this.#placeOfField, new Int32Array(this.counts.length), this);
  }

  /** Conversation first, then tool text, then reasoning. */
  documentsOf(source: number): number[] {
    const placeIn = (document: number) => this.#placeOfField[this.#documents.fields[document]!]!;
    return this.#documents
      .of(source)
      .filter((document) => this.counts[document])
      .sort((a, b) => placeIn(b) - placeIn(a));
  }

  /** For documents of one source whose text turned out to lack the term. */
  remove(source: number, documents: readonly number[]): void {
    for (const document of documents) this.counts[document] = 0;
    this.totals[source] = this.places[source] = 0;
    for (const document of this.documentsOf(source)) this.#add(document, document + 1);
  }
}

const patternsOf = (words: readonly string[], isPrefix: boolean): Pattern[] =>
  words.map((word, at) => ({ word, isPrefix: isPrefix && at === words.length - 1 }));

function keepMost(counts: Int32Array, others: Int32Array, weight: number): void {
  for (let at = 0; at < others.length; at++)
    if (others[at]! * weight > counts[at]!) counts[at] = others[at]! * weight;
}

/** Asks the word index for terms, within the fields that a query searches. */
export class Lookup {
  readonly words: WordIndex;
  readonly fields: ReadonlySet<Field>;
  /** In the order of `FIELDS`. One that is not searched has no place. */
  readonly #placeOfField: Uint8Array;
  readonly #cache = new Recent<string, Matches>(
    CACHE_BYTES,
    ({ counts, totals }) => counts.byteLength + totals.byteLength,
  );

  constructor(words: WordIndex, fields: ReadonlySet<Field>) {
    this.words = words;
    this.fields = fields;
    this.#placeOfField = Uint8Array.from(FIELDS, (field) =>
      fields.has(field) ? placeOf(field) : PLACE.none,
    );
  }

  /** `tools` gives the conversation too. The result is shared: `copy` it before removing anything. */
  find(term: Term, kind: Kind): Matches {
    const { words, fields } = this;
    const isSearched = fields.has('tool') || fields.has('reasoning');
    // Symbols are not indexed, and only the conversation is quick enough to read through.
    if (kind === 'tools' && (!isSearched || term.words.length === 0)) return this.find(term, 'conversation');
    return this.#cache.get(`${kind} ${term.key}`, () => {
      const first = kind === 'tools' ? this.find(term, 'conversation') : undefined;
      return new Matches(words.documents, this.#placeOfField, this.#count(term, kind), first);
    });
  }

  #count(term: Term, kind: Kind): Int32Array {
    const { words } = this;
    const [word] = term.words;
    if (word === undefined) return words.newCounts(kind).fill(1);
    const counts = words.newCounts(kind);
    const { sequences, isPrefix, variants } = term;
    if (sequences.every(({ length }) => length === 1))
      words.count(kind, { word, isPrefix }, counts, isPrefix ? 1 : AS_TYPED);
    else
      for (const sequence of sequences) {
        const found = words.countAll(kind, patternsOf(sequence, isPrefix));
        keepMost(counts, found, isPrefix && sequence.length === 1 ? 1 : AS_TYPED);
      }
    // The prefix has counted the word itself once, and this makes it `AS_TYPED`.
    if (isPrefix && !term.isPhrase && kind === 'conversation') words.count(kind, { word }, counts);
    words.countAny(
      kind,
      isPrefix ? variants.filter((variant) => !variant.startsWith(word)) : variants,
      counts,
    );
    return counts;
  }

  /** Whether a document has a term's words as they were typed, rather than only their camelCase parts. */
  hasWordsAsTyped({ words, isPrefix }: Term, document: number): boolean {
    const kind = document < this.words.documents.conversationCount ? 'conversation' : 'tools';
    return this.#findAll(patternsOf(words, isPrefix), kind).counts[document] !== 0;
  }

  #findAll(patterns: readonly Pattern[], kind: Kind): Matches {
    return this.#cache.get(`all ${kind} ${JSON.stringify(patterns)}`, () => {
      const first = kind === 'tools' ? this.#findAll(patterns, 'conversation') : undefined;
      return new Matches(
        this.words.documents,
        this.#placeOfField,
        this.words.countAll(kind, patterns),
        first,
      );
    });
  }

  /** Where a long phrase may be. Stop words and a word that is only begun are slow to look up, and left out if others remain. */
  findRoughly(phrase: Term, kind: Kind): Matches {
    const all = patternsOf(phrase.words, phrase.isPrefix);
    const telling = all.filter(({ word, isPrefix }) => !isPrefix && !STOP_WORDS.has(word));
    return this.#findAll(telling.length > 0 ? telling : all, kind).copy();
  }
}
