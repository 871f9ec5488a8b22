// Turns text into the words that SQLite indexes. All tool output passes through here, so it works on bytes
// and makes no strings.
import { ACCENT, CHARACTERS, learn, LOWER, SEPARATOR, SINGLE, startsPart, UPPER } from './characters.ts';

/** Longer words are cut, in the index and in queries alike. */
export const WORD_LIMIT = 48;
/** The first letters of each word are indexed too, behind this mark: expanding so short a prefix is slow. */
export const PREFIX_MARK = '^';
export const INDEXED_PREFIX = 3;

const SPACE = 0x20;
const MARK = PREFIX_MARK.charCodeAt(0);
const WORD_BYTES = WORD_LIMIT * 3;
/** More parts than this is encoded data rather than a name. */
const PARTS_LIMIT = 10;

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

/** Words as UTF-8, each followed by a space. */
class WordList {
  bytes = Buffer.allocUnsafeSlow(1 << 16);
  length = 0;

  add(word: Uint8Array, length: number, mark = 0): void {
    if (this.length + length + 2 > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], this.bytes.length * 2);
    const { bytes } = this;
    let at = this.length;
    if (mark) bytes[at++] = mark;
    for (let from = 0; from < length; from++) bytes[at++] = word[from] ?? 0;
    bytes[at++] = SPACE;
    this.length = at;
  }

  take(): Buffer {
    const words = this.bytes.subarray(0, this.length);
    this.length = 0;
    return words;
  }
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
  readonly #word = new Uint8Array(WORD_BYTES);

  constructor(mode: 'ordered' | 'distinct') {
    this.#isOrdered = mode === 'ordered';
  }

  add(text: string): this {
    const composed = text.normalize();
    this.#scan(composed, 0, composed.length, this.#words);
    return this;
  }

  /** Keeps a phrase from running on from one text into the next. */
  addBreak(): void {
    this.#words.add(this.#word, 0, MARK);
  }

  #scan(text: string, from: number, to: number, list: WordList): void {
    const word = this.#word;
    for (let at = from; at < to;) {
      const start = at;
      let length = 0;
      let letters = 0;
      let place = 0x811c9dc5 | 0;
      let hash = 0;
      let capitals = 0;
      for (; at < to; at++) {
        const unit = text.charCodeAt(at);
        const known = CHARACTERS[unit] || learn(unit);
        const kind = known >>> 16;
        if (kind < LOWER) {
          if (kind === ACCENT) continue;
          if (kind === SEPARATOR || length > 0) break;
        } else if (kind === UPPER && letters > 0) capitals++;
        const folded = known & 0xffff;
        if (letters++ < WORD_LIMIT) {
          if (folded < 0x80) word[length++] = folded;
          else length = encode(folded, word, length);
        }
        place = Math.imul(place ^ folded, 0x01000193);
        hash = (Math.imul(hash, 131) + unit) | 0;
        if (kind === SINGLE) {
          at++;
          break;
        }
      }
      if (length === 0) {
        at++;
        continue;
      }
      const isNew = this.#seen.add(place, hash << 1);
      if (isNew || this.#isOrdered) list.add(word, length);
      if (isNew) this.#addPrefixes(length);
      if (capitals > 0 && (isNew || this.#isOrdered) && list === this.#words) this.#addParts(text, start, at);
    }
  }

  #addPrefixes(length: number): void {
    let key = 0;
    for (let count = 1; count <= Math.min(INDEXED_PREFIX, length); count++) {
      const byte = this.#word[count - 1] ?? 0;
      if (byte >= 0x80) return;
      key = (key << 8) | byte;
      if (this.#seen.add(Math.imul(key, 0x9e3779b1), -1)) this.#prefixes.add(this.#word, count, MARK);
    }
  }

  #addParts(text: string, start: number, end: number): void {
    const cuts = [start];
    for (let at = start + 1; at < end && cuts.length <= PARTS_LIMIT; at++)
      if (startsPart(text, at)) cuts.push(at);
    if (cuts.length === 1 || cuts.length > PARTS_LIMIT) return;
    for (const [at, cut] of cuts.entries()) this.#scan(text, cut, cuts[at + 1] ?? end, this.#parts);
    if (this.#isOrdered) this.#parts.add(this.#word, 0, MARK);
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

function encode(unit: number, bytes: Uint8Array, from: number): number {
  let at = from;
  if (unit >= 0x800) {
    bytes[at++] = 0xe0 | (unit >> 12);
    bytes[at++] = 0x80 | ((unit >> 6) & 0x3f);
  } else {
    bytes[at++] = 0xc0 | (unit >> 6);
  }
  bytes[at++] = 0x80 | (unit & 0x3f);
  return at;
}

let queryTokenizer: Tokenizer | undefined;

export const wordsOf = (text: string): string[] =>
  (queryTokenizer ??= new Tokenizer('ordered')).add(text).finishWords();

/** The words with camelCase taken apart. */
export const partsOf = (text: string): string[] =>
  wordsOf(text.replace(/[^\0-@[-\x7f]/g, (char, at: number) => (startsPart(text, at) ? ` ${char}` : char)));
