import { ByteWriter, IntList } from '../../base/buffers.ts';
import { ACCENT, foldedUnit, isDigit, kindOf, startsPartBetween } from '../text/characters.ts';
import { WORD_LIMIT } from '../text/words.ts';
import { edgesOf } from './phrase-filter.ts';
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

/** Where the number starts in a part that is letters and then digits, such as `v18`. Otherwise its end: a hash stays whole. */
function numberStart(start: number, end: number): number {
  let at = end;
  while (at > start && isDigit(UNITS[at - 1]!)) at--;
  if (at === start || at === end) return end;
  for (let before = start; before < at; before++) if (isDigit(UNITS[before]!)) return end;
  return at;
}

/**
 * Numbers the words of one segment, from 1. A spelling is known by two 32-bit hashes, so it is folded and
 * taken apart only when it is first met, and no string is ever made.
 */
export class Vocabulary {
  /**
   * The meaning of a spelling is its word's number or, for a compound, minus an offset in this list. There stand:
   * the offset of its parts' edges, the numbers of the whole word and its parts, 0, those edges, and 0.
   */
  readonly compounds = new IntList();
  /** Word n is the UTF-8 from `ends[n - 1]` to `ends[n]`. */
  readonly text = new ByteWriter();
  readonly ends = new IntList();
  /** For each word, the last document that had it. The caller keeps this up. */
  readonly lastDocuments = new IntList();
  readonly #edges = new IntList();
  readonly #folded = new Uint16Array(WORD_LIMIT);
  #slots = new Int32Array(SLOT << 12);
  #used = 0;

  constructor() {
    for (const list of [this.ends, this.compounds, this.lastDocuments, this.#edges]) list.push(0);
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
    const start = startOf(end);
    const whole = this.#wordOf(start, end);
    const meaning = end - start <= NAME_LIMIT ? this.#takeApart(whole, start, end) : whole;
    const edges = this.#edges.items[whole]!;
    const at = find(this.#slots, first, second);
    return this.#slots[at + MEANING] === 0 ? this.#fill(at, first, second, meaning, edges) : at;
  }

  /** Splits `parseUtf8` into `parse`, `utf8`, `utf` and `8`. Returns the spelling's meaning. */
  #takeApart(whole: number, start: number, end: number): number {
    const [words, smallest]: [number[], number[]] = [[whole], []];
    for (let from = start, at = start + 1; at <= end; at++) {
      if (at < end && !startsPartBetween(UNITS[at - 1]!, UNITS[at]!, UNITS[at + 1]!)) continue;
      const [number, isWhole] = [numberStart(from, at), at - from === end - start];
      if (isWhole && number === at) return whole;
      const part = isWhole ? whole : this.#wordOf(from, at);
      const halves = number < at ? [this.#wordOf(from, number), this.#wordOf(number, at)] : [];
      words.push(...(isWhole ? [] : [part]), ...halves);
      smallest.push(...(number < at ? halves : [part]));
      from = at;
    }
    const { compounds } = this;
    const offset = compounds.length;
    const edges = smallest.map((word) => this.#edges.items[word]!);
    for (const item of [offset + words.length + 2, ...words, 0, ...edges, 0]) compounds.push(item);
    return -offset;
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
    // Spellings and words share the table, and the spelling `utf8` means more than the word.
    if (isDigit(folded[length - 1]!)) second = ~second;
    const at = find(this.#slots, first, second);
    const word = this.#slots[at + MEANING]!;
    if (word !== 0) return word;
    this.#spell(length);
    const edges = edgesOf(folded, length);
    this.#edges.push(edges);
    this.#fill(at, first, second, this.ends.length - 1, edges);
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
    this.lastDocuments.push(0);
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
    this.ends.length = this.compounds.length = this.lastDocuments.length = this.#edges.length = 1;
  }
}
