// Tool text is indexed without positions, so a phrase must be checked by reading it. This Bloom filter of
// which words are neighbours spares most of that reading. A pair is known by the two or three letters on
// each side of where its words meet, so that the filter also holds for a prefix, and for parts of camelCase.
import { CHARACTERS, learn } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';

const FULL_BYTES = 4096;
const SMALLEST_BYTES = 64;

const mix = (hash: number, unit: number | undefined) =>
  Math.imul(hash ^ (hash >>> 15) ^ ((CHARACTERS[unit ?? 0] ?? 0) & 0xffff), 0x9e3779b1);

/** Calls `use` with each bit of a pair, whose first word ends at `end` and whose second starts at `start`. */
function pairBits(
  units: Uint16Array,
  end: number,
  firstLength: number,
  start: number,
  secondLength: number,
  use: (bit: number) => void,
): void {
  if (firstLength < 2 || secondLength < 2) return;
  let hash = mix(mix(mix(mix(0, units[end - 2]), units[end - 1]), units[start]), units[start + 1]);
  use(hash >>> 17);
  if (firstLength < 3) return;
  use((hash = mix(hash, units[end - 3])) >>> 17);
  if (secondLength >= 3) use(mix(hash, units[start + 2]) >>> 17);
}

export class PairFilter {
  readonly #bits = new Uint8Array(FULL_BYTES);
  #count = 0;
  readonly #set = (bit: number) => void (this.#bits[bit >>> 3]! |= 1 << (bit & 7));

  add(units: Uint16Array, end: number, firstLength: number, start: number, secondLength: number): void {
    pairBits(units, end, firstLength, start, secondLength, this.#set);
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

/** The bits that the filter of any text with this phrase has. */
export function phraseBits(words: readonly string[]): number[] {
  const bits: number[] = [];
  for (const [at, second] of words.slice(1).entries()) {
    const first = words[at] ?? '';
    const units = Uint16Array.from(first + second, (char) => char.charCodeAt(0));
    for (const unit of units) learn(unit);
    // A word that was cut to the limit has lost its end.
    if (first.length < WORD_LIMIT)
      pairBits(units, first.length, first.length, first.length, second.length, (bit) => bits.push(bit));
  }
  return bits;
}

export const hasBits = (filter: Uint8Array, bits: readonly number[]): boolean =>
  bits.every((bit) => (filter[(bit >>> 3) & (filter.length - 1)] ?? 0) & (1 << (bit & 7)));
