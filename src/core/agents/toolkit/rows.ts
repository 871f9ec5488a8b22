import { isObject, type JsonObject, object, string } from '../../base/json.ts';
import { Database } from '../../base/sqlite.ts';
import type { Log } from '../agent.ts';

const BUSY_TIMEOUT_MS = 5000;

export interface Row {
  readonly table: string;
  /** Unique within the table and the session. */
  readonly id: string | number;
  readonly row: JsonObject;
}

/** Reads another program's database in place, read-only, on one snapshot that includes its WAL. */
export function readDatabase<T>(file: string, work: (db: Database) => T): T {
  const db = new Database(file, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    return db.read(() => work(db));
  } finally {
    db.close();
  }
}

export const hasTable = (db: Database, table: string): boolean =>
  db.get("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?", table) !== undefined;

/** The files that change when a SQLite database does. */
export const databaseFiles = (file: string): string[] => [file, `${file}-wal`];

const storable = (value: unknown) =>
  value instanceof Uint8Array ? { base64: Buffer.from(value).toString('base64') } : value;

/**
 * One session's rows as a log of `Row` records: never the database file, which also holds credentials.
 * Put rows that change often last, because everything after a changed row is read and kept again.
 */
export function rowLog(path: string, rows: () => Iterable<Row>): Log {
  const line = ({ table, id, row }: Row) => {
    const columns = Object.fromEntries(Object.entries(row).map(([name, value]) => [name, storable(value)]));
    return Buffer.from(`${JSON.stringify({ table, id, row: columns })}\n`);
  };
  return { path, shape: 'rows', load: () => Buffer.concat(Array.from(rows(), line)) };
}

/** The table and id of each row in a log of `rowLog`. */
export const rowKeys = (log: Buffer): string[] =>
  log.toString('latin1').match(/^\{"table":.*?,"row":/gm) ?? [];

/** A BLOB column as a reader gets it. */
export const blob = (value: unknown): Buffer | undefined =>
  isObject(value) ? Buffer.from(string(object(value).base64) ?? '', 'base64') : undefined;
