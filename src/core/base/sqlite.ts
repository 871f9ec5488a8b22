import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { RethreadError } from './errors.ts';

export type SqlValue = string | number | bigint | Uint8Array | null;

const BUSY_TIMEOUT_MS = 60_000;

// By message, because the driver gives no result code with the errors of `all`.
const BUSY = /^database (?:table )?is locked/;
const DAMAGED = /^(?:database disk image is malformed|malformed database schema|file is not a database)/;
const UNWRITABLE = /database or disk is full|readonly database|unable to open database|disk I\/O error/;

const says = (error: unknown, pattern: RegExp): error is Error =>
  error instanceof Error && pattern.test(error.message);

/** The database file that an error found to be damaged. It is a plain field, so that it crosses threads. */
export const damagedFile = (error: unknown): string | undefined =>
  error instanceof Error && 'damagedFile' in error ? String(error.damagedFile) : undefined;

const inodeOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.ino;

/** False once another process has put a new file in the place of the one that an error found to be damaged. */
export const isStillDamaged = (error: unknown): boolean =>
  error instanceof Error &&
  'damagedInode' in error &&
  error.damagedInode === inodeOf(damagedFile(error) ?? '');

const FULL_BELOW_BYTES = 1024 * 1024;

export const readOnlyError = (folder: string, cause?: Error): RethreadError =>
  new RethreadError(
    'unavailable',
    `The library in ${folder} is read-only, so it can be read but not changed.`,
    { cause },
  );

/** SQLite names neither the file nor, mostly, the cause. */
function unwritable(file: string, cause: Error): RethreadError {
  const folder = path.dirname(file);
  let problem = `${file}: ${cause.message}`;
  try {
    for (const place of [folder, file]) fs.accessSync(place, fs.constants.W_OK);
    const { bavail, bsize } = fs.statfsSync(folder);
    if (bavail * bsize < FULL_BELOW_BYTES || cause.message.includes('is full'))
      problem = `The disk of ${folder} is full. Make room, and try again`;
  } catch {
    if (fs.existsSync(file))
      problem = `${file} or its folder is read-only. Rethread must be able to write there`;
  }
  return new RethreadError('unavailable', `${problem}.`, { cause });
}

/** A connection with cached statements. Row types are the caller's promise about its own query. */
export class Database {
  readonly file: string;
  readonly #options: { readOnly: boolean; timeout: number };
  readonly #isImmutable: boolean;
  /** The folder to name when a write is refused. */
  #frozenAs?: string;
  #connection: DatabaseSyncInstance;
  #inode?: number;
  #connections = 0;
  readonly #statements = new Map<string, StatementSyncInstance>();

  /** `immutable` reads the file alone, without locks or its WAL, which is the only way where nothing can be written. */
  constructor(file: string, { readOnly = false, immutable = false, timeout = BUSY_TIMEOUT_MS } = {}) {
    this.file = file;
    this.#options = { readOnly: readOnly || immutable, timeout };
    this.#isImmutable = immutable;
    if (immutable) this.#frozenAs = path.dirname(file);
    this.#connection = this.#connect();
  }

  #connect(): DatabaseSyncInstance {
    this.#connections++;
    if (!this.#options.readOnly || this.#isImmutable) this.#inode = inodeOf(this.file);
    const location = this.#isImmutable
      ? new URL('?immutable=1', process.getBuiltinModule('node:url').pathToFileURL(this.file))
      : this.file;
    return this.#guarded(() => new DatabaseSync(location, this.#options));
  }

  /** Refuses writes from now on, as a read-only library in this folder would. Without a folder, allows them again. */
  freezeAs(folder: string | undefined): void {
    this.#frozenAs = folder;
    this.exec(`PRAGMA query_only = ${folder !== undefined}`);
  }

  get isFrozen(): boolean {
    return this.#frozenAs !== undefined;
  }

  /** Whether another file now has this one's name. Never within a transaction, which must end where it began. */
  get isReplaced(): boolean {
    if (!this.#connection.isOpen) return true;
    return !this.#connection.isTransaction && (inodeOf(this.file) ?? this.#inode) !== this.#inode;
  }

  /** Opens the file that has the name now. Settings of the old connection are gone. */
  reconnect(): void {
    this.close();
    this.#statements.clear();
    this.#connection = this.#connect();
  }

  /** A connection that cannot be set up is closed, since nobody will get to own it. */
  setUp(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #asDamage(error: Error): Error {
    return Object.assign(error, { damagedFile: this.file, damagedInode: this.#inode });
  }

  #guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (says(error, DAMAGED)) throw this.#asDamage(error);
      if (this.#frozenAs && says(error, /readonly database/)) throw readOnlyError(this.#frozenAs, error);
      throw says(error, UNWRITABLE) && !this.#options.readOnly ? unwritable(this.file, error) : error;
    }
  }

  /** For decoding what was stored: SQLite does not notice damage inside a value. */
  decode<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof Error && !(error instanceof RethreadError) ? this.#asDamage(error) : error;
    }
  }

  /** Throws if it is damaged. `quick_check` would pass an index that disagrees with its table. */
  verify(): void {
    const verdict = this.value<string>('PRAGMA integrity_check(1)');
    if (verdict !== 'ok') throw this.#asDamage(new Error(`${this.file}: ${verdict}`));
  }

  #prepare(sql: string): StatementSyncInstance {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }

  exec(sql: string): void {
    this.#guarded(() => this.#connection.exec(sql));
  }

  /** Switching modes ignores the busy timeout, so it is tried again while another process does the same. */
  useWal(): void {
    for (const giveUpAt = Date.now() + BUSY_TIMEOUT_MS; ;) {
      try {
        return this.exec('PRAGMA journal_mode = WAL');
      } catch (error) {
        if (!isBusy(error) || Date.now() > giveUpAt) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 10);
      }
    }
  }

  /** Returns the id of the row last inserted. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#guarded(() => this.#prepare(sql).run(...values)).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#guarded(() => this.#prepare(sql).get(...values)) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#guarded(() => this.#prepare(sql).all(...values)) as Row[];
  }

  iterate<Row>(sql: string, ...values: SqlValue[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...values) as Iterable<Row>;
  }

  /**
   * The named columns of a table's rows, read without a statement. Until a statement is collected it keeps
   * the files of a closed connection open, which matters where thousands of databases are read in turn.
   */
  table(name: string, columns: readonly string[], where = 'true'): Record<string, unknown>[] {
    const rows: Record<string, unknown>[] = [];
    this.#connection.function('take_row', { varargs: true }, (...values: unknown[]) =>
      rows.push(Object.fromEntries(columns.map((column, at) => [column, values[at]]))),
    );
    this.exec(`SELECT take_row(${columns.join(', ')}) FROM ${name} WHERE ${where}`);
    return rows;
  }

  /** The first column of the first row. */
  value<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(sql, ...values) ?? {})[0];
  }

  /** Parses a query's one JSON value. For thousands of rows this is several times quicker than `all`. */
  json<Value>(sql: string, ...values: SqlValue[]): Value {
    const text = this.value<string>(sql, ...values) ?? 'null';
    return this.decode(() => JSON.parse(text) as Value);
  }

  /** `pair` is two SQL expressions, for the key and the value, and `from` is the rest of the query. */
  map<Key, Value>(pair: string, from: string, ...values: SqlValue[]): Map<Key, Value> {
    const sql = `SELECT json_group_array(json_array(${pair})) FROM ${from}`;
    return new Map(this.json<[Key, Value][]>(sql, ...values));
  }

  /** IMMEDIATE, because a deferred transaction fails at once when another process writes. */
  write<T>(work: () => T): T {
    return this.#transaction('BEGIN IMMEDIATE', work);
  }

  /** Runs several queries on one snapshot. */
  read<T>(work: () => T): T {
    return this.#transaction('BEGIN', work);
  }

  #transaction<T>(begin: string, work: () => T): T {
    if (this.#connection.isTransaction) return work();
    this.exec(begin);
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.#connection.isTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  /** Changes when its tables are made anew or its file is replaced, after which ids are used again. */
  get epoch(): string {
    return `${this.#connections}.${this.value<number>('PRAGMA schema_version')}`;
  }

  /** Changes when this or any other connection has written. */
  get version(): string {
    return `${this.#connections}.${this.value<number>('PRAGMA data_version')}.${this.value<number>('SELECT total_changes()')}`;
  }

  /** In bytes, with what is still in its WAL. */
  get size(): number {
    return this.value<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size') ?? 0;
  }

  /** Rewrites it without its free pages, and empties its WAL. False if a reader held on to the WAL. */
  compact(): boolean {
    this.exec('VACUUM');
    return this.value<number>('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
  }

  close(): void {
    if (this.#connection.isOpen) this.#connection.close();
  }
}

export const isBusy = (error: unknown): boolean => says(error, BUSY);

/** The main file goes last, so that no new one meets the old log. */
export function removeDatabase(file: string): void {
  for (const suffix of ['-wal', '-shm', '']) fs.rmSync(file + suffix, { force: true });
}

/** Whether a database passes a test, and has no changes in its WAL, which an immutable connection would not see. */
export function isReadyAsImmutable(file: string, test: (db: Database) => boolean): boolean {
  const sizeOf = (name: string) => fs.statSync(name, { throwIfNoEntry: false })?.size ?? 0;
  if (sizeOf(file) === 0 || sizeOf(`${file}-wal`) > 0) return false;
  const db = new Database(file, { immutable: true });
  try {
    return test(db);
  } finally {
    db.close();
  }
}
