import { Recent } from '../../base/recent.ts';
import type { IndexedChunk } from '../../index/chunk-table.ts';
import type { SearchIndex } from '../../index/search-index.ts';
import { type Field, workPassages } from '../../index/text/passages.ts';
import { mayHavePhrase } from '../../index/words/pair-filter.ts';
import type { Entry } from '../../session/entries.ts';
import { Searchable, type Term } from '../query/term.ts';
import { isConversation } from './lookup.ts';

export interface PassageText {
  readonly position: number;
  readonly messageId: string | null;
  readonly field: Field;
  readonly content: Searchable;
  /** What tool text and reasoning were taken from. */
  readonly entry?: Entry;
}

/** Decodes a chunk from the agent's store or the originals. Undefined if neither has it any more. */
export type LoadEntries = (chunk: IndexedChunk) => readonly Entry[] | undefined;

/** In characters. It holds the hits of a few keystrokes. */
const CACHE_SIZE = 4_000_000;

/** The text behind the documents of the word index. A chunk never changes, so this serves every state of the index. */
export class Texts {
  /** Whether some text was out of reach, as on an unplugged disk, and was taken for empty. */
  hasGaps = false;
  readonly #index: SearchIndex;
  readonly #loadEntries: LoadEntries;
  readonly #cache = new Recent<number, readonly PassageText[]>(CACHE_SIZE, (passages) =>
    passages.reduce((sum, { content }) => sum + content.raw.length, 1),
  );

  constructor(index: SearchIndex, loadEntries: LoadEntries) {
    this.#index = index;
    this.#loadEntries = loadEntries;
  }

  #load(id: number, isSaid: boolean): PassageText[] {
    const chunk = isSaid ? undefined : this.#index.chunks.get(id);
    const loaded = chunk ? this.#loadEntries(chunk) : [];
    this.hasGaps ||= !loaded;
    const entries = loaded ?? [];
    const first = chunk?.position ?? 0;
    const passages = chunk ? workPassages(entries, first) : this.#index.chunks.passages(id);
    return passages.map(([position, messageId, field, text]) => ({
      position,
      messageId,
      field,
      entry: entries[position - first],
      content: new Searchable(text),
    }));
  }

  /** False if the phrase cannot be there, which is known without reading the text. */
  mayHave(chunk: number, field: Field, term: Term): boolean {
    const pairs = isConversation(field) ? undefined : this.#index.chunks.pairs(chunk);
    return !pairs || term.bits.some((bits) => mayHavePhrase(pairs, bits));
  }

  of(chunk: number, field: Field): readonly PassageText[] {
    // A chunk's conversation is decoded as a whole, and so is its work.
    const isSaid = isConversation(field);
    const passages = this.#cache.get(isSaid ? chunk : -chunk, () => this.#load(chunk, isSaid));
    return passages.filter((passage) => passage.field === field);
  }
}
