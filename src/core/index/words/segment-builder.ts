import { IntList } from '../../base/buffers.ts';
import { startsPartBetween } from '../text/characters.ts';
import type { Field } from '../text/passages.ts';
import { edgesOf } from './edges.ts';
import { PairFilter } from './pair-filter.ts';
import { type Document, encodeSegment, type Kind, POSITION_LIMIT, type Segment } from './segment.ts';
import { PIECE_LENGTH, pieceEnd, SPELLING, SPELLINGS, split, startOf, UNITS } from './splitter.ts';
import { Vocabulary } from './vocabulary.ts';

/** Leaves room for the words and parts of one more piece. */
const DOCUMENT_LIMIT = POSITION_LIMIT - PIECE_LENGTH * 2;
/** Stands between texts, so that no phrase runs from one into the next. */
const BREAK = 0;

const MEANINGS = new Int32Array(UNITS.length);
/** The first is of the word before the piece. */
const EDGES = new Int32Array(UNITS.length + 1);
const PIECE_EDGES = EDGES.subarray(1);
const PART_EDGES = new Int32Array(2);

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
    for (const text of texts) {
      EDGES[0] = 0;
      for (let from = 0, to; from < text.length; from = to) {
        if (this.#isFull(DOCUMENT_LIMIT)) this.#endDocument(label, field);
        const count = split(text.slice(from, (to = pieceEnd(text, from))));
        this.#vocabulary.lookUp(count, MEANINGS, PIECE_EDGES);
        if (this.#kind === 'conversation') this.#addInOrder(count);
        else this.#addDistinct(count);
      }
      if (this.#kind === 'conversation') this.#words.push(BREAK);
      if (this.#isFull(DOCUMENT_LIMIT / 2)) this.#endDocument(label, field);
    }
    this.#endDocument(label, field);
  }

  #isFull(limit: number): boolean {
    return this.#words.length - this.#documentStart + this.#parts.length >= limit;
  }

  #addInOrder(count: number): void {
    const words = this.#words.reserve(count);
    const from = this.#words.length;
    for (let at = 0; at < count; at++) {
      const meaning = MEANINGS[at]!;
      words[from + at] = meaning > 0 ? meaning : this.#wholeOf(meaning, at);
    }
    this.#words.length += count;
  }

  #addDistinct(count: number): void {
    const words = this.#words.reserve(count);
    const marks = this.#vocabulary.marks.items;
    const document = this.#documents.length + 1;
    let end = this.#words.length;
    for (let at = 0; at < count; at++) {
      const meaning = MEANINGS[at]!;
      const word = meaning > 0 ? meaning : this.#wholeOf(meaning, at);
      // Written always, and kept only if the document did not have it.
      words[end] = word;
      end += (marks[word]! - document) >>> 31;
      marks[word] = document;
    }
    this.#words.length = end;
    this.pairs.add(EDGES, count + 1);
    this.pairs.triples.addRun(EDGES, count + 1);
    EDGES[0] = EDGES[count]!;
  }

  /** The whole word of a camelCase spelling. Its parts are noted once for each document. */
  #wholeOf(meaning: number, spelling: number): number {
    const { items } = this.#vocabulary.compounds;
    const document = this.#documents.length + 1;
    if (items[-meaning] !== document) {
      items[-meaning] = document;
      for (let at = 2 - meaning; items[at] !== 0; at++) this.#parts.push(items[at]!);
      if (this.#kind === 'conversation') this.#parts.push(BREAK);
      else this.#pairParts(SPELLINGS[spelling * SPELLING + 2]!);
    }
    return items[1 - meaning]!;
  }

  #pairParts(end: number): void {
    const start = startOf(end);
    let from = start;
    for (let at = start + 1; at < end; at++) {
      if (!startsPartBetween(UNITS[at - 1]!, UNITS[at]!, UNITS[at + 1]!)) continue;
      PART_EDGES[0] = edgesOf(UNITS, start, at);
      PART_EDGES[1] = edgesOf(UNITS, at, end);
      this.pairs.add(PART_EDGES, 2);
      this.#triplePart(start, from, at, end);
      from = at;
    }
    this.#triplePart(start, from, end, end);
  }

  /** For the part from `from` to `to` of a camelCase spelling. */
  #triplePart(start: number, from: number, to: number, end: number): void {
    const { triples } = this.pairs;
    const edges = edgesOf(UNITS, from, to);
    if (to - from === 1) triples.addLonePart(edges);
    if (triples.isCommon(edges)) triples.add(edgesOf(UNITS, start, from), edges, edgesOf(UNITS, to, end));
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
