import { Recent } from '../../base/recent.ts';
import type { IndexedChunk } from '../../index/chunk-table.ts';
import type { SearchIndex } from '../../index/search-index.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { type Field, toolPassages } from '../../index/text/passages.ts';
import type { Documents } from '../../index/words/documents.ts';
import { hasHashes } from '../../index/words/phrase-filter.ts';
import type { Entry } from '../../session/entries.ts';
import { type Range, Searchable, type Term } from '../query/term.ts';
import type { Lookup } from './lookup.ts';

/** One message's prompt, reply, reasoning, or tool input or output. */
export interface MessageText {
  readonly position: number;
  readonly messageId: string | null;
  readonly field: Field;
  readonly content: Searchable;
  /** What tool text and reasoning were taken from. */
  readonly entry?: Entry;
}

/** For someone who may not see secrets. The index has them, and a hit or its rank would confirm a guess. */
export interface Mask {
  text(text: string): string;
  entry(entry: Entry): Entry;
  title(row: SessionRow): Searchable;
}

/** Asked before each reading of text, which is what can make a search slow. */
export type Cancellation = Pick<AbortSignal, 'throwIfAborted'>;

/** Decodes a chunk from the agent's store or the originals. Undefined if neither has it any more. */
export type LoadEntries = (chunk: IndexedChunk) => readonly Entry[] | undefined;

/** `as-typed`: a chunk can have the phrase only with its camelCase words whole. */
type FilterVerdict = 'no' | 'as-typed' | 'maybe';

type Mentions = WeakMap<Searchable, readonly Range[]>;

/** Enough for the hits of a few keystrokes. */
const [CACHED_CHARACTERS, CACHED_FILTER_BYTES, CACHED_TERMS] = [4_000_000, 8_000_000, 64];

export const isConversation = (field: Field): boolean => field === 'prompt' || field === 'reply';

const maskedTexts = new WeakMap<MessageText, { mask: Mask; texts: readonly MessageText[] }>();

/** The result is kept for as long as the text is. Most texts hold no secret, and then stand for themselves. */
function applyMask(text: MessageText, mask: Mask): readonly MessageText[] {
  const known = maskedTexts.get(text);
  if (known?.mask === mask) return known.texts;
  const { entry, field, content } = text;
  const texts = (
    entry
      ? toolPassages([mask.entry(entry)], 0).flatMap(([, , own, shown]) => (own === field ? shown : []))
      : [mask.text(content.text)]
  ).map((shown) => (shown === content.raw ? text : { ...text, content: new Searchable(shown) }));
  maskedTexts.set(text, { mask, texts });
  return texts;
}

/** The text of chunks. A chunk never changes, so this serves every state of the index. */
export class TextCache {
  /** Whether some text was out of reach, as on an unplugged disk, and was taken for empty. */
  hasGaps = false;
  readonly #index: SearchIndex;
  readonly #loadEntries: LoadEntries;
  readonly #texts = new Recent<number, readonly MessageText[]>(CACHED_CHARACTERS, (texts) =>
    texts.reduce((sum, { content }) => sum + content.raw.length, 1),
  );
  readonly #filters = new Recent<number, Uint8Array | undefined>(
    CACHED_FILTER_BYTES,
    (filter) => 100 + (filter?.length ?? 0),
  );
  readonly #filterVerdicts = new Recent<string, Map<number, FilterVerdict>>(CACHED_TERMS);
  readonly #verdicts = new Recent<string, Map<string, boolean>>(CACHED_TERMS);
  readonly #mentions = new Recent<string, Mentions>(CACHED_TERMS);

  constructor(index: SearchIndex, loadEntries: LoadEntries) {
    this.#index = index;
    this.#loadEntries = loadEntries;
  }

  #load(id: number, field: Field): MessageText[] {
    const chunk = isConversation(field) ? undefined : this.#index.chunks.get(id);
    const loaded = chunk ? this.#loadEntries(chunk) : [];
    this.hasGaps ||= !loaded;
    const entries = loaded ?? [];
    const first = chunk?.position ?? 0;
    const passages = chunk ? toolPassages(entries, first) : this.#index.chunks.passages(id);
    return passages.map(([position, messageId, field, text]) => ({
      position,
      messageId,
      field,
      entry: entries[position - first],
      content: new Searchable(text),
    }));
  }

  /** Conversation is in the index. Tool text is decoded from its source, which takes ten times as long. */
  of(chunk: number, field: Field): readonly MessageText[] {
    const texts = this.#texts.get(isConversation(field) ? chunk : -chunk, () => this.#load(chunk, field));
    return texts.filter((text) => text.field === field);
  }

  /** What the chunk's phrase filter says. */
  filterVerdict(chunk: number, phrase: Term): FilterVerdict {
    const verdicts = this.#filterVerdicts.get(phrase.key, () => new Map());
    const known = verdicts.get(chunk);
    if (known !== undefined) return known;
    const read = () => this.#index.chunks.pairs(chunk);
    // A chunk that had none may have been indexed since.
    const filter = this.#filters.get(chunk, read) ?? read();
    if (!filter) return 'maybe';
    const passed = phrase.hashes.findLastIndex((hashes) => hasHashes(filter, hashes));
    const verdict = passed < 0 ? 'no' : passed === 0 && phrase.sequences.length > 1 ? 'as-typed' : 'maybe';
    verdicts.set(chunk, verdict);
    return verdict;
  }

  /** By chunk and field, whether reading has found the term there. */
  verdictsOn(term: Term): Map<string, boolean> {
    return this.#verdicts.get(term.key, () => new Map());
  }

  /** By text, what `term.find` gave with this limit. */
  mentionsOf(term: Term, limit: number): Mentions {
    return this.#mentions.get(`${limit} ${term.key}`, () => new WeakMap());
  }
}

/** The text behind the documents of the word index, as one search may see it. */
export class Texts {
  readonly mask?: Mask;
  readonly #cache: TextCache;
  readonly #lookup: Lookup;
  readonly #documents: Documents;
  readonly #signal?: Cancellation;

  constructor(cache: TextCache, lookup: Lookup, mask?: Mask, signal?: Cancellation) {
    this.mask = mask;
    this.#signal = signal;
    this.#cache = cache;
    this.#lookup = lookup;
    this.#documents = lookup.words.documents;
  }

  /** The texts of a document in which to look for these terms. Masking is slow, and is done only for those that have one. */
  *of(document: number, terms: readonly Term[]): Iterable<MessageText> {
    this.#signal?.throwIfAborted();
    for (const text of this.#cache.of(this.#documents.chunkOf(document), this.#documents.fieldOf(document))) {
      if (!this.mask) yield text;
      else if (terms.some((term) => term.next(text.content))) yield* applyMask(text, this.mask);
    }
  }

  /** As `term.find`, but it remembers: from one key to the next, most terms and most texts stay the same. */
  finderOf(term: Term, limit: number): (content: Searchable) => readonly Range[] {
    const known = this.#cache.mentionsOf(term, limit);
    return (content) => {
      const ranges = known.get(content) ?? term.find(content, limit);
      known.set(content, ranges);
      return ranges;
    };
  }

  /** False if the phrase cannot be there, which is known without reading the text. */
  mayHave(document: number, term: Term): boolean {
    if (!term.isPhrase) return true;
    const verdict = this.#cache.filterVerdict(this.#documents.chunkOf(document), term);
    // Whole, `fetchUser` is one word and passes every filter.
    return verdict === 'as-typed' ? this.#lookup.hasWordsAsTyped(term, document) : verdict === 'maybe';
  }

  /** Reads the text. */
  has(document: number, term: Term): boolean {
    const verdicts = this.mask ? new Map<string, boolean>() : this.#cache.verdictsOn(term);
    const key = `${this.#documents.chunkOf(document)} ${this.#documents.fieldOf(document)}`;
    const read = () => {
      for (const { content } of this.of(document, [term])) if (term.next(content)) return true;
      return false;
    };
    const verdict = verdicts.get(key) ?? read();
    verdicts.set(key, verdict);
    return verdict;
  }
}
