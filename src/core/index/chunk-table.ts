import { compress, decompress, pack, unpack } from '../base/bytes.ts';
import type { Database } from '../base/sqlite.ts';
import type { Chunk } from '../reading/chunks.ts';
import { FIRST_LOGGED_POSITION } from '../session/earlier.ts';
import type { ChunkSkeleton, Entry } from '../session/entries.ts';
import { encodeStubs } from '../session/stubs.ts';
import { checksumOf } from './checksums.ts';
import type { Projection } from './projections/projection.ts';
import { bitsOf, PROJECTIONS } from './projections/projections.ts';
import { toolWords } from './projections/words.ts';
import type { Field, Passage } from './text/passages.ts';

export interface IndexedChunk extends Chunk {
  readonly id: number;
  readonly source: number;
}

/** Which bytes a chunk was made of. */
export type ChunkRange = Pick<IndexedChunk, 'id' | 'logIndex' | 'start' | 'end' | 'checksum'>;

export interface EarlierChunk {
  readonly id: number;
  readonly position: number;
  readonly count: number;
  readonly stubs: Uint8Array;
}

/** Prepared outside the write lock. */
export interface ChunkRows {
  readonly chunk: Chunk;
  readonly stubs: Uint8Array;
  /** The rest of the skeleton, as JSON. */
  readonly details: string;
  readonly passages?: Uint8Array;
}

type Place = [position: number, messageId: string | null, field: Field, length: number];

/** On a shorter text, setting up the compressor or decompressor takes longer than all other work. */
const COMPRESSED_FROM = 16_384;
/** No output of `compress` starts with this byte. */
const OPENING_BRACKET = 0x5b;

/** A line of JSON with the places, then the texts. Leaving those out of the JSON spares escaping and parsing them. */
function packPassages(passages: readonly Passage[]): Uint8Array {
  const places = passages.map(([position, id, field, text]): Place => [position, id, field, text.length]);
  // The line ends keep half a character at the end of one text from pairing up with the start of the next.
  const text = [JSON.stringify(places), ...passages.map((passage) => passage[3])].join('\n');
  return text.length < COMPRESSED_FROM ? Buffer.from(text) : compress(text);
}

export const passageText = (stored: Uint8Array): string =>
  (stored[0] === OPENING_BRACKET ? Buffer.from(stored) : decompress(stored)).toString();

function restorePassages({ text }: { text: Uint8Array }): Passage[] {
  const all = passageText(text);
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
  { stubs, ...details }: ChunkSkeleton,
  passages: readonly Passage[],
): ChunkRows => ({
  chunk,
  stubs,
  details: JSON.stringify(details),
  passages: passages.length > 0 ? packPassages(passages) : undefined,
});

const CHUNK = `json_object('id', id, 'source', source, 'logIndex', log_index, 'start', start, 'end', end, 'record', record,
  'position', position, 'checksum', checksum, 'state', state || '')`;

/** The chunks of all sources, with their skeletons and conversation text. */
export class ChunkTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** In reading order. */
  of(source: number): IndexedChunk[] {
    return this.#db.json(
      `SELECT json_group_array(${CHUNK} ORDER BY id) FROM chunks WHERE source = ? AND log_index >= 0`,
      source,
    );
  }

  /** As `of`, without the readers' states, which are most of a row. */
  ranges(source: number): ChunkRange[] {
    const sql = `SELECT json_group_array(json_array(id, log_index, start, end, checksum) ORDER BY id) FROM chunks
      WHERE source = ? AND log_index >= 0`;
    return this.#db
      .json<[number, number, number, number, number][]>(sql, source)
      .map(([id, logIndex, start, end, checksum]) => ({ id, logIndex, start, end, checksum }));
  }

  /** Those that some projection lacks, each with the projections that do. */
  unprojected(source: number): [IndexedChunk, Projection[]][] {
    const sql = `SELECT json_group_array(json_array(${CHUNK}, projected) ORDER BY id) FROM chunks WHERE source = ? AND ~projected & ?`;
    return this.#db
      .json<[IndexedChunk, number][]>(sql, source, bitsOf(PROJECTIONS))
      .map(([chunk, bits]) => [chunk, PROJECTIONS.filter((one) => !(bits & bitsOf([one])))]);
  }

  get(id: number): IndexedChunk | undefined {
    return this.#db.json<IndexedChunk | null>(`SELECT ${CHUNK} FROM chunks WHERE id = ?`, id) ?? undefined;
  }

  stubs(source: number): Uint8Array[] {
    const sql = 'SELECT stubs FROM chunks JOIN skeletons ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db.all<{ stubs: Uint8Array }>(sql, source).map(({ stubs }) => stubs);
  }

  skeletons(source: number): ChunkSkeleton[] {
    const sql = 'SELECT stubs, details FROM chunks JOIN skeletons ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db
      .all<Pick<ChunkRows, 'stubs' | 'details'>>(sql, source)
      .map(({ stubs, details }) =>
        this.#db.decode(() => Object.assign(JSON.parse(details) as ChunkSkeleton, { stubs })),
      );
  }

  conversation(source: number): Passage[] {
    const sql =
      'SELECT text FROM chunks JOIN passages ON chunk = id WHERE source = ? AND log_index >= 0 ORDER BY id';
    return this.#db
      .all<{ text: Uint8Array }>(sql, source)
      .flatMap((stored) => this.#db.decode(() => restorePassages(stored)));
  }

  lastPassage(source: number): Passage | undefined {
    const sql =
      'SELECT json_group_array(id ORDER BY id DESC) FROM chunks WHERE source = ? AND log_index >= 0';
    for (const chunk of this.#db.json<number[]>(sql, source)) {
      const last = this.passages(chunk).at(-1);
      if (last) return last;
    }
    return undefined;
  }

  passages(chunk: number): Passage[] {
    return this.#db
      .all<{ text: Uint8Array }>('SELECT text FROM passages WHERE chunk = ?', chunk)
      .flatMap((stored) => this.#db.decode(() => restorePassages(stored)));
  }

  /** Returns the chunk's id, which is never used again. */
  add(source: number, { chunk, stubs, details, passages }: ChunkRows): number {
    const { logIndex, start, end, record, position, checksum, state } = chunk;
    const sql =
      'INSERT INTO chunks (source, log_index, start, end, record, position, checksum, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
    const id = this.#db.run(sql, source, logIndex, start, end, record, position, checksum, state);
    this.#db.run('INSERT INTO skeletons VALUES (?, ?, ?, ?)', id, stubs, details, checksumOf(stubs, details));
    if (passages) this.#db.run('INSERT INTO passages VALUES (?, ?, ?)', id, passages, checksumOf(passages));
    return id;
  }

  /** The chunk's phrase filter: see `words/phrase-filter.ts`. Undefined until its tool text is indexed. */
  pairs(chunk: number): Uint8Array | undefined {
    return this.#db.value<Uint8Array>('SELECT bits FROM pairs WHERE chunk = ?', chunk);
  }

  /** Has the tool text indexed again of those chunks whose output lies in side files. */
  forgetSpilledOutput(source: number): void {
    const spills = `SELECT 1 FROM skeletons WHERE chunk = id AND instr(details, '"outputFiles":["')`;
    this.#db.run(
      `UPDATE chunks SET projected = projected & ~? WHERE source = ? AND EXISTS (${spills})`,
      bitsOf([toolWords]),
      source,
    );
  }

  /** Changes when any session has got a new revision. */
  revisionCount(): number {
    return this.#db.value<number>('SELECT count(*) FROM compared') ?? 0;
  }

  /** Adds a chunk of entries that only an earlier revision has, and returns its id. */
  addEarlier(
    source: number,
    position: number,
    entries: readonly Entry[],
    passages: readonly Passage[],
  ): number {
    const sql = `INSERT INTO chunks (source, log_index, start, end, record, position, checksum, state) VALUES (?, -1, 0, 0, 0, ?, 0, '')`;
    const id = this.#db.run(sql, source, position);
    const [stubs, packed, text] = [encodeStubs(entries), pack(entries), packPassages(passages)];
    this.#db.run(
      'INSERT INTO earlier VALUES (?, ?, ?, ?, ?)',
      id,
      entries.length,
      stubs,
      packed,
      checksumOf(stubs, packed),
    );
    if (passages.length > 0)
      this.#db.run('INSERT INTO passages VALUES (?, ?, ?)', id, text, checksumOf(text));
    return id;
  }

  #outsideLogs(source: number): EarlierChunk[] {
    const sql =
      'SELECT id, position, count, stubs FROM chunks JOIN earlier ON chunk = id WHERE source = ? ORDER BY id';
    return this.#db.all(sql, source);
  }

  earlier(source: number): EarlierChunk[] {
    return this.#outsideLogs(source).filter(({ position }) => position < FIRST_LOGGED_POSITION);
  }

  /** The messages that were indexed from the session's chat log, in the order of their positions. */
  logged(source: number): Entry[] {
    return this.#outsideLogs(source)
      .filter(({ position }) => position >= FIRST_LOGGED_POSITION)
      .flatMap((chunk) => this.earlierEntries(chunk) ?? []);
  }

  /** Undefined for a chunk of a log. */
  earlierEntries({ id }: { id: number }): Entry[] | undefined {
    const packed = this.#db.value<Uint8Array>('SELECT entries FROM earlier WHERE chunk = ?', id);
    return packed && this.#db.decode(() => unpack<Entry[]>(packed));
  }

  /** By key, the revisions that have been compared with a session, and whether each had text of its own. */
  compared(source: number): Map<string, number> {
    return this.#db.map('revision, has_added', 'compared WHERE source = ?', source);
  }

  markCompared(source: number, revision: string, hasAdded: boolean): void {
    this.#db.run('INSERT OR REPLACE INTO compared VALUES (?, ?, ?)', source, revision, Number(hasAdded));
  }

  /** Removes all but the first `keep` chunks of a source's logs. */
  truncate(source: number, keep: number): void {
    this.#remove(
      'SELECT id FROM chunks WHERE source = ? AND log_index >= 0 ORDER BY id LIMIT -1 OFFSET ?',
      source,
      keep,
    );
  }

  removeAll(source: number): void {
    this.#remove('SELECT id FROM chunks WHERE source = ?', source);
    this.#db.run('DELETE FROM compared WHERE source = ?', source);
  }

  #remove(selection: string, ...values: number[]): void {
    for (const { id } of this.#db.all<{ id: number }>(selection, ...values)) {
      for (const projection of PROJECTIONS) projection.drop?.(this.#db, id);
      for (const table of ['passages', 'skeletons', 'earlier'])
        this.#db.run(`DELETE FROM ${table} WHERE chunk = ?`, id);
      this.#db.run('DELETE FROM chunks WHERE id = ?', id);
    }
  }
}
