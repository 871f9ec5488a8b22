import type { Database } from '../../base/sqlite.ts';
import { checksumOf } from '../checksums.ts';
import type { Field } from '../text/passages.ts';
import { mergeSegments } from './merge.ts';
import { scrubSegment } from './scrub.ts';
import { type Block, type Kind, LAST_KEY, type Segment } from './segment.ts';

export interface Owner {
  readonly chunk: number;
  readonly source: number;
}

export const FIELDS: readonly Field[] = ['prompt', 'reply', 'tool', 'reasoning'];

/** A document is stored as four numbers: its chunk, source, field and length. */
export const DOCUMENT_SIZE = 4;

export interface StoredSegment {
  readonly id: number;
  readonly kind: Kind;
  readonly size: number;
  readonly documents: Int32Array;
}

export interface FoundBlock extends Pick<Block, 'words' | 'postings'> {
  readonly segment: number;
}

/** In words. A builder holds about 40 MB at this size. */
export const FULL_SEGMENT = 2_000_000;
export const FULL_SEGMENT_DOCUMENTS = 30_000;
/** This many segments of about one size become one. */
const MERGE_COUNT = 6;
const SMALLEST_CLASS = 8000;

const BLOCK_ID = '((?1 << 32) | ?2)';

/** The full-text index. A removed chunk's documents are only ignored, until their segment is merged or scrubbed. */
export class SegmentTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add<Label>({ kind, documents, blocks }: Segment<Label>, ownerOf: (label: Label) => Owner): void {
    if (documents.length === 0) return;
    const numbers = Int32Array.from(
      documents.flatMap(({ label, field, length }) => [
        ownerOf(label).chunk,
        ownerOf(label).source,
        FIELDS.indexOf(field),
        length,
      ]),
    );
    const size = documents.reduce((sum, { length }) => sum + length, 0);
    const bytes = new Uint8Array(numbers.buffer);
    const id = this.#db.run(
      'INSERT INTO segments (kind, size, documents, checksum) VALUES (?, ?, ?, ?)',
      kind,
      size,
      bytes,
      checksumOf(bytes),
    );
    for (const { key, words, postings } of blocks) {
      this.#db.run(
        `INSERT INTO blocks VALUES (${BLOCK_ID}, ?3, ?4, ?5)`,
        id,
        key,
        words,
        postings,
        checksumOf(words, postings),
      );
    }
  }

  all(): StoredSegment[] {
    const rows = this.#db.all<Omit<StoredSegment, 'documents'> & { documents: Uint8Array }>(
      'SELECT * FROM segments ORDER BY id',
    );
    return rows.map((row) => ({ ...row, documents: new Int32Array(new Uint8Array(row.documents).buffer) }));
  }

  /** Of every segment, the blocks that may hold words with keys in this range, if their words have these bytes. */
  blocks(kind: Kind, firstKey: number, lastKey: number, bytes: Uint8Array): FoundBlock[] {
    const sql = `SELECT s.id AS segment, words, postings FROM segments s CROSS JOIN blocks b
      WHERE kind = ?1 AND b.id BETWEEN (s.id << 32) | ?2 AND (SELECT min(id) FROM blocks WHERE id >= (s.id << 32) | ?3)
      AND instr(words, ?4)`;
    return this.#db.all(sql, kind, firstKey, lastKey, bytes);
  }

  /** By chunk, 1 unless it was removed. */
  liveChunks(): Uint8Array {
    const ids = this.#db.json<number[]>('SELECT json_group_array(id) FROM chunks');
    const live = new Uint8Array((this.#db.value<number>('SELECT max(id) FROM chunks') ?? 0) + 1);
    for (let at = 0; at < ids.length; at++) live[ids[at]!] = 1;
    return live;
  }

  highestSource(): number {
    return this.#db.value<number>('SELECT max(id) FROM sources') ?? 0;
  }

  #load({ id, kind, documents }: StoredSegment): Segment<Owner> {
    const sql = 'SELECT * FROM blocks WHERE id BETWEEN ?1 << 32 AND (?1 << 32) | ?2';
    const blocks = this.#db.all<Block & { checksum: number }>(sql, id, LAST_KEY);
    // The new segment gets new checksums, which would hide the damage for good.
    this.#db.decode(() => {
      const stored = this.#db.value<number>('SELECT checksum FROM segments WHERE id = ?', id);
      const isSound =
        checksumOf(new Uint8Array(documents.buffer)) === stored &&
        blocks.every(({ words, postings, checksum }) => checksumOf(words, postings) === checksum);
      if (!isSound) throw new Error(`${this.#db.file}: a segment does not match its checksum`);
    });
    return {
      kind,
      documents: Array.from({ length: documents.length / DOCUMENT_SIZE }, (_, at) => {
        const [chunk = 0, source = 0, field = 0, length = 0] = documents.subarray(at * DOCUMENT_SIZE);
        return { label: { chunk, source }, field: FIELDS[field] ?? 'tool', length };
      }),
      blocks,
    };
  }

  #replace(segments: readonly StoredSegment[], replacement: Segment<Owner>): void {
    this.#db.write(() => {
      for (const { id } of segments) {
        this.#db.run('DELETE FROM segments WHERE id = ?', id);
        this.#db.run('DELETE FROM blocks WHERE id BETWEEN ?1 << 32 AND (?1 << 32) | ?2', id, LAST_KEY);
      }
      this.add(replacement, (owner) => owner);
    });
  }

  /** Replaces segments of one kind with one that has only their live documents. */
  #merge(segments: readonly StoredSegment[], live: Uint8Array): void {
    const parts = segments.map((segment) => this.#load(segment));
    this.#replace(
      segments,
      mergeSegments(segments[0]?.kind ?? 'tools', parts, ({ chunk }) => live[chunk] === 1),
    );
  }

  /** Merges the small segments that appends leave, into ones of at most `limit` words. One process at a time. */
  compact(limit: number): void {
    const classOf = ({ kind, size }: StoredSegment) =>
      `${kind} ${Math.max(0, Math.ceil(Math.log(size / SMALLEST_CLASS) / Math.log(MERGE_COUNT)))}`;
    const smallCount = () =>
      this.#db.value<number>('SELECT count(*) FROM segments WHERE size <= ?', limit / MERGE_COUNT) ?? 0;
    while (smallCount() >= MERGE_COUNT) {
      const small = this.all().filter(
        ({ size, documents }) => size <= limit / MERGE_COUNT && documents.length < FULL_SEGMENT_DOCUMENTS,
      );
      const alike = small
        .map((one) => small.filter((other) => classOf(other) === classOf(one)))
        .find(({ length }) => length >= MERGE_COUNT);
      if (!alike) return;
      this.#merge(alike.slice(0, MERGE_COUNT), this.liveChunks());
    }
  }

  /** Takes out every word of sources that have been removed. One process at a time. */
  scrub(): void {
    const segments = this.all();
    const live = this.liveChunks();
    const sources = new Set(this.#db.json<number[]>('SELECT json_group_array(id) FROM sources'));
    for (const segment of segments) {
      if (segment.documents.some((source, at) => at % DOCUMENT_SIZE === 1 && !sources.has(source)))
        this.#replace(
          [segment],
          scrubSegment(this.#load(segment), ({ chunk }) => live[chunk] === 1),
        );
    }
  }
}
