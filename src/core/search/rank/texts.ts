import type { Entry } from '../../session/entries.ts';
import type { IndexedChunk } from '../index/chunk-table.ts';
import type { SearchIndex } from '../index/search-index.ts';
import { type Searchable, searchable } from '../query/term.ts';
import { type Field, type Passage, workPassages } from '../text/passages.ts';
import { chunkOfWork, fieldOfWork } from './lookup.ts';

export interface PassageText extends Searchable {
  readonly position: number;
  readonly messageId: string | null;
  readonly field: Field;
}

/** Decodes a chunk from the agent's store or the originals. Undefined if neither has it any more. */
export type LoadEntries = (chunk: IndexedChunk) => readonly Entry[] | undefined;

/** In characters. It holds the hits of a few keystrokes. */
const CACHE_SIZE = 6_000_000;

/** The text behind the rows of the full-text tables. */
export class Texts {
  readonly #index: SearchIndex;
  readonly #loadEntries: LoadEntries;
  readonly #cache = new Map<string, readonly PassageText[]>();
  #cached = 0;

  constructor(index: SearchIndex, loadEntries: LoadEntries) {
    this.#index = index;
    this.#loadEntries = loadEntries;
  }

  #remember(key: string, load: () => readonly Passage[]): readonly PassageText[] {
    let texts = this.#cache.get(key);
    if (texts) return texts;
    if (this.#cached > CACHE_SIZE) {
      this.#cache.clear();
      this.#cached = 0;
    }
    texts = load().map(([position, messageId, field, text]) => ({
      position,
      messageId,
      field,
      ...searchable(text),
    }));
    for (const { text } of texts) this.#cached += text.length;
    this.#cache.set(key, texts);
    return texts;
  }

  conversation(chunk: number): readonly PassageText[] {
    return this.#remember(`c${chunk}`, () => this.#index.chunks.passages(chunk));
  }

  work(row: number): readonly PassageText[] {
    return this.#remember(`w${row}`, () => {
      const chunk = this.#index.chunks.get(chunkOfWork(row));
      const passages = chunk ? workPassages(this.#loadEntries(chunk) ?? [], chunk.position) : [];
      return passages.filter(([, , field]) => field === fieldOfWork(row));
    });
  }
}
