import { compress, decompress } from '../base/bytes.ts';
import type { Database } from '../base/sqlite.ts';
import type { Chunk } from '../reading/chunks.ts';
import type { ChunkOutline } from '../session/entries.ts';
import { checksumOf } from './checksums.ts';
import type { Field, Passage } from './text/passages.ts';

export interface IndexedChunk extends Chunk {
  readonly id: number;
  readonly source: number;
}

/** Prepared outside the write lock. */
export interface ChunkRows {
  readonly chunk: Chunk;
  readonly stubs: Uint8Array;
  /** The rest of the outline, as JSON. */
  readonly notes: string;
  readonly passages?: Uint8Array;
}

type Place = [position: number, messageId: string | null, field: Field, length: number];

/** A line of JSON with the places, then the texts. Leaving those out of the JSON spares escaping and parsing them. */
function packPassages(passages: readonly Passage[]): Uint8Array {
  const places = passages.map(([position, id, field, text]): Place => [position, id, field, text.length]);
  // The line ends keep half a character at the end of one text from pairing up with the start of the next.
  return compress([JSON.stringify(places), ...passages.map((passage) => passage[3])].join('\n'));
}

function restorePassages({ text }: { text: Uint8Array }): Passage[] {
  const all = decompress(text).toString();
  let end = all.indexOf('\n');
  return (JSON.parse(all.slice(0, end)) as Place[]).map(([position, id, field, length]) => [
    position,
    id,
    field,
    all.slice(end + 1, (end += length + 1)),
  ]);
}

export const chunkRows = (
  chunk: Chunk,
  { stubs, ...notes }: ChunkOutline,
  passages: readonly Passage[],
): ChunkRows => ({
  chunk,
  stubs,
  notes: JSON.stringify(notes),
  passages: passages.length > 0 ? packPassages(passages) : undefined,
});

const CHUNK = `json_object('id', id, 'source', source, 'segment', segment, 'start', start, 'end', end, 'record', record,
  'position', position, 'checksum', checksum, 'state', state || '')`;

/** The chunks of all sources, with their outlines and conversation text. */
export class ChunkTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** In reading order. */
  of(source: number): IndexedChunk[] {
    return this.#db.json(
      `SELECT json_group_array(${CHUNK} ORDER BY id) FROM chunks WHERE source = ?`,
      source,
    );
  }

  /** Those whose tool text is yet to be indexed. */
  withoutWork(source: number): IndexedChunk[] {
    const sql = `SELECT json_group_array(${CHUNK} ORDER BY id) FROM chunks WHERE source = ? AND NOT has_work`;
    return this.#db.json(sql, source);
  }

  get(id: number): IndexedChunk | undefined {
    return this.#db.json<IndexedChunk | null>(`SELECT ${CHUNK} FROM chunks WHERE id = ?`, id) ?? undefined;
  }

  stubs(source: number): Uint8Array[] {
    const sql = 'SELECT stubs FROM chunks JOIN outlines ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db.all<{ stubs: Uint8Array }>(sql, source).map(({ stubs }) => stubs);
  }

  outlines(source: number): ChunkOutline[] {
    const sql = 'SELECT stubs, notes FROM chunks JOIN outlines ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db
      .all<Pick<ChunkRows, 'stubs' | 'notes'>>(sql, source)
      .map(({ stubs, notes }) =>
        this.#db.decode(() => Object.assign(JSON.parse(notes) as ChunkOutline, { stubs })),
      );
  }

  conversation(source: number): Passage[] {
    const sql = 'SELECT text FROM chunks JOIN passages ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db
      .all<{ text: Uint8Array }>(sql, source)
      .flatMap((stored) => this.#db.decode(() => restorePassages(stored)));
  }

  passages(chunk: number): Passage[] {
    return this.#db
      .all<{ text: Uint8Array }>('SELECT text FROM passages WHERE chunk = ?', chunk)
      .flatMap((stored) => this.#db.decode(() => restorePassages(stored)));
  }

  /** Returns the chunk's id, which is never used again. */
  add(source: number, { chunk, stubs, notes, passages }: ChunkRows): number {
    const { segment, start, end, record, position, checksum, state } = chunk;
    const sql =
      'INSERT INTO chunks (source, segment, start, end, record, position, checksum, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
    const id = this.#db.run(sql, source, segment, start, end, record, position, checksum, state);
    this.#db.run('INSERT INTO outlines VALUES (?, ?, ?, ?)', id, stubs, notes, checksumOf(stubs, notes));
    if (passages) this.#db.run('INSERT INTO passages VALUES (?, ?, ?)', id, passages, checksumOf(passages));
    return id;
  }

  /** See `words/pair-filter.ts`. */
  pairs(chunk: number): Uint8Array | undefined {
    return this.#db.value<Uint8Array>('SELECT bits FROM pairs WHERE chunk = ?', chunk);
  }

  markWorkIndexed(chunk: number, pairs: Uint8Array): void {
    this.#db.run(
      'INSERT OR REPLACE INTO pairs SELECT id, ?, ? FROM chunks WHERE id = ?',
      pairs,
      checksumOf(pairs),
      chunk,
    );
    this.#db.run('UPDATE chunks SET has_work = 1 WHERE id = ?', chunk);
  }

  /** Removes all but a source's first `keep` chunks. */
  truncate(source: number, keep: number): void {
    const sql = 'SELECT id FROM chunks WHERE source = ? ORDER BY id LIMIT -1 OFFSET ?';
    for (const { id } of this.#db.all<{ id: number }>(sql, source, keep)) {
      for (const table of ['passages', 'outlines', 'pairs'])
        this.#db.run(`DELETE FROM ${table} WHERE chunk = ?`, id);
      this.#db.run('DELETE FROM chunks WHERE id = ?', id);
    }
  }
}
