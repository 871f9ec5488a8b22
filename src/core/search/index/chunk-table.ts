import { pack, unpack } from '../../base/bytes.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Chunk, Decoded } from '../../reading/chunks.ts';
import type { ChunkOutline, Entry } from '../../session/entries.ts';
import { conversationPassages, documentOf, type Passage, workPassages } from '../text/passages.ts';

export interface IndexedChunk extends Chunk {
  readonly id: number;
  readonly source: number;
  readonly hasWork: number;
}

/** Prepared outside the write lock. */
export interface ConversationRows {
  readonly chunk: Chunk;
  readonly outline: Buffer;
  readonly text?: { readonly passages: Buffer; readonly prompt: Buffer; readonly reply: Buffer };
}

export interface WorkRows {
  readonly chunk: number;
  readonly documents: readonly [tool: Buffer, reasoning: Buffer];
}

export function conversationRows(
  chunk: Chunk,
  { entries }: Decoded,
  outline: ChunkOutline,
): ConversationRows {
  const passages = conversationPassages(entries, chunk.position);
  if (passages.length === 0) return { chunk, outline: pack(outline) };
  const text = {
    passages: pack(passages),
    prompt: documentOf(passages, 'prompt'),
    reply: documentOf(passages, 'reply'),
  };
  return { chunk, outline: pack(outline), text };
}

export function workRows(chunk: IndexedChunk, entries: readonly Entry[]): WorkRows {
  const passages = workPassages(entries, chunk.position);
  return { chunk: chunk.id, documents: [documentOf(passages, 'tool'), documentOf(passages, 'reasoning')] };
}

const CHUNK = `json_object('id', id, 'source', source, 'segment', segment, 'start', start, 'end', end, 'record', record,
  'position', position, 'checksum', checksum, 'state', state || '', 'hasWork', has_work)`;

/** The chunks of all sources, with their outlines, text and words. */
export class ChunkTable {
  readonly #db: Database;
  readonly #unwritten: { id: number; prompt: Buffer; reply: Buffer }[] = [];

  constructor(db: Database) {
    this.#db = db;
  }

  /** In reading order. */
  of(source: number): IndexedChunk[] {
    return this.#db.json(
      `SELECT json_group_array(${CHUNK}) FROM (SELECT * FROM chunks WHERE source = ? ORDER BY id)`,
      source,
    );
  }

  get(id: number): IndexedChunk | undefined {
    return this.#db.json<IndexedChunk | null>(`SELECT ${CHUNK} FROM chunks WHERE id = ?`, id) ?? undefined;
  }

  /** The source of each chunk, by the chunk's id. */
  owners(): Map<number, number> {
    const [ids, sources] = this.#db.json<[number[], number[]]>(
      'SELECT json_array(json_group_array(id), json_group_array(source)) FROM chunks INDEXED BY chunks_by_source',
    );
    return new Map(ids.map((id, at) => [id, sources[at] ?? 0]));
  }

  #blobs<T>(table: 'outlines' | 'passages', source: number): T[] {
    const sql = `SELECT data FROM chunks JOIN ${table} ON chunk = id WHERE source = ? ORDER BY id`;
    return this.#db.all<{ data: Uint8Array }>(sql, source).map(({ data }) => unpack<T>(data));
  }

  outlines(source: number): ChunkOutline[] {
    return this.#blobs('outlines', source);
  }

  conversation(source: number): Passage[] {
    return this.#blobs<Passage[]>('passages', source).flat();
  }

  passages(chunk: number): Passage[] {
    const data = this.#db.value<Uint8Array>('SELECT data FROM passages WHERE chunk = ?', chunk);
    return data ? unpack(data) : [];
  }

  /** Only within `adding`. */
  add(source: number, { chunk, outline, text }: ConversationRows): void {
    const { segment, start, end, record, position, checksum, state } = chunk;
    const sql =
      'INSERT INTO chunks (source, segment, start, end, record, position, checksum, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
    const id = this.#db.run(sql, source, segment, start, end, record, position, checksum, state);
    this.#db.run('INSERT INTO outlines VALUES (?, ?)', id, outline);
    if (!text) return;
    this.#db.run('INSERT INTO passages VALUES (?, ?)', id, text.passages);
    this.#unwritten.push({ id, ...text });
  }

  /**
   * A transaction in which chunks can be added. Their words go in last and together, because FTS5 writes
   * out a segment at the start of most other statements.
   */
  adding(work: () => void): void {
    this.#db.write(() => {
      this.#unwritten.length = 0;
      work();
      for (const { id, prompt, reply } of this.#unwritten.splice(0)) {
        this.#db.run('INSERT INTO conversation (rowid, prompt, reply) VALUES (?, ?, ?)', id, prompt, reply);
      }
    });
  }

  /** Skips chunks that were replaced in the meantime. Rows go in ascending order, or FTS5 flushes at each step back. */
  addWork(rows: readonly WorkRows[]): void {
    const wanted = rows.filter(({ chunk }) =>
      this.#db.get('UPDATE chunks SET has_work = 1 WHERE id = ? AND NOT has_work RETURNING id', chunk),
    );
    for (const { chunk, documents } of wanted.sort((a, b) => a.chunk - b.chunk)) {
      for (const [kind, words] of documents.entries()) {
        if (words.length > 0)
          this.#db.run('INSERT INTO work (rowid, words) VALUES (?, ?)', chunk * 2 + kind, words);
      }
    }
  }

  /** Removes all but a source's first `keep` chunks. */
  truncate(source: number, keep: number): void {
    const sql = 'SELECT id FROM chunks WHERE source = ? ORDER BY id LIMIT -1 OFFSET ?';
    for (const { id } of this.#db.all<{ id: number }>(sql, source, keep)) {
      this.#db.run('DELETE FROM conversation WHERE rowid = ?', id);
      for (const row of [id * 2, id * 2 + 1]) this.#db.run('DELETE FROM work WHERE rowid = ?', row);
      this.#db.run('DELETE FROM passages WHERE chunk = ?', id);
      this.#db.run('DELETE FROM outlines WHERE chunk = ?', id);
      this.#db.run('DELETE FROM chunks WHERE id = ?', id);
    }
  }
}
