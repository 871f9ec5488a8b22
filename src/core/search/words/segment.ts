import { ByteReader, ByteWriter } from '../../base/buffers.ts';
// A segment is a small inverted index that never changes. docs/storage.md has its format, and why it is not FTS5.
import type { Field } from '../text/passages.ts';

/** Only conversation has counts and positions. */
export type Kind = 'conversation' | 'work';

/** Positions, and the numbers of a segment's documents, are 16 bits. */
export const POSITION_LIMIT = 0x10000;
/** Prefixes up to this long have a posting list of their own, as the prefix followed by `PREFIX_MARK`. */
export const LISTED_PREFIX = 2;
/** No byte of UTF-8, and after all of them in order. */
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
  /** For each word: its length and bytes, the size of its postings, the number of its positions. */
  readonly words: Uint8Array;
  /** For each document that has the word: the step from the last one, and in conversation the count. */
  readonly postings: Uint8Array;
  readonly positions: Uint8Array;
}

export interface Segment<Label> {
  readonly kind: Kind;
  readonly documents: readonly Document<Label>[];
  readonly blocks: readonly Block[];
}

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

/** Groups the occurrences by word: those of word n lie from `starts[n]` to `starts[n + 1]`, as document and position. */
function invert(documents: readonly Document<unknown>[], words: Int32Array, wordCount: number) {
  const starts = new Int32Array(wordCount + 2);
  for (let at = 0; at < words.length; at++) starts[(words[at] ?? 0) + 2]!++;
  for (let word = 2; word < starts.length; word++) starts[word]! += starts[word - 1] ?? 0;
  const places = new Int32Array(words.length);
  let at = 0;
  for (const [number, { length }] of documents.entries()) {
    for (let position = 0; position < length; position++)
      places[starts[(words[at++] ?? 0) + 1]!++] = (number << 16) | position;
  }
  return { starts, places };
}

class BlockWriter {
  readonly blocks: Block[] = [];
  readonly #hasPositions: boolean;
  readonly #words = new ByteWriter();
  readonly #postings = new ByteWriter();
  readonly #positions = new ByteWriter();
  /** By document, how often it has the current prefix of each listed length. */
  readonly #prefixCounts: [Int32Array, Int32Array];
  #key = 0;

  constructor(kind: Kind, documentCount: number) {
    this.#hasPositions = kind === 'conversation';
    this.#prefixCounts = [new Int32Array(documentCount), new Int32Array(documentCount)];
  }

  #posting(step: number, count: number): void {
    this.#postings.reserve(10);
    this.#postings.number(step);
    if (this.#hasPositions) this.#postings.number(count);
  }

  #entry(text: Uint8Array, start: number, end: number, postingsFrom: number, positionCount: number): void {
    const words = this.#words;
    words.reserve(end - start + 11);
    words.byte(end - start);
    for (let at = start; at < end; at++) words.byte(text[at] ?? 0);
    words.number(this.#postings.length - postingsFrom);
    words.number(positionCount);
  }

  #cutBefore(key: number): void {
    if (key !== this.#key && this.#words.length + this.#postings.length > BLOCK_SIZE) this.#cut(this.#key);
    this.#key = key;
  }

  #cut(key: number): void {
    this.blocks.push({
      key,
      words: this.#words.take(),
      postings: this.#postings.take(),
      positions: this.#positions.take(),
    });
  }

  /** Writes the lists of the prefixes that end before this key. */
  #endPrefixes(key: number): void {
    const last = this.#key;
    for (let length = LISTED_PREFIX; length > 0; length--) {
      const shift = 32 - 8 * length;
      const counts = this.#prefixCounts[length - 1];
      if (last >>> shift === key >>> shift || !counts || last === 0) continue;
      const prefix = Uint8Array.of(last >>> 24, last >>> 16, 0).fill(PREFIX_MARK, length);
      this.#cutBefore(keyOf(prefix, 0, length + 1));
      const from = this.#postings.length;
      for (let document = 0, previous = 0; document < counts.length; document++) {
        if (counts[document] === 0) continue;
        this.#posting(document - previous, counts[document] ?? 0);
        previous = document;
      }
      this.#entry(prefix, 0, length + 1, from, 0);
      counts.fill(0);
    }
  }

  add(
    key: number,
    { text, ends }: Spellings,
    word: number,
    places: Int32Array,
    from: number,
    to: number,
  ): void {
    if (key >>> 16 !== this.#key >>> 16) this.#endPrefixes(key);
    this.#cutBefore(key);
    const [ones, twos] = this.#prefixCounts;
    const postingsFrom = this.#postings.length;
    for (let at = from, previous = 0; at < to;) {
      const document = (places[at] ?? 0) >>> 16;
      const first = at++;
      while (at < to && (places[at] ?? 0) >>> 16 === document) at++;
      this.#posting(document - previous, at - first);
      ones[document]! += at - first;
      twos[document]! += at - first;
      previous = document;
    }
    const positionCount = this.#hasPositions ? to - from : 0;
    this.#positions.reserve(positionCount * 2);
    for (let at = from; at < from + positionCount; at++) {
      this.#positions.byte(places[at] ?? 0);
      this.#positions.byte((places[at] ?? 0) >> 8);
    }
    this.#entry(text, ends[word - 1] ?? 0, ends[word] ?? 0, postingsFrom, positionCount);
  }

  end(): void {
    this.#endPrefixes(LAST_KEY);
    this.#cut(LAST_KEY);
  }
}

/** `words` are the documents' word numbers, one after another. Number 0 only takes up a position. */
export function encodeSegment<Label>(
  kind: Kind,
  documents: readonly Document<Label>[],
  words: Int32Array,
  spellings: Spellings,
): Segment<Label> {
  const { text, ends } = spellings;
  const { starts, places } = invert(documents, words, ends.length);
  const keys = new Uint32Array(ends.length);
  for (let word = 1; word < ends.length; word++)
    keys[word] = keyOf(text, ends[word - 1] ?? 0, ends[word] ?? 0);
  const writer = new BlockWriter(kind, documents.length);
  for (const word of orderOf(keys).subarray(1)) {
    const [from, to] = [starts[word] ?? 0, starts[word + 1] ?? 0];
    if (to > from) writer.add(keys[word] ?? 0, spellings, word, places, from, to);
  }
  writer.end();
  return { kind, documents, blocks: writer.blocks };
}

/** The indexes of the keys in ascending order, by radix sort. */
function orderOf(keys: Uint32Array): Int32Array {
  let order = Int32Array.from(keys.keys());
  for (let shift = 0; shift < 32; shift += 8) {
    const starts = new Int32Array(257);
    for (const key of keys) starts[((key >>> shift) & 0xff) + 1]!++;
    for (let digit = 1; digit < 256; digit++) starts[digit]! += starts[digit - 1] ?? 0;
    const next = new Int32Array(order.length);
    for (const at of order) next[starts[((keys[at] ?? 0) >>> shift) & 0xff]!++] = at;
    order = next;
  }
  return order;
}

/** Steps through the words of a block. */
export class WordCursor {
  readonly #words: Uint8Array;
  readonly #reader: ByteReader;
  start = 0;
  end = 0;
  postingsStart = 0;
  postingsEnd = 0;
  positionsStart = 0;
  positionsEnd = 0;

  constructor(words: Uint8Array) {
    this.#words = words;
    this.#reader = new ByteReader(words);
  }

  next(): boolean {
    const reader = this.#reader;
    if (reader.at >= this.#words.length) return false;
    this.start = reader.at + 1;
    this.end = reader.at = this.start + (this.#words[reader.at] ?? 0);
    this.postingsStart = this.postingsEnd;
    this.postingsEnd += reader.number();
    this.positionsStart = this.positionsEnd;
    this.positionsEnd += reader.number() * 2;
    return true;
  }

  get isPrefixList(): boolean {
    return this.#words[this.end - 1] === PREFIX_MARK;
  }

  get word(): string {
    return Buffer.from(
      this.#words.buffer,
      this.#words.byteOffset + this.start,
      this.end - this.start,
    ).toString();
  }

  /** Goes on to the next word that is these bytes, or starts with them. Most are passed over, so this calls nothing for them. */
  seek(bytes: Uint8Array, isPrefix: boolean): boolean {
    const words = this.#words;
    const wanted = bytes.length;
    let { postingsEnd, positionsEnd } = this;
    for (let { at } = this.#reader, size = words.length; at < size;) {
      const length = words[at]!;
      let same = 0;
      if (isPrefix ? length >= wanted && words[at + length] !== PREFIX_MARK : length === wanted)
        while (same < wanted && words[at + 1 + same] === bytes[same]) same++;
      if (same === wanted) {
        this.#reader.at = at;
        this.postingsEnd = postingsEnd;
        this.positionsEnd = positionsEnd;
        return this.next();
      }
      at += length + 1;
      for (let shift = 0, byte = 0x80; byte > 0x7f; shift += 7)
        postingsEnd += ((byte = words[at++]!) & 0x7f) << shift;
      for (let shift = 1, byte = 0x80; byte > 0x7f; shift += 7)
        positionsEnd += ((byte = words[at++]!) & 0x7f) << shift;
    }
    return false;
  }
}

/** Adds a word's count in each document to `counts`, where the segment's documents are numbered from `first`. */
export function addPostings(
  kind: Kind,
  postings: Uint8Array,
  { postingsStart, postingsEnd }: { readonly postingsStart: number; readonly postingsEnd: number },
  counts: Int32Array,
  first: number,
): void {
  const hasCounts = kind === 'conversation';
  for (let at = postingsStart, document = first; at < postingsEnd;) {
    let byte = postings[at++]!;
    document += byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) document += ((byte = postings[at++]!) & 0x7f) << shift;
    let count = (byte = hasCounts ? postings[at++]! : 1) & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) count += ((byte = postings[at++]!) & 0x7f) << shift;
    counts[document]! += count;
  }
}

/** Calls `visit` with each document of a posting list, and the word's count there. */
export function visitPostings(
  kind: Kind,
  postings: Uint8Array,
  visit: (document: number, count: number) => void,
): void {
  const reader = new ByteReader(postings);
  const hasCounts = kind === 'conversation';
  for (let document = 0; reader.at < postings.length;) {
    document += reader.number();
    visit(document, hasCounts ? reader.number() : 1);
  }
}

export const positionAt = (positions: Uint8Array, at: number): number =>
  (positions[at] ?? 0) | ((positions[at + 1] ?? 0) << 8);
