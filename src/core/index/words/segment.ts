// A segment is a small inverted index that never changes. docs/storage.md has its format, and why it is not FTS5.
import { ByteWriter } from '../../base/buffers.ts';
import type { Field } from '../text/passages.ts';

/** `tools` is tool text and reasoning. Its postings say only that a document has a word, and not how often. */
export type Kind = 'conversation' | 'tools';

/** Prefixes up to this long have a posting list of their own, as the prefix followed by `PREFIX_MARK`. */
export const LISTED_PREFIX = 2;
/** Never occurs in UTF-8, and sorts after every byte that does. */
export const PREFIX_MARK = 0xff;
export const KEY_BYTES = 4;
export const LAST_KEY = 0xffffffff;
const BLOCK_SIZE = 6000;

export interface Document<Label> {
  readonly label: Label;
  readonly field: Field;
  /** In words. */
  readonly length: number;
}

/** Holds the words whose keys are above the previous block's, up to its own. */
export interface Block {
  readonly key: number;
  /** For each word: its length and bytes, and the size of its postings. */
  readonly words: Uint8Array;
  /**
   * For each document that has the word, its number less that of the one before. In conversation segments this gap is
   * shifted left by one bit, which is set if a count follows. Without one, the count is 1.
   */
  readonly postings: Uint8Array;
}

export interface Segment<Label> {
  readonly kind: Kind;
  readonly documents: readonly Document<Label>[];
  readonly blocks: readonly Block[];
}

/** The UTF-8 bytes of all words, one after another. Word n ends at `ends[n]`. */
interface Spellings {
  readonly text: Uint8Array;
  readonly ends: Int32Array;
}

/** A word's first four bytes. Words are sorted by this alone. */
export function keyOf(bytes: Uint8Array, start: number, end: number, filler = 0): number {
  let key = 0;
  for (let at = start; at < start + KEY_BYTES; at++) key = key * 256 + (at < end ? (bytes[at] ?? 0) : filler);
  return key;
}

// These are the steps of a counting sort. Each long loop has a function of its own, because V8 optimises a function
// in the middle of its first loop, and would throw that code away on reaching a second.

function countsOf(words: Int32Array, wordCount: number): Int32Array {
  const counts = new Int32Array(wordCount);
  for (let at = 0; at < words.length; at++) counts[words[at]!]!++;
  return counts;
}

/** Turns counts into where each group starts, if the groups lie in this order. */
function toStarts(counts: Int32Array, order?: Int32Array): Int32Array {
  for (let at = 0, start = 0; at < counts.length; at++) {
    const group = order ? order[at]! : at;
    const count = counts[group]!;
    counts[group] = start;
    start += count;
  }
  return counts;
}

function addOccurrences(
  words: Int32Array,
  document: number,
  next: Int32Array,
  occurrences: Int32Array,
): void {
  for (let at = 0; at < words.length; at++) occurrences[next[words[at]!]!++] = document;
}

/**
 * Lists the document of each occurrence of a word, grouped by word, with the groups in the given order.
 * The group of word n ends at `ends[n]`.
 */
function invert(documents: readonly Document<unknown>[], words: Int32Array, order: Int32Array) {
  const ends = toStarts(countsOf(words, order.length), order);
  const occurrences = new Int32Array(words.length);
  let at = 0;
  documents.forEach(({ length }, number) =>
    addOccurrences(words.subarray(at, (at += length)), number, ends, occurrences),
  );
  return { ends, occurrences };
}

class BlockWriter {
  readonly blocks: Block[] = [];
  readonly #hasCounts: boolean;
  readonly #words = new ByteWriter();
  readonly #postings = new ByteWriter();
  readonly #occurrences: Int32Array;
  /** The first of the occurrences that is yet to be written. */
  #from: number;
  /** By document, how many of its words share their first byte, and their first two, with the word last added. */
  readonly #oneByteCounts: Int32Array;
  readonly #twoByteCounts: Int32Array;
  /** The key last written. It is kept signed, because V8 may allocate for a number above 2^31. */
  #key = 0;

  constructor(kind: Kind, documentCount: number, occurrences: Int32Array, from: number) {
    this.#occurrences = occurrences;
    this.#from = from;
    this.#hasCounts = kind === 'conversation';
    this.#oneByteCounts = new Int32Array(documentCount);
    this.#twoByteCounts = new Int32Array(documentCount);
  }

  #posting(step: number, count: number): void {
    this.#postings.number(this.#hasCounts ? step * 2 + Number(count > 1) : step);
    if (this.#hasCounts && count > 1) this.#postings.number(count);
  }

  #entry(text: Uint8Array, start: number, end: number, postingsFrom: number): void {
    const words = this.#words;
    words.byte(end - start);
    const bytes = words.reserve(end - start);
    for (let at = start, to = words.length; at < end;) bytes[to++] = text[at++]!;
    words.length += end - start;
    words.number(this.#postings.length - postingsFrom);
  }

  /** Starts a new block if this one is full. Words with the same key stay in one block. */
  #cutBefore(key: number): void {
    if (key !== this.#key && this.#words.length + this.#postings.length > BLOCK_SIZE) this.#cut(this.#key);
    this.#key = key;
  }

  #cut(key: number): void {
    this.blocks.push({
      key: key >>> 0,
      words: this.#words.take(),
      postings: this.#postings.take(),
    });
  }

  /** Writes the posting lists of the last word's prefixes, unless the word with this key starts with them too. */
  #endPrefixes(key: number): void {
    const last = this.#key;
    for (let length = LISTED_PREFIX; length > 0; length--) {
      const shift = 32 - 8 * length;
      const counts = length === 1 ? this.#oneByteCounts : this.#twoByteCounts;
      if (last >>> shift === key >>> shift || last === 0) continue;
      const prefix = Uint8Array.of(last >>> 24, last >>> 16, 0).fill(PREFIX_MARK, length);
      this.#cutBefore(keyOf(prefix, 0, length + 1) | 0);
      const from = this.#postings.length;
      for (let document = 0, previous = 0; document < counts.length; document++) {
        if (counts[document] === 0) continue;
        this.#posting(document - previous, counts[document] ?? 0);
        previous = document;
        if (length > 1) this.#oneByteCounts[document]! += counts[document] ?? 0;
      }
      this.#entry(prefix, 0, length + 1, from);
      counts.fill(0);
    }
  }

  /** Call it for the words in key order. This word's occurrences run from the previous word's up to `to`. */
  add(key: number, { text, ends }: Spellings, word: number, to: number): void {
    if (to === this.#from) return;
    if (key >>> 16 !== this.#key >>> 16) this.#endPrefixes(key);
    this.#cutBefore(key);
    const occurrences = this.#occurrences;
    const prefixCounts = this.#twoByteCounts;
    const from = this.#from;
    const postingsFrom = this.#postings.length;
    for (let at = from, previous = 0; at < to;) {
      const document = occurrences[at]!;
      const first = at++;
      while (at < to && occurrences[at] === document) at++;
      this.#posting(document - previous, at - first);
      prefixCounts[document]! += at - first;
      previous = document;
    }
    this.#from = to;
    this.#entry(text, ends[word - 1]!, ends[word]!, postingsFrom);
  }

  end(): void {
    this.#endPrefixes(LAST_KEY | 0);
    this.#cut(LAST_KEY | 0);
  }
}

/** `words` are the documents' word numbers, one after another. Number 0 is a placeholder, and is not indexed. */
export function encodeSegment<Label>(
  kind: Kind,
  documents: readonly Document<Label>[],
  words: Int32Array,
  spellings: Spellings,
): Segment<Label> {
  const { text, ends } = spellings;
  const keys = ends.map((end, word) => keyOf(text, ends[word - 1] ?? 0, end));
  const order = orderOf(keys);
  const inverted = invert(documents, words, order);
  const writer = new BlockWriter(kind, documents.length, inverted.occurrences, inverted.ends[0]!);
  order.forEach((word) => writer.add(keys[word]!, spellings, word, inverted.ends[word]!));
  writer.end();
  return { kind, documents, blocks: writer.blocks };
}

/** The indexes of the keys, in the order of the keys as unsigned numbers. It is a radix sort. */
function orderOf(keys: Int32Array): Int32Array {
  let order: Int32Array = keys.map((_, at) => at);
  for (let shift = 0; shift < 32; shift += 11) {
    const digits = keys.map((key) => (key >>> shift) & 0x7ff);
    const next = toStarts(countsOf(digits, 0x800));
    const sorted = new Int32Array(order.length);
    order.forEach((at) => (sorted[next[digits[at]!]!++] = at));
    order = sorted;
  }
  return order;
}
