import { IntList } from '../../base/buffers.ts';
import { ACCENT, CHARACTERS, learn, SEPARATOR, SINGLE, startsPartBetween } from '../text/characters.ts';
import type { Field } from '../text/passages.ts';
import { PairFilter } from './pair-filter.ts';
import { type Document, encodeSegment, type Kind, POSITION_LIMIT, type Segment } from './segment.ts';
import { firstHash, LAST_DOCUMENT, MEANING, secondHash, Vocabulary } from './vocabulary.ts';

/** Leaves room for the parts of one more word. */
const DOCUMENT_LIMIT = POSITION_LIMIT - 100;
/** Stands between texts, so that no phrase runs from one into the next. */
const BREAK = 0;
const SPACE = 0x20;

let scratch = new Uint16Array(1 << 12);

/** Reading a typed array is several times quicker than reading a string, which may be of any inner kind. */
function unitsOf(text: string): Uint16Array {
  if (scratch.length <= text.length) scratch = new Uint16Array(text.length + (1 << 16));
  Buffer.from(scratch.buffer).write(text, 'utf16le');
  scratch[text.length] = SPACE;
  return scratch;
}

/**
 * Gathers documents in memory and turns them into a segment. Conversation keeps every word in its place,
 * for phrases and ranking; of work, each document notes only which words it has. The parts of camelCase
 * words follow a document's text.
 */
export class SegmentBuilder<Label> {
  /** Of the work that was added since they were last taken. */
  readonly pairs = new PairFilter();
  readonly #kind: Kind;
  readonly #vocabulary = new Vocabulary();
  readonly #words = new IntList();
  readonly #parts = new IntList();
  #documents: Document<Label>[] = [];
  #documentStart = 0;

  constructor(kind: Kind) {
    this.#kind = kind;
  }

  /** How many words it holds. */
  get size(): number {
    return this.#words.length;
  }

  get documentCount(): number {
    return this.#documents.length;
  }

  /** Texts with too many words for one document become several. */
  add(label: Label, field: Field, texts: Iterable<string>): void {
    for (const raw of texts) {
      const text = raw.normalize();
      const units = unitsOf(text);
      for (let at = 0; (at = this.#scan(units, at, text.length)) < text.length;)
        this.#endDocument(label, field);
      if (this.#kind === 'conversation') this.#words.push(BREAK);
      if (this.#isFull(DOCUMENT_LIMIT / 2)) this.#endDocument(label, field);
    }
    this.#endDocument(label, field);
  }

  #isFull(limit: number): boolean {
    return this.#words.length - this.#documentStart + this.#parts.length >= limit;
  }

  /** Returns where it stopped: at the end, unless the document is full. */
  #scan(units: Uint16Array, from: number, to: number): number {
    const table = CHARACTERS;
    const vocabulary = this.#vocabulary;
    const isOrdered = this.#kind === 'conversation';
    const document = this.#documents.length + 1;
    let lastEnd = 0;
    let lastLength = 0;
    for (let at = from; at < to;) {
      const start = at;
      let unit = units[at++] ?? 0;
      const kind = table[unit] || learn(unit);
      if (kind & (SEPARATOR | ACCENT)) continue;
      let first = firstHash(0, unit);
      let second = secondHash(0, unit);
      // The text ends in a space.
      for (; !(kind & SINGLE); at++) {
        unit = units[at] ?? 0;
        if ((table[unit] || learn(unit)) & (SEPARATOR | SINGLE)) break;
        first = firstHash(first, unit);
        second = secondHash(second, unit);
      }
      if (!isOrdered) this.pairs.add(units, lastEnd, lastLength, start, at - start);
      lastEnd = at;
      lastLength = at - start;
      let slot = vocabulary.find(first, second);
      if (vocabulary.slots[slot + MEANING] === 0) slot = vocabulary.learn(units, start, at, first, second);
      const { slots } = vocabulary;
      const isNew = slots[slot + LAST_DOCUMENT] !== document;
      if (!isNew && !isOrdered) continue;
      slots[slot + LAST_DOCUMENT] = document;
      const meaning = slots[slot + MEANING] ?? 0;
      this.#push(meaning, isNew);
      if (meaning < 0 && !isOrdered) this.#pairParts(units, start, at);
      if (this.#isFull(DOCUMENT_LIMIT)) return at;
    }
    return to;
  }

  #pairParts(units: Uint16Array, start: number, end: number): void {
    for (let at = start + 1; at < end; at++) {
      if (startsPartBetween(units[at - 1] ?? 0, units[at] ?? 0, units[at + 1] ?? 0))
        this.pairs.add(units, at, at - start, at, end - at);
    }
  }

  #push(meaning: number, withParts: boolean): void {
    if (meaning > 0) return this.#words.push(meaning);
    const { items } = this.#vocabulary.compounds;
    this.#words.push(items[-meaning] ?? 0);
    if (!withParts) return;
    for (let at = 1 - meaning; items[at] !== 0; at++) this.#parts.push(items[at] ?? 0);
    if (this.#kind === 'conversation') this.#parts.push(BREAK);
  }

  #endDocument(label: Label, field: Field): void {
    const parts = this.#parts;
    for (let at = 0; at < parts.length; at++) this.#words.push(parts.items[at] ?? 0);
    parts.length = 0;
    const length = this.#words.length - this.#documentStart;
    if (length > 0) this.#documents.push({ label, field, length });
    this.#documentStart = this.#words.length;
  }

  /** Leaves it empty, and ready for more. */
  finish(): Segment<Label> {
    const { text, ends } = this.#vocabulary;
    const words = this.#words.items.subarray(0, this.size);
    const segment = encodeSegment(this.#kind, this.#documents, words, {
      text: text.bytes,
      ends: ends.items.subarray(0, ends.length),
    });
    this.#vocabulary.clear();
    this.#documents = [];
    this.#words.length = this.#documentStart = 0;
    return segment;
  }
}
