// Turns text into the words that SQLite indexes. All tool output passes through here, so it works on bytes
// and makes no strings.
import {
  ACCENT,
  CHARACTERS,
  learn,
  SEPARATOR,
  SINGLE,
  startsPart,
  startsPartBetween,
  UPPER,
} from './characters.ts';

/** Longer words are cut, in the index and in queries alike. */
export const WORD_LIMIT = 48;
/** The first letters of each word are indexed too, behind this mark: expanding so short a prefix is slow. */
export const PREFIX_MARK = '^';
export const INDEXED_PREFIX = 3;

const SPACE = 0x20;
const MARK = PREFIX_MARK.charCodeAt(0);
/** A longer word is encoded data rather than a name, and is not taken apart. */
const NAME_LIMIT = 80;

/** A set of 32-bit hashes. With a second hash as the probe's start, a false match is too rare to matter. */
class HashSet {
  #slots = new Int32Array(1 << 15);
  #count = 0;

  /** Returns whether it is new. */
  add(place: number, hash: number): boolean {
    const slots = this.#slots;
    const mask = slots.length - 2;
    const mark = hash | 1;
    let at = (place ^ (place >>> 15)) & mask;
    for (; slots[at] !== 0; at = (at + 2) & mask)
      if (slots[at] === mark && slots[at + 1] === place) return false;
    slots[at] = mark;
    slots[at + 1] = place;
    if (++this.#count * 4 > slots.length) this.#grow();
    return true;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    this.#count = 0;
    for (let at = 0; at < old.length; at += 2) if (old[at]) this.add(old[at + 1] ?? 0, old[at] ?? 0);
  }

  clear(): void {
    if (this.#slots.length > 1 << 16) this.#slots = new Int32Array(1 << 15);
    else if (this.#count > 0) this.#slots.fill(0);
    this.#count = 0;
  }
}

/** Folded words as UTF-8, each followed by a space. */
class WordList {
  bytes = Buffer.allocUnsafeSlow(1 << 16);
  length = 0;

  /** Returns where the word starts. Nothing is added if it has only accents. */
  add(units: Uint16Array, from: number, to: number): number {
    this.#reserve();
    const { bytes, length: start } = this;
    const table = CHARACTERS;
    let end = start;
    for (let at = from, room = WORD_LIMIT; at < to && room > 0; at++) {
      const known = table[units[at] ?? 0] ?? 0;
      if (known & ACCENT) continue;
      const unit = known & 0xffff;
      room--;
      if (unit < 0x80) {
        bytes[end++] = unit;
        continue;
      }
      if (unit >= 0x800) bytes[end++] = 0xe0 | (unit >> 12);
      bytes[end++] = unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6);
      bytes[end++] = 0x80 | (unit & 0x3f);
    }
    if (end > start) bytes[end++] = SPACE;
    this.length = end;
    return start;
  }

  /** With no letters, the mark alone keeps a phrase from running on. */
  addMarked(letters: Uint8Array = this.bytes, from = 0, count = 0): void {
    this.#reserve();
    const { bytes } = this;
    bytes[this.length++] = MARK;
    for (let at = 0; at < count; at++) bytes[this.length++] = letters[from + at] ?? 0;
    bytes[this.length++] = SPACE;
  }

  #reserve(): void {
    if (this.length + WORD_LIMIT * 3 + 1 > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], this.bytes.length * 2);
  }

  take(): Buffer {
    const words = this.bytes.subarray(0, this.length);
    this.length = 0;
    return words;
  }
}

let scratch = new Uint16Array(1 << 12);

/** Reading a typed array is several times quicker than reading a string, which may be of any inner kind. */
function unitsOf(text: string): Uint16Array {
  if (scratch.length < text.length + 2) scratch = new Uint16Array(text.length + (1 << 16));
  Buffer.from(scratch.buffer).write(text, 'utf16le');
  scratch[text.length] = SPACE;
  return scratch;
}

/**
 * Builds one document. `ordered` keeps every word in its place, for phrases and ranking; otherwise each
 * distinct word is given once. The parts of camelCase words, and short prefixes, follow the text.
 */
export class Tokenizer {
  readonly #isOrdered: boolean;
  readonly #words = new WordList();
  readonly #parts = new WordList();
  readonly #prefixes = new WordList();
  readonly #seen = new HashSet();

  constructor(mode: 'ordered' | 'distinct') {
    this.#isOrdered = mode === 'ordered';
  }

  add(text: string): this {
    const composed = text.normalize();
    this.#scan(unitsOf(composed), 0, composed.length, this.#words);
    return this;
  }

  addBreak(): void {
    this.#words.addMarked();
  }

  #scan(units: Uint16Array, from: number, to: number, list: WordList): void {
    const table = CHARACTERS;
    const seen = this.#seen;
    const isOrdered = this.#isOrdered;
    for (let at = from; at < to;) {
      let unit = units[at++] ?? 0;
      const first = table[unit] || learn(unit);
      if (first & SEPARATOR) continue;
      const start = at - 1;
      let place = Math.imul(unit, 0x9e3779b1);
      let hash = unit;
      let kinds = 0;
      for (; at < to && !(first & SINGLE); at++) {
        unit = units[at] ?? 0;
        const known = table[unit] || learn(unit);
        if (known & (SEPARATOR | SINGLE)) break;
        kinds |= known;
        place = Math.imul(place ^ unit, 0x01000193);
        hash = ((hash << 7) + hash + unit) | 0;
      }
      const isNew = seen.add(place, hash << 1);
      if (!isNew && !isOrdered) continue;
      const written = list.add(units, start, at);
      if (isNew) this.#addPrefixes(list, written);
      if (isNew && kinds & UPPER && list === this.#words) this.#addParts(units, start, at);
    }
  }

  #addPrefixes({ bytes, length }: WordList, start: number): void {
    let key = 0;
    for (let count = 1; count <= INDEXED_PREFIX && start + count < length; count++) {
      const byte = bytes[start + count - 1] ?? 0;
      if (byte >= 0x80) return;
      key = (key << 8) | byte;
      if (this.#seen.add(Math.imul(key, 0x9e3779b1), -1)) this.#prefixes.addMarked(bytes, start, count);
    }
  }

  #addParts(units: Uint16Array, start: number, end: number): void {
    if (end - start > NAME_LIMIT) return;
    let from = start;
    for (let at = start + 1; at < end; at++) {
      if (!startsPartBetween(units[at - 1] ?? 0, units[at] ?? 0, units[at + 1] ?? 0)) continue;
      this.#scan(units, from, at, this.#parts);
      from = at;
    }
    if (from === start) return;
    this.#scan(units, from, end, this.#parts);
    if (this.#isOrdered) this.#parts.addMarked();
  }

  /** The document, after which a new one begins. */
  finish(): Buffer {
    this.#seen.clear();
    return Buffer.concat([this.#words.take(), this.#parts.take(), this.#prefixes.take()]);
  }

  /** Only the whole words, in order. */
  finishWords(): string[] {
    const words = this.#words.take().toString().split(' ').slice(0, -1);
    this.finish();
    return words;
  }
}

let queryTokenizer: Tokenizer | undefined;

export const wordsOf = (text: string): string[] =>
  (queryTokenizer ??= new Tokenizer('ordered')).add(text).finishWords();

/** The words with camelCase taken apart. */
export const partsOf = (text: string): string[] =>
  wordsOf(text.replace(/[^\0-@[-\x7f]/g, (char, at: number) => (startsPart(text, at) ? ` ${char}` : char)));
