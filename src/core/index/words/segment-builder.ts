import { IntList } from '../../base/buffers.ts';
import type { Field } from '../text/passages.ts';
import { PhraseFilterBuilder } from './phrase-filter.ts';
import { type Document, encodeSegment, type Kind, type Segment } from './segment.ts';
import { pieceEnd, split, UNITS } from './splitter.ts';
import { Vocabulary } from './vocabulary.ts';

/** The phrase filter sees this many words of the piece before again, so that a phrase may cross the cut. */
const OVERLAP = 2;

const MEANINGS = new Int32Array(UNITS.length);
/** The edges of a piece's words, after those of the overlap: as written, and with compounds taken apart. */
const EDGES = new Int32Array(OVERLAP + UNITS.length);
const PART_EDGES = new Int32Array(EDGES.length);
const PIECE_EDGES = EDGES.subarray(OVERLAP);

/** Gathers documents in memory and turns them into a segment. A compound such as `fetchUser` counts with its parts. */
export class SegmentBuilder<Label> {
  readonly #kind: Kind;
  readonly #vocabulary = new Vocabulary();
  readonly #words = new IntList();
  #documents: Document<Label>[] = [];
  #filter?: PhraseFilterBuilder;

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

  add(label: Label, field: Field, texts: Iterable<string>): void {
    const start = this.#words.length;
    for (const text of texts) {
      this.#eachPiece(text, (count) => {
        if (this.#kind === 'conversation') return this.#addEvery(count);
        this.#addDistinct(count);
        this.#addToFilter(count);
      });
      this.#filter?.addNameEndings(text);
    }
    const length = this.#words.length - start;
    if (length > 0) this.#documents.push({ label, field, length });
  }

  /** The phrase filter of the tool text that was added since the last call, and of its chunk's conversation. */
  takeFilter(conversation: Iterable<string>): Uint8Array {
    const filter = (this.#filter ??= new PhraseFilterBuilder());
    for (const text of conversation) {
      this.#eachPiece(text, (count) => this.#addToFilter(count));
      filter.addSymbols(text);
      filter.addNameEndings(text);
    }
    return filter.take();
  }

  /** Fills `MEANINGS` and `PIECE_EDGES` for each piece, and calls `visit` with the number of its words. */
  #eachPiece(text: string, visit: (count: number) => void): void {
    EDGES.fill(0, 0, OVERLAP);
    PART_EDGES.fill(0, 0, OVERLAP);
    for (let from = 0, to; from < text.length; from = to) {
      const count = split(text.slice(from, (to = pieceEnd(text, from))));
      this.#vocabulary.lookUp(count, MEANINGS, PIECE_EDGES);
      visit(count);
    }
  }

  #addEvery(count: number): void {
    // A compound has fewer than two words for each of its letters.
    const words = this.#words.reserve(UNITS.length * 2);
    const compounds = this.#vocabulary.compounds.items;
    let end = this.#words.length;
    for (let at = 0; at < count; at++) {
      const meaning = MEANINGS[at]!;
      if (meaning > 0) words[end++] = meaning;
      else for (let next = 1 - meaning; compounds[next] !== 0; next++) words[end++] = compounds[next]!;
    }
    this.#words.length = end;
  }

  #addDistinct(count: number): void {
    const words = this.#words.reserve(UNITS.length * 2);
    const compounds = this.#vocabulary.compounds.items;
    const seenIn = this.#vocabulary.lastDocuments.items;
    const document = this.#documents.length + 1;
    let end = this.#words.length;
    for (let at = 0; at < count; at++) {
      const meaning = MEANINGS[at]!;
      if (meaning > 0) {
        // Written always, and kept only if the document did not have it. A branch here would often be mispredicted.
        words[end] = meaning;
        end += (seenIn[meaning]! - document) >>> 31;
        seenIn[meaning] = document;
        continue;
      }
      for (let next = 1 - meaning, word; (word = compounds[next]!) !== 0; next++) {
        if (seenIn[word] !== document) words[end++] = word;
        seenIn[word] = document;
      }
    }
    this.#words.length = end;
  }

  #addToFilter(count: number): void {
    const filter = (this.#filter ??= new PhraseFilterBuilder());
    const compounds = this.#vocabulary.compounds.items;
    let end = OVERLAP;
    for (let at = 0; at < count; at++) {
      const meaning = MEANINGS[at]!;
      if (meaning > 0) PART_EDGES[end++] = PIECE_EDGES[at]!;
      else
        for (let next = compounds[-meaning]!; compounds[next] !== 0; next++)
          PART_EDGES[end++] = compounds[next]!;
    }
    filter.addWords(PART_EDGES, 0, end);
    // A query may have `github` for `GitHub`, so each compound is also added whole, with two words on each side.
    const last = OVERLAP + count;
    filter.addWords(EDGES, 0, Math.min(last, OVERLAP + 2));
    for (let at = 0; at < count; at++)
      if (MEANINGS[at]! < 0) filter.addWords(EDGES, OVERLAP + at - 2, Math.min(last, OVERLAP + at + 3));
    EDGES.copyWithin(0, count, last);
    PART_EDGES.copyWithin(0, end - OVERLAP, end);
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
    this.#words.length = 0;
    return segment;
  }
}
