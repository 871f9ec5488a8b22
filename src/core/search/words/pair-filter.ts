// Tool text is indexed without positions, so a phrase must be checked by reading it. This Bloom filter of
// which words are neighbours spares most of that reading. A pair is known by the letters where its words
// meet, so that the filter also holds for a prefix, and for the parts of camelCase.
import { CHARACTERS } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';

/** Shorter words are in no pair. */
export const EDGE = 3;
const FULL_BYTES = 4096;
const SMALLEST_BYTES = 64;

const folded = (unit: number | undefined) => (CHARACTERS[unit ?? 0] ?? 0) & 0xffff;

/** Of the three units from `at`. */
export const edgeAt = (units: Uint16Array, at: number): number =>
  (folded(units[at]) << 16) ^ (folded(units[at + 1]) << 8) ^ folded(units[at + 2]);

function hashOf(tail: number, head: number): number {
  const mixed = Math.imul(tail, 0x85ebca6b) ^ Math.imul(head, 0xc2b2ae35);
  const hash = Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1);
  return hash ^ (hash >>> 13);
}

export class PairFilter {
  readonly #bits = new Uint8Array(FULL_BYTES);
  #count = 0;

  add(tail: number, head: number): void {
    const hash = hashOf(tail, head);
    this.#bits[(hash >>> 3) & 0xfff]! |= 1 << (hash & 7);
    this.#bits[(hash >>> 19) & 0xfff]! |= 1 << ((hash >>> 16) & 7);
    this.#count++;
  }

  /** Folded down to a size that suits what it holds. Leaves it empty. */
  take(): Uint8Array {
    let size = FULL_BYTES;
    while (size > SMALLEST_BYTES && size > this.#count) size /= 2;
    const bits = new Uint8Array(size);
    for (let at = 0; at < FULL_BYTES; at++) bits[at & (size - 1)]! |= this.#bits[at] ?? 0;
    this.#bits.fill(0);
    this.#count = 0;
    return bits;
  }
}

/** False only if these folded words do not stand in this order anywhere in the filter's text. */
export function mayHavePhrase(bits: Uint8Array, words: readonly string[]): boolean {
  const edgeOf = (text: string) =>
    (text.charCodeAt(0) << 16) ^ (text.charCodeAt(1) << 8) ^ text.charCodeAt(2);
  const isSet = (bit: number) => (bits[(bit >>> 3) & (bits.length - 1)] ?? 0) & (1 << (bit & 7));
  return words.slice(1).every((word, at) => {
    const before = words[at] ?? '';
    // A word that was cut to the limit has lost its end.
    if (before.length < EDGE || before.length >= WORD_LIMIT || word.length < EDGE) return true;
    const hash = hashOf(edgeOf(before.slice(-EDGE)), edgeOf(word));
    return isSet(hash) && isSet(hash >>> 16);
  });
}
