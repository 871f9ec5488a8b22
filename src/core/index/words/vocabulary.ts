import { ByteWriter, IntList } from '../../base/buffers.ts';
import { ACCENT, foldedUnit, kindOf, startsPartBetween } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';
import { edgesOf } from './edges.ts';
import { firstHash, secondHash, SPELLING, SPELLINGS, startOf, UNITS } from './splitter.ts';

/** A longer word is encoded data rather than a name, and is not taken apart. */
const NAME_LIMIT = 80;

/** A slot is four numbers: the two hashes, the meaning, and the spelling's edges. */
const [MEANING, EDGES] = [2, 3];
const SLOT = 4;

const homeOf = (first: number, mask: number) => (first ^ (first >>> 14)) & mask;

/** The slot of a spelling, or the empty one where it belongs. */
function find(slots: Int32Array, first: number, second: number): number {
  const mask = slots.length - SLOT;
  let at = homeOf(first, mask);
  while (((slots[at]! ^ first) | (slots[at + 1]! ^ second)) !== 0 && slots[at + MEANING] !== 0)
    at = (at + SLOT) & mask;
  return at;
}

/**
 * Numbers the words of one segment, from 1. A spelling is known by two 32-bit hashes, so it is folded and
 * taken apart only when it is first met, and no string is ever made.
 */
export class Vocabulary {
  /**
   * A meaning is a word's number or, for camelCase, minus an offset here. There stand a number for the caller's
   * use, the whole word, its parts, then 0.
   */
  readonly compounds = new IntList();
  /** Word n is the UTF-8 from `ends[n - 1]` to `ends[n]`. */
  readonly text = new ByteWriter();
  readonly ends = new IntList();
  /** For each word, a number for the caller's use. */
  readonly marks = new IntList();
  readonly #folded = new Uint16Array(WORD_LIMIT);
  #slots = new Int32Array(SLOT << 12);
  #used = 0;

  constructor() {
    for (const list of [this.ends, this.compounds, this.marks]) list.push(0);
  }

  /** Looks up the first spellings of the splitter. */
  lookUp(count: number, meanings: Int32Array, edges: Int32Array): void {
    const spellings = SPELLINGS;
    let slots = this.#slots;
    // Most of the time goes in waiting for memory. A loop without branches waits for many slots at once.
    for (let at = 0, mask = slots.length - SLOT; at < count; at++)
      meanings[at] = slots[homeOf(spellings[at * SPELLING]!, mask)]!;
    for (let at = 0; at < count; at++) {
      const first = spellings[at * SPELLING]!;
      const second = spellings[at * SPELLING + 1]!;
      let slot = find(slots, first, second);
      if (slots[slot + MEANING] === 0) {
        slot = this.#learn(spellings[at * SPELLING + 2]!, first, second);
        slots = this.#slots;
      }
      meanings[at] = slots[slot + MEANING]!;
      edges[at] = slots[slot + EDGES]!;
    }
  }

  /** Returns the slot of a spelling that was not known. */
  #learn(end: number, first: number, second: number): number {
    const { compounds } = this;
    const start = startOf(end);
    let meaning = this.#wordOf(start, end);
    let from = start;
    for (let at = start + 1; at < end && end - start <= NAME_LIMIT; at++) {
      if (!startsPartBetween(UNITS[at - 1]!, UNITS[at]!, UNITS[at + 1]!)) continue;
      if (from === start) {
        compounds.push(0);
        compounds.push(meaning);
        meaning = 2 - compounds.length;
      }
      compounds.push(this.#wordOf(from, at));
      from = at;
    }
    if (from > start) {
      compounds.push(this.#wordOf(from, end));
      compounds.push(0);
    }
    const at = find(this.#slots, first, second);
    if (this.#slots[at + MEANING] !== 0) return at;
    return this.#fill(at, first, second, meaning, edgesOf(UNITS, start, end));
  }

  #wordOf(start: number, end: number): number {
    const folded = this.#folded;
    let length = 0;
    let first = 0;
    let second = 0;
    for (let at = start; at < end && length < WORD_LIMIT; at++) {
      if (kindOf(UNITS[at]!) === ACCENT) continue;
      const unit = (folded[length++] = foldedUnit(UNITS[at]!));
      first = firstHash(first, unit);
      second = secondHash(second, unit);
    }
    const at = find(this.#slots, first, second);
    const word = this.#slots[at + MEANING]!;
    if (word !== 0) return word;
    this.#spell(length);
    this.#fill(at, first, second, this.ends.length - 1, edgesOf(folded, 0, length));
    return this.ends.length - 1;
  }

  #spell(length: number): void {
    const { text } = this;
    const bytes = text.reserve(length * 3);
    let end = text.length;
    for (let at = 0; at < length; at++) {
      const unit = this.#folded[at]!;
      if (unit >= 0x800) bytes[end++] = 0xe0 | (unit >> 12);
      if (unit >= 0x80) bytes[end++] = unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6);
      bytes[end++] = unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit;
    }
    this.ends.push((text.length = end));
    this.marks.push(0);
  }

  #fill(at: number, first: number, second: number, meaning: number, edges: number): number {
    const slots = this.#slots;
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + MEANING] = meaning;
    slots[at + EDGES] = edges;
    if (++this.#used * SLOT * 2 < slots.length) return at;
    const larger = (this.#slots = new Int32Array(slots.length * 2));
    for (let old = 0; old < slots.length; old += SLOT) {
      if (slots[old + MEANING] === 0) continue;
      const to = find(larger, slots[old]!, slots[old + 1]!);
      for (let field = 0; field < SLOT; field++) larger[to + field] = slots[old + field]!;
    }
    return find(larger, first, second);
  }

  clear(): void {
    this.#slots.fill(0);
    this.#used = this.text.length = 0;
    this.ends.length = this.compounds.length = this.marks.length = 1;
  }
}
