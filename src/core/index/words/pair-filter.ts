// Tool text is indexed without positions, so a phrase must be checked by reading it. This Bloom filter of
// which words are neighbours spares most of that reading. A pair is known by the two or three letters on
// each side of where its words meet, so that the filter also holds for a prefix, and for parts of camelCase.
import { WORD_LIMIT } from '../text/words.ts';
import { EDGE, EDGE_BITS, edgesOfWord, SECOND_LETTER, TWO_LETTERS } from './edges.ts';
import { tripleBits, TripleFilter } from './triple-filter.ts';

const FULL_BYTES = 4096;
const SMALLEST_BYTES = 64;
/** As stored, the pairs are followed by the triples, which take this much less room. */
const TRIPLE_RATIO = 4;

const TWO_AND_TWO = (TWO_LETTERS << EDGE_BITS) | TWO_LETTERS;
const THREE_AND_TWO = (EDGE << EDGE_BITS) | TWO_LETTERS;

/** 0 unless both words have two letters. */
function pairOf(first: number, second: number): number {
  const bothHaveTwo = (-((first >> EDGE_BITS) & SECOND_LETTER) & -(second & SECOND_LETTER)) >> 31;
  return ((first & ~EDGE) | (second & EDGE)) & bothHaveTwo;
}

function bitOf(letters: number): number {
  const mixed = Math.imul(letters, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 17;
}

/** Folds a filter down into a smaller one, and leaves it empty. */
function drain(full: Uint8Array, into: Uint8Array): void {
  const mask = into.length - 1;
  for (let at = 0; at < full.length; at++) into[at & mask]! |= full[at]!;
  full.fill(0);
}

export class PairFilter {
  readonly triples = new TripleFilter();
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
    const bits = new Uint8Array(size + size / TRIPLE_RATIO);
    drain(this.#bits, bits.subarray(0, size));
    drain(this.triples.bits, bits.subarray(size));
    this.#count = 0;
    return bits;
  }
}

function pairBits(words: readonly string[]): number[] {
  return words.slice(1).flatMap((second, at) => {
    const first = words[at] ?? '';
    const pair = pairOf(edgesOfWord(first), edgesOfWord(second));
    // A word that was cut to the limit has lost its end.
    if (pair === 0 || first.length >= WORD_LIMIT) return [];
    const known = first.length < 3 ? 1 : second.length < 3 ? 2 : 3;
    return [pair & TWO_AND_TWO, pair & THREE_AND_TWO, pair].slice(0, known).map(bitOf);
  });
}

const hasBits = (filter: Uint8Array, bits: readonly number[]): boolean =>
  bits.every((bit) => (filter[(bit >>> 3) & (filter.length - 1)] ?? 0) & (1 << (bit & 7)));

/** What the filter of any text with a phrase has. */
export interface PhraseBits {
  readonly pairs: readonly number[];
  readonly triples: readonly (readonly (readonly number[])[])[];
}

export function phraseBits(words: readonly string[], isPrefix: boolean): PhraseBits {
  // One letter of a prefix is too little of an edge.
  const known = isPrefix && words.at(-1)?.length === 1 ? words.slice(0, -1) : words;
  const edges = known.map((word) => (word.length < WORD_LIMIT ? edgesOfWord(word) : 0));
  return { pairs: pairBits(words), triples: tripleBits(edges) };
}

export function mayHavePhrase(filter: Uint8Array, { pairs, triples }: PhraseBits): boolean {
  const size = (filter.length * TRIPLE_RATIO) / (TRIPLE_RATIO + 1);
  return (
    hasBits(filter.subarray(0, size), pairs) &&
    triples.every((choices) => choices.some((bits) => hasBits(filter.subarray(size), bits)))
  );
}
