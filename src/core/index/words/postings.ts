// Reads the blocks that segment.ts writes.
import { ByteReader } from '../../base/buffers.ts';
import { type Kind, PREFIX_MARK } from './segment.ts';

/** Steps through the words of a block. */
export class WordCursor {
  readonly #words: Uint8Array;
  readonly #reader: ByteReader;
  start = 0;
  end = 0;
  postingsStart = 0;
  postingsEnd = 0;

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
    return true;
  }

  get isPrefixList(): boolean {
    return this.#words[this.end - 1] === PREFIX_MARK;
  }

  get word(): string {
    return wordAt(this.#words, this);
  }
}

/** Where a word and its postings lie in the columns of a block. */
export type Posted = Pick<WordCursor, 'start' | 'end' | 'postingsStart' | 'postingsEnd'>;

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array) => Buffer.from(buffer, byteOffset, length);

export const wordAt = (words: Uint8Array, { start, end }: Posted): string =>
  asBuffer(words).toString('utf8', start, end);

/** The words of a block that are these bytes, or start with them. */
export const findWords = (words: Uint8Array, bytes: Uint8Array, isPrefix: boolean): Posted[] =>
  findBefore(asBuffer(words).lastIndexOf(bytes), words, bytes, isPrefix);

/** Does the work of `WordCursor` inline: a new process runs this over thousands of words before V8 has optimised it. */
function findBefore(last: number, words: Uint8Array, bytes: Uint8Array, isPrefix: boolean): Posted[] {
  const found = [];
  const [wanted, mark] = [bytes.length, PREFIX_MARK];
  for (let at = 0, postingsEnd = 0; at < last;) {
    const start = at + 1;
    const end = start + words[at]!;
    const postingsStart = postingsEnd;
    let byte = words[end]!;
    at = end + 1;
    postingsEnd += byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) postingsEnd += ((byte = words[at++]!) & 0x7f) << shift;
    if (isPrefix ? end - start < wanted || words[end - 1] === mark : end - start !== wanted) continue;
    // Neighbours start alike, and differ sooner from the end.
    let left = wanted;
    while (left > 0 && words[start + left - 1] === bytes[left - 1]) left--;
    if (left === 0) found.push({ start, end, postingsStart, postingsEnd });
  }
  return found;
}

/** Adds a word's count in each document, times `weight`, to `counts`, where the segment's documents are numbered from `first`. */
export function addPostings(
  kind: Kind,
  postings: Uint8Array,
  from: number,
  to: number,
  counts: Int32Array,
  first: number,
  weight: number,
): void {
  const countBit = kind === 'conversation' ? 1 : 0;
  for (let at = from, document = first; at < to;) {
    let byte = postings[at++]!;
    let step = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) step += ((byte = postings[at++]!) & 0x7f) << shift;
    document += step >>> countBit;
    let count = (byte = step & countBit ? postings[at++]! : 1) & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) count += ((byte = postings[at++]!) & 0x7f) << shift;
    counts[document]! += count * weight;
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
