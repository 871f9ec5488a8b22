import { ByteWriter, IntList } from '../../base/buffers.ts';
import { ACCENT, CHARACTERS, learn, startsPartBetween } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';

/** A longer word is encoded data rather than a name, and is not taken apart. */
const NAME_LIMIT = 80;

/** A slot is four numbers: the two hashes, the meaning, and the last document that had the spelling. */
export const [MEANING, LAST_DOCUMENT] = [2, 3];
const SLOT = 4;

export const firstHash = (hash: number, unit: number): number => Math.imul(hash ^ unit, 0x01000193);
export const secondHash = (hash: number, unit: number): number =>
  Math.imul(hash + unit, 0x9e3779b1) ^ (hash >>> 15);

/**
 * Numbers the words of one segment, from 1. A spelling is known by two 32-bit hashes, so it is folded and
 * taken apart only when it is first met, and no string is ever made.
 */
export class Vocabulary {
  slots = new Int32Array(SLOT << 12);
  /** A meaning is a word's number or, for camelCase, minus an offset here: the whole word, its parts, then 0. */
  readonly compounds = new IntList();
  /** Word n is the UTF-8 from `ends[n - 1]` to `ends[n]`. */
  readonly text = new ByteWriter();
  readonly ends = new IntList();
  readonly #folded = new Uint16Array(WORD_LIMIT);
  #used = 0;

  constructor() {
    this.ends.push(0);
    this.compounds.push(0);
  }

  /** The slot of a spelling, or the empty one where it belongs. */
  find(first: number, second: number): number {
    const { slots } = this;
    const mask = slots.length - SLOT;
    let at = (second ^ (second >>> 14)) & mask;
    while (slots[at + MEANING] !== 0 && (slots[at] !== first || slots[at + 1] !== second))
      at = (at + SLOT) & mask;
    return at;
  }

  /** Returns the slot of a spelling that was not known. */
  learn(units: Uint16Array, start: number, end: number, first: number, second: number): number {
    let meaning = this.#wordOf(units, start, end);
    let from = start;
    for (let at = start + 1; at < end && end - start <= NAME_LIMIT; at++) {
      if (!startsPartBetween(units[at - 1] ?? 0, units[at] ?? 0, units[at + 1] ?? 0)) continue;
      if (from === start) {
        this.compounds.push(meaning);
        meaning = 1 - this.compounds.length;
      }
      this.compounds.push(this.#wordOf(units, from, at));
      from = at;
    }
    if (from > start) {
      this.compounds.push(this.#wordOf(units, from, end));
      this.compounds.push(0);
    }
    const at = this.find(first, second);
    return this.slots[at + MEANING] === 0 ? this.#fill(at, first, second, meaning) : at;
  }

  #wordOf(units: Uint16Array, start: number, end: number): number {
    const folded = this.#folded;
    let length = 0;
    let first = 0;
    let second = 0;
    for (let at = start; at < end && length < WORD_LIMIT; at++) {
      const unit = units[at] ?? 0;
      const known = CHARACTERS[unit] || learn(unit);
      if (known & ACCENT) continue;
      folded[length++] = known;
      first = firstHash(first, known & 0xffff);
      second = secondHash(second, known & 0xffff);
    }
    const at = this.find(first, second);
    const word = this.slots[at + MEANING] ?? 0;
    if (word !== 0) return word;
    this.#spell(length);
    this.#fill(at, first, second, this.ends.length - 1);
    return this.ends.length - 1;
  }

  #spell(length: number): void {
    const { text } = this;
    text.reserve(length * 3);
    for (let at = 0; at < length; at++) {
      const unit = this.#folded[at] ?? 0;
      if (unit >= 0x800) text.byte(0xe0 | (unit >> 12));
      if (unit >= 0x80) text.byte(unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6));
      text.byte(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
    }
    this.ends.push(text.length);
  }

  #fill(at: number, first: number, second: number, meaning: number): number {
    const { slots } = this;
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + MEANING] = meaning;
    if (++this.#used * SLOT * 3 < slots.length * 2) return at;
    this.slots = new Int32Array(slots.length * 2);
    for (let old = 0; old < slots.length; old += SLOT) {
      if (slots[old + MEANING] === 0) continue;
      const to = this.find(slots[old] ?? 0, slots[old + 1] ?? 0);
      for (let field = 0; field < SLOT; field++) this.slots[to + field] = slots[old + field] ?? 0;
    }
    return this.find(first, second);
  }

  clear(): void {
    this.slots.fill(0);
    this.#used = this.text.length = 0;
    this.ends.length = this.compounds.length = 1;
  }
}
