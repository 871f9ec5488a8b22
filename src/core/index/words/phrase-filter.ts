// The index has no word order, so a phrase must be checked in the text. Each chunk has a Bloom filter that spares most
// of that reading. It holds every pair of neighbouring words. Nearly every chunk has both "from the" and "the user", so
// it also holds each stop word with both its neighbours. And it holds the symbols of the conversation, and the ends of names such as `c++`.
import { STOP_WORDS } from '../text/word-forms.ts';

// A word is known by its edges: its last three letters, then its first three, five bits each and the outermost lowest.
// So the filter also answers for a word that is only begun.
const EDGE_BITS = 15;
const [ONE_LETTER, TWO_LETTERS, EDGE] = [(1 << 5) - 1, (1 << 10) - 1, (1 << EDGE_BITS) - 1];
const END = EDGE << EDGE_BITS;

const FULL_BYTES = 8192;
const SMALLEST_BYTES = 64;
/** A filter is halved for as long as this share of its bits, or less, would be set. */
const FILL = 0.25;

/** Single ASCII marks are in nearly every text, and are left out. */
const SYMBOLS = /[!-/:-@[-`{-~]{2,}|[\u2190-\u2bff\ud800-\udfff]+/g;

/** Of the first `length` units of a folded word. */
export function edgesOf(units: ArrayLike<number>, length: number): number {
  let edges = 0;
  // 0 stands for no letter.
  for (let at = 0; at < 3 && at < length; at++)
    edges |= ((((units[length - 1 - at]! % 31) + 1) << EDGE_BITS) | ((units[at]! % 31) + 1)) << (at * 5);
  return edges;
}

/** The edges of two words written as one, if each has three letters. */
export const outerEdges = (first: number, last: number): number => (last & END) | (first & EDGE);

const edgesOfWord = (word: string) =>
  edgesOf(
    Array.from(word, (char) => char.charCodeAt(0)),
    word.length,
  );

/** Each half of the result is the number of a bit in a full-sized filter. */
function hashOf(key: number): number {
  const mixed = Math.imul(key, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

const pairHash = (first: number, second: number, letters: number) =>
  hashOf((first & END) | (second & letters));

const tripleHash = (before: number, middle: number, after: number) =>
  hashOf(hashOf(middle) ^ (before & (TWO_LETTERS << EDGE_BITS)) ^ (after & TWO_LETTERS));

const slotOf = (edges: number) => Math.imul(edges, 0x9e3779b1) >>> 20;

let stopWords: Int32Array | undefined;

/** A hash table of edges. A word that loses its slot to another is left out, of filters and queries alike. */
function stopWordTable(): Int32Array {
  if (stopWords) return stopWords;
  stopWords = new Int32Array(1 << 12).fill(-1);
  for (const edges of Array.from(STOP_WORDS, edgesOfWord)) stopWords[slotOf(edges)] = edges;
  return stopWords;
}

/** The bits for the symbols in a text: of each by itself, and with the one before. */
export function symbolBits(text: string): number[] {
  const bits = [];
  for (const run of new Set(text.match(SYMBOLS)))
    for (let at = 0; at < run.length; at++) {
      const unit = run.charCodeAt(at);
      const keys = at === 0 ? [unit] : [unit, unit | (run.charCodeAt(at - 1) << 16)];
      for (const hash of keys.map((key) => hashOf(~key))) bits.push(hash >>> 16, hash & 0xffff);
    }
  return bits;
}

const NAME_ENDINGS = ['++', '#'];

/** For `c++` or `C#`. Takes the unit before the symbols. */
export function nameEndingBits(letter: number, ending: string): number[] {
  const hash = hashOf(((letter | 0x20) << 8) | ending.length);
  return [hash >>> 16, hash & 0xffff];
}

export class PhraseFilterBuilder {
  /** A byte for each bit, since storing a byte is quicker than setting a bit. */
  readonly #bits = new Uint8Array(FULL_BYTES * 8);
  readonly #stopWords = stopWordTable();

  /** Takes the edges of words that follow one another. */
  addWords(edges: Int32Array, from: number, to: number): void {
    const bits = this.#bits;
    const stops = this.#stopWords;
    for (let at = from + 1; at < to; at++) {
      const first = edges[at - 1]! & (END | EDGE);
      const second = edges[at]!;
      const whole = pairHash(first, second, EDGE);
      bits[pairHash(first, second, ONE_LETTER) >>> 16] = 1;
      bits[pairHash(first, second, TWO_LETTERS) >>> 16] = 1;
      bits[whole >>> 16] = bits[whole & 0xffff] = 1;
      if (at === from + 1 || stops[slotOf(first)] !== first) continue;
      const triple = tripleHash(edges[at - 2]!, first, second);
      bits[triple >>> 16] = bits[triple & 0xffff] = 1;
    }
  }

  addSymbols(text: string): void {
    for (const bit of symbolBits(text)) this.#bits[bit] = 1;
  }

  addNameEndings(text: string): void {
    for (const ending of NAME_ENDINGS)
      for (let at = text.indexOf(ending, 1); at >= 0; at = text.indexOf(ending, at + 1))
        for (const bit of nameEndingBits(text.charCodeAt(at - 1), ending)) this.#bits[bit] = 1;
  }

  /** Returns the filter, at a size that suits what it holds, and starts anew. */
  take(): Uint8Array {
    const bits = this.#bits;
    const words = new Int32Array(bits.buffer);
    let count = 0;
    for (let at = 0; at < words.length; at++) count += Math.imul(words[at]!, 0x01010101) >>> 24;
    let size = FULL_BYTES;
    while (size > SMALLEST_BYTES && count <= size * 4 * FILL) size /= 2;
    const filter = new Uint8Array(size);
    // The multiplication gathers four bytes of 0 or 1 into four bits.
    for (let at = 0; at < words.length; at++)
      filter[(at >> 1) & (size - 1)]! |= (Math.imul(words[at]!, 0x10204080) >>> 28) << ((at & 1) * 4);
    bits.fill(0);
    return filter;
  }
}

/** The bits that are set in the filter of any text with these words in a row. */
export function phraseBits(words: readonly string[], isPrefix: boolean): number[] {
  const edges = words.map(edgesOfWord);
  const bits = [];
  for (let at = 1; at < words.length; at++) {
    const [first, second] = [edges[at - 1]!, edges[at]!];
    const lettersKnown = isPrefix && at === words.length - 1 ? words[at]!.length : Infinity;
    bits.push(pairHash(first, second, ONE_LETTER) >>> 16);
    if (lettersKnown < 2) continue;
    bits.push(pairHash(first, second, TWO_LETTERS) >>> 16);
    const hashes = lettersKnown < 3 ? [] : [pairHash(first, second, EDGE)];
    if (at > 1 && STOP_WORDS.has(words[at - 1]!) && stopWordTable()[slotOf(first)] === first)
      hashes.push(tripleHash(edges[at - 2]!, first, second));
    for (const hash of hashes) bits.push(hash >>> 16, hash & 0xffff);
  }
  return bits;
}

export const hasBits = (filter: Uint8Array, bits: readonly number[]): boolean =>
  bits.every((bit) => filter[(bit >>> 3) & (filter.length - 1)]! & (1 << (bit & 7)));
