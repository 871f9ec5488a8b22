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
  /** As stored: see `DOCUMENT_SIZE`. For loops over all documents, where a call for each is too slow. */
  readonly numbers: Int32Array;
  /** One more than the highest source. */
  readonly sourceLimit: number;
  /** By chunk, 1 unless it was removed. The documents of one that was are to be ignored. */
  readonly live: Uint8Array;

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
    this.live = table.liveChunks();
  }

  /** 0 for a document that was removed. */
  sourceOf(document: number): number {
    return this.live[this.chunkOf(document)] === 1 ? this.numbers[document * DOCUMENT_SIZE + 1]! : 0;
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

  /** By source, its documents of work that are not 0 in `marks`, latest first. */
  workBySource(marks: Int32Array): Map<number, number[]> {
    const bySource = new Map<number, number[]>();
    for (let document = this.count - 1; document >= this.saidCount; document--) {
      if (marks[document] === 0) continue;
      const source = this.sourceOf(document);
      const known = bySource.get(source);
      if (known) known.push(document);
      else bySource.set(source, [document]);
    }
    return bySource;
  }
}
