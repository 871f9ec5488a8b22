// Tool text is indexed without positions, so a phrase must be checked by reading it. This Bloom filter of
// which words are neighbours spares most of that reading. A pair is known by the two or three letters on
// each side of where its words meet, so that the filter also holds for a prefix, and for parts of camelCase.
import { foldedUnit } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';

const FULL_BYTES = 4096;
const SMALLEST_BYTES = 64;

// An edge is three letters of five bits each, the outermost lowest. A word's edges are its end, then its start.
const EDGE_BITS = 15;
const EDGE = (1 << EDGE_BITS) - 1;
const TWO_LETTERS = (1 << 10) - 1;
const SECOND_LETTER = 31 << 5;
const TWO_AND_TWO = (TWO_LETTERS << EDGE_BITS) | TWO_LETTERS;
const THREE_AND_TWO = (EDGE << EDGE_BITS) | TWO_LETTERS;

/** 0 stands for no letter. */
const letterOf = (unit: number | undefined) => (foldedUnit(unit ?? 0) % 31) + 1;

export function edgesOf(units: Uint16Array, start: number, end: number): number {
  let edges = 0;
  for (let at = 0; at < 3 && at < end - start; at++)
    edges |= ((letterOf(units[end - 1 - at]) << EDGE_BITS) | letterOf(units[start + at])) << (at * 5);
  return edges;
}

/** 0 unless both words have two letters. */
function pairOf(first: number, second: number): number {
  const bothHaveTwo = (-((first >> EDGE_BITS) & SECOND_LETTER) & -(second & SECOND_LETTER)) >> 31;
  return ((first & ~EDGE) | (second & EDGE)) & bothHaveTwo;
}

function bitOf(letters: number): number {
  const mixed = Math.imul(letters, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 17;
}

export class PairFilter {
  readonly #bits = new Uint8Array(FULL_BYTES);
  #count = 0;

  /** Of words that follow one another, by their edges. */
  add(edges: Int32Array, count: number): void {
    const bits = this.#bits;
    for (let at = 1; at < count; at++) {
      const pair = pairOf(edges[at - 1]!, edges[at]!);
      const short = bitOf(pair & TWO_AND_TWO);
      const middle = bitOf(pair & THREE_AND_TWO);
      const long = bitOf(pair);
      bits[short >>> 3]! |= 1 << (short & 7);
      bits[middle >>> 3]! |= 1 << (middle & 7);
      bits[long >>> 3]! |= 1 << (long & 7);
    }
    this.#count += count - 1;
  }

  /** Folded down to a size that suits what it holds. Leaves it empty. */
  take(): Uint8Array {
    let size = FULL_BYTES;
    while (size > SMALLEST_BYTES && size > this.#count) size /= 2;
    const bits = this.#bits.slice(0, size);
    for (let at = size; at < FULL_BYTES; at++) bits[at & (size - 1)]! |= this.#bits[at] ?? 0;
    this.#bits.fill(0);
    this.#count = 0;
    return bits;
  }
}

const edgesOfWord = (word: string) =>
  edgesOf(
    Uint16Array.from(word, (char) => char.charCodeAt(0)),
    0,
    word.length,
  );

/** The bits that the filter of any text with this phrase has. */
export function phraseBits(words: readonly string[]): number[] {
  return words.slice(1).flatMap((second, at) => {
    const first = words[at] ?? '';
    const pair = pairOf(edgesOfWord(first), edgesOfWord(second));
    // A word that was cut to the limit has lost its end.
    if (pair === 0 || first.length >= WORD_LIMIT) return [];
    const known = first.length < 3 ? 1 : second.length < 3 ? 2 : 3;
    return [pair & TWO_AND_TWO, pair & THREE_AND_TWO, pair].slice(0, known).map(bitOf);
  });
}

export const hasBits = (filter: Uint8Array, bits: readonly number[]): boolean =>
  bits.every((bit) => (filter[(bit >>> 3) & (filter.length - 1)] ?? 0) & (1 << (bit & 7)));
