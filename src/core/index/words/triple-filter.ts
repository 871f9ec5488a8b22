// Nearly every chunk has "from the" and "the user" somewhere, so pairs cannot rule out "from the user". This Bloom
// filter holds each of the commonest words with both its neighbours. Words are known by their edges: see edges.ts.
import { FILLER_WORDS } from '../text/word-forms.ts';
import { EDGE_BITS, edgesOfWord, hasTwoLetters, TWO_LETTERS } from './edges.ts';

const MORE_WORDS = ['all', 'also', 'no', 'not', 'now', 'only', 'out', 'up'];
/** A run of words or of camelCase parts ends here, and any word may follow it. */
const UNKNOWN = 0;
/** Those with an unknown neighbour are few, but two of them are asked for beside each whole one. */
const BIT_COUNT = { whole: 3, open: 7 };

const slotOf = (edges: number) => Math.imul(edges, 0x9e3779b1) >>> 20;

let middles: Int32Array | undefined;

/** A hash table of edges. A word that loses its slot to another is left out, of filters and queries alike. */
function commonWords(): Int32Array {
  if (middles) return middles;
  middles = new Int32Array(1 << 12).fill(-1);
  for (const edges of [...FILLER_WORDS, ...MORE_WORDS].map(edgesOfWord)) middles[slotOf(edges)] = edges;
  return middles;
}

function visitBits(before: number, middle: number, after: number, visit: (bit: number) => void): void {
  const neighbours = (((before >> EDGE_BITS) & TWO_LETTERS) << EDGE_BITS) | (after & TWO_LETTERS);
  let hash = Math.imul(middle, 0x9e3779b1) ^ neighbours;
  for (let left = BIT_COUNT[before === UNKNOWN || after === UNKNOWN ? 'open' : 'whole']; left > 0; left--) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + 1;
    visit(hash >>> 19);
  }
}

export class TripleFilter {
  readonly bits = new Uint8Array(1024);
  readonly #middles = commonWords();
  readonly #set = (bit: number) => void (this.bits[bit >>> 3]! |= 1 << (bit & 7));

  isCommon(edges: number): boolean {
    return this.#middles[slotOf(edges)] === edges;
  }

  /** The edges of no letters stand for an unknown neighbour. */
  add(before: number, middle: number, after: number): void {
    visitBits(before, middle, after, this.#set);
  }

  /** For a camelCase part of one letter, which the edge of its whole word does not show as one. */
  addLonePart(edges: number): void {
    this.add(UNKNOWN, edges, UNKNOWN);
  }

  /** Of words that follow one another. */
  addRun(edges: Int32Array, count: number): void {
    const common = this.#middles;
    for (let at = 0; at < count; at++) {
      const middle = edges[at]!;
      if (common[slotOf(middle)] === middle)
        this.add(at > 0 ? edges[at - 1]! : UNKNOWN, middle, at + 1 < count ? edges[at + 1]! : UNKNOWN);
    }
  }
}

function bitsOf(before: number, middle: number, after: number): number[] {
  const bits: number[] = [];
  visitBits(before, middle, after, (bit) => bits.push(bit));
  return bits;
}

/** For each common word inside a phrase, some sets of bits. The filter of any text with the phrase has one of them. */
export function tripleBits(edges: readonly number[]): number[][][] {
  return edges.slice(2).flatMap((after, at) => {
    const [before = UNKNOWN, middle = UNKNOWN] = edges.slice(at);
    if (commonWords()[slotOf(middle)] !== middle || before === UNKNOWN || after === UNKNOWN) return [];
    const loneParts = [before, after].filter((word) => !hasTwoLetters(word));
    return [
      [
        bitsOf(before, middle, after),
        bitsOf(before, middle, UNKNOWN),
        bitsOf(UNKNOWN, middle, after),
        ...loneParts.map((part) => bitsOf(UNKNOWN, part, UNKNOWN)),
      ],
    ];
  });
}
