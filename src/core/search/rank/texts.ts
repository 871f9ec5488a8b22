import type { Entry } from '../../session/entries.ts';
import type { IndexedChunk } from '../index/chunk-table.ts';
import type { SearchIndex } from '../index/search-index.ts';
import { type Searchable, searchable, type Term } from '../query/term.ts';
import { type Field, workPassages } from '../text/passages.ts';
import { hasBits } from '../words/pair-filter.ts';
import type { WordIndex } from '../words/word-index.ts';
import { isConversation } from './lookup.ts';

export interface PassageText extends Searchable {
  readonly position: number;
  readonly messageId: string | null;
  readonly field: Field;
  /** What tool text and reasoning were taken from. */
  readonly entry?: Entry;
}

/** Decodes a chunk from the agent's store or the originals. Undefined if neither has it any more. */
export type LoadEntries = (chunk: IndexedChunk) => readonly Entry[] | undefined;

/** In characters. It holds the hits of a few keystrokes. */
const CACHE_SIZE = 4_000_000;

/** The text behind the documents of the word index. */
export class Texts {
  readonly #index: SearchIndex;
  readonly #words: WordIndex;
  readonly #loadEntries: LoadEntries;
  readonly #cache = new Map<number, readonly PassageText[]>();
  #cached = 0;

  constructor(index: SearchIndex, words: WordIndex, loadEntries: LoadEntries) {
    this.#index = index;
    this.#words = words;
    this.#loadEntries = loadEntries;
  }

  #load(id: number, field: Field): PassageText[] {
    const chunk = isConversation(field) ? undefined : this.#index.chunks.get(id);
    const entries = (chunk && this.#loadEntries(chunk)) ?? [];
    const first = chunk?.position ?? 0;
    const passages = chunk ? workPassages(entries, first) : this.#index.chunks.passages(id);
    return passages.flatMap(([position, messageId, own, text]) =>
      own === field
        ? [{ position, messageId, field, entry: entries[position - first], ...searchable(text) }]
        : [],
    );
  }

  /** Reads the text only if nothing cheaper rules the term out. */
  has(document: number, term: Term, counts: (passage: PassageText) => boolean = () => true): boolean {
    const pairs = isConversation(this.#words.fieldOf(document))
      ? undefined
      : this.#index.chunks.pairs(this.#words.chunks[document] ?? 0);
    if (pairs && !term.pairBits.some((bits) => hasBits(pairs, bits))) return false;
    return this.of(document).some((text) => term.find(text).length > 0 && counts(text));
  }

  of(document: number): readonly PassageText[] {
    let texts = this.#cache.get(document);
    if (texts) return texts;
    if (this.#cached > CACHE_SIZE) {
      this.#cache.clear();
      this.#cached = 0;
    }
    this.#cache.set(
      document,
      (texts = this.#load(this.#words.chunks[document] ?? 0, this.#words.fieldOf(document))),
    );
    for (const { text } of texts) this.#cached += text.length;
    return texts;
  }
}
