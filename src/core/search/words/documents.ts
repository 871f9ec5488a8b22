import type { Field } from '../text/passages.ts';
import { DOCUMENT_SIZE, FIELDS, type SegmentTable } from './segment-table.ts';

/** The numbers of a segment's documents: from `first`, and below `end`. */
export interface Span {
  readonly id: number;
  readonly first: number;
  readonly end: number;
}

/** The documents of all segments, numbered in one run: those of conversation first. */
export class Documents {
  readonly count: number;
  /** The number of the first document of work. */
  readonly saidCount: number;
  readonly spans = new Map<number, Span>();
  /** Of conversation. */
  readonly saidSpans: Span[] = [];
  /** By document. 0 for one that was removed, and for all of work until `loadWork`. */
  readonly sources: Int32Array;
  /** As stored: see `DOCUMENT_SIZE`. For loops over all documents, where a call for each is too slow. */
  readonly numbers: Int32Array;
  /** One more than the highest source. */
  readonly sourceLimit: number;
  /** Each source's documents as a chain, latest first: the first by source, and the next by document. Both plus 1. */
  readonly #first: Int32Array;
  readonly #next: Int32Array;
  readonly #live: Uint8Array;
  #linked = 0;

  constructor(table: SegmentTable) {
    const segments = table.all().sort((a, b) => Number(a.kind === 'work') - Number(b.kind === 'work'));
    this.numbers = new Int32Array(segments.reduce((sum, { documents }) => sum + documents.length, 0));
    let first = 0;
    for (const { id, kind, documents } of segments) {
      const span = { id, first, end: first + documents.length / DOCUMENT_SIZE };
      this.spans.set(id, span);
      if (kind === 'conversation') this.saidSpans.push(span);
      this.numbers.set(documents, first * DOCUMENT_SIZE);
      first = span.end;
    }
    this.count = first;
    this.saidCount = this.saidSpans.at(-1)?.end ?? 0;
    this.sourceLimit = table.highestSource() + 1;
    this.sources = new Int32Array(this.count);
    this.#first = new Int32Array(this.sourceLimit);
    this.#next = new Int32Array(this.count);
    this.#live = table.liveChunks();
    this.#link(this.saidCount);
  }

  loadWork(): void {
    this.#link(this.count);
  }

  #link(end: number): void {
    const { numbers, sources } = this;
    const [live, first, next, size] = [this.#live, this.#first, this.#next, DOCUMENT_SIZE];
    for (let document = this.#linked; document < end; document++) {
      if (live[numbers[document * size]!] !== 1) continue;
      const source = (sources[document] = numbers[document * size + 1]!);
      next[document] = first[source]!;
      first[source] = document + 1;
    }
    this.#linked = end;
  }

  chunkOf(document: number): number {
    return this.numbers[document * DOCUMENT_SIZE] ?? 0;
  }

  fieldOf(document: number): Field {
    return FIELDS[this.numbers[document * DOCUMENT_SIZE + 2] ?? 0] ?? 'tool';
  }

  lengthOf(document: number): number {
    return this.numbers[document * DOCUMENT_SIZE + 3] ?? 0;
  }

  /** Those of a source's documents that are not 0 in `marks`, latest first. */
  of(source: number, marks: ArrayLike<number>): number[] {
    const documents = [];
    for (let at = this.#first[source] ?? 0; at > 0; at = this.#next[at - 1] ?? 0)
      if (marks[at - 1]) documents.push(at - 1);
    return documents;
  }
}
