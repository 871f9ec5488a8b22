import type { Field } from '../text/passages.ts';
import { DOCUMENT_SIZE, FIELDS, type SegmentTable } from './segment-table.ts';

/** The documents of all segments, numbered in one run: those of conversation first. */
export class Documents {
  readonly count: number;
  readonly conversationCount: number;
  /** By segment, the number of its first document. */
  readonly firsts = new Map<number, number>();
  /** One more than the highest source. */
  readonly sourceLimit: number;
  /** By document. 0 for one whose chunk was removed. */
  readonly sources: Int32Array;
  /** By document, its place in `FIELDS`. */
  readonly fields: Uint8Array;
  /** By source, how many words its conversation has. */
  readonly lengths: Int32Array;
  /** As stored: see `DOCUMENT_SIZE`. */
  readonly #numbers: Int32Array;
  /** Linked lists of each source's documents: its last one, its last of conversation, and for each the one before. -1 ends them. */
  readonly #last: Int32Array;
  readonly #lastConversation: Int32Array;
  readonly #previous: Int32Array;

  constructor(table: SegmentTable) {
    const segments = table.all().sort((a, b) => Number(a.kind === 'tools') - Number(b.kind === 'tools'));
    this.#numbers = new Int32Array(segments.reduce((sum, { documents }) => sum + documents.length, 0));
    this.count = this.conversationCount = 0;
    for (const { id, kind, documents } of segments) {
      this.firsts.set(id, this.count);
      this.#numbers.set(documents, this.count * DOCUMENT_SIZE);
      this.count += documents.length / DOCUMENT_SIZE;
      if (kind === 'conversation') this.conversationCount = this.count;
    }
    this.sourceLimit = table.highestSource() + 1;
    this.sources = new Int32Array(this.count);
    this.fields = new Uint8Array(this.count);
    this.lengths = new Int32Array(this.sourceLimit);
    this.#last = new Int32Array(this.sourceLimit).fill(-1);
    this.#lastConversation = this.#last.slice();
    this.#previous = new Int32Array(this.count);
    this.#link(table.liveChunks());
  }

  #link(live: Uint8Array): void {
    const { count, conversationCount, sources, fields, lengths } = this;
    const [numbers, last, previous] = [this.#numbers, this.#last, this.#previous];
    for (let document = 0, at = 0; document < count; document++, at += DOCUMENT_SIZE) {
      if (live[numbers[at]!] !== 1) continue;
      const source = (sources[document] = numbers[at + 1]!);
      fields[document] = numbers[at + 2]!;
      previous[document] = last[source]!;
      last[source] = document;
      if (document >= conversationCount) continue;
      lengths[source]! += numbers[at + 3]!;
      this.#lastConversation[source] = document;
    }
  }

  chunkOf(document: number): number {
    return this.#numbers[document * DOCUMENT_SIZE]!;
  }

  fieldOf(document: number): Field {
    return FIELDS[this.fields[document]!]!;
  }

  /** -1 if the source has none. */
  lastConversation(source: number): number {
    return this.#lastConversation[source]!;
  }

  /** The one before it in its source, or -1. */
  before(document: number): number {
    return this.#previous[document]!;
  }

  /** Those of conversation first. */
  of(source: number): number[] {
    const documents = [];
    for (let at = this.#last[source]!; at >= 0; at = this.before(at)) documents.push(at);
    return documents.reverse();
  }
}
