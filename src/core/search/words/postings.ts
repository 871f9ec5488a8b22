// Reads the blocks that segment.ts writes.
import { ByteReader } from '../../base/buffers.ts';
import { type Kind, PREFIX_MARK } from './segment.ts';

/** Steps through the words of a block. */
export class WordCursor {
  readonly #words: Uint8Array;
  readonly #reader: ByteReader;
  #last?: number;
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

  /** Goes on to the next word that is these bytes, or starts with them. A cursor seeks only one such. */
  seek(bytes: Uint8Array, isPrefix: boolean): boolean {
    const words = this.#words;
    const wanted = bytes.length;
    let { postingsEnd, positionsEnd } = this;
    // No word of the block has the bytes after this.
    this.#last ??= Buffer.from(words.buffer, words.byteOffset, words.length).lastIndexOf(bytes);
    for (let { at } = this.#reader, last = this.#last; at < last;) {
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
  from: number,
  to: number,
  counts: Int32Array,
  first: number,
): void {
  const countBit = kind === 'conversation' ? 1 : 0;
  for (let at = from, document = first; at < to;) {
    let byte = postings[at++]!;
    let step = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) step += ((byte = postings[at++]!) & 0x7f) << shift;
    document += step >>> countBit;
    let count = (byte = step & countBit ? postings[at++]! : 1) & 0x7f;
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
  const countBit = kind === 'conversation' ? 1 : 0;
  for (let document = 0; reader.at < postings.length;) {
    const step = reader.number();
    visit((document += step >>> countBit), step & countBit ? reader.number() : 1);
  }
}

export const positionAt = (positions: Uint8Array, at: number): number =>
  (positions[at] ?? 0) | ((positions[at + 1] ?? 0) << 8);
