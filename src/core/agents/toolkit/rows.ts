import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { isObject, type JsonObject, object, string } from '../../base/json.ts';
import { realPath } from '../../base/paths.ts';
import { Database, type SqlValue } from '../../base/sqlite.ts';
import type { Log } from '../agent.ts';
import type { StoreScan } from './store-scan.ts';

const BUSY_TIMEOUT_MS = 5000;
const IDLE_MS = 1000;

export interface Row {
  readonly table: string;
  /** Unique within the table and the session. */
  readonly id: string | number;
  readonly row: JsonObject;
  /** Rows that mean nothing without this one, such as a message's parts. They share its record. */
  readonly children?: readonly Row[];
  /** What the reader needs to know about this row and only other rows can tell. */
  readonly derived?: JsonObject;
}

/**
 * The driver frees a closed connection's files only when its statements are collected. So the sessions
 * of one database share a connection, which is closed when another is needed or a moment has passed.
 */
let shared: { readonly identity: string; readonly db: Database; readonly idle: NodeJS.Timeout } | undefined;

/** Of the database being read, by table, for as long as its schema stands. A missing table has no columns. */
const schema = { version: '', isChecked: false, columns: new Map<string, readonly string[]>() };

function release(): void {
  clearTimeout(shared?.idle);
  shared?.db.exec('PRAGMA shrink_memory');
  shared?.db.close();
  shared = undefined;
}

/**
 * SQLite reads a database in WAL mode only if its side files are there or can be made, or if it is told that
 * nothing changes it. That holds where there is no log and none can be made.
 */
function addressOf(file: string): string {
  try {
    const real = realPath(file);
    if (!fs.existsSync(`${real}-wal`)) fs.accessSync(path.dirname(real), fs.constants.W_OK);
    return file;
  } catch {
    return `${process.getBuiltinModule('node:url').pathToFileURL(file).href}?immutable=1`;
  }
}

/** Reads another program's database in place, read-only, on one snapshot that includes its WAL. */
function readDatabase<T>(file: string, work: (db: Database) => T): T {
  const { ino, mtimeMs } = fs.statSync(file);
  const identity = `${ino}:${mtimeMs}:${file}`;
  if (shared?.identity !== identity) {
    release();
    const db = new Database(addressOf(file), { readOnly: true, timeout: BUSY_TIMEOUT_MS });
    shared = { identity, db, idle: setTimeout(release, IDLE_MS).unref() };
  }
  const { db, idle } = shared;
  idle.refresh();
  schema.isChecked = false;
  return db.read(() => work(db));
}

/** For `discover`: a missing database gives nothing, and so does an unreadable one, which is noted. */
export function scanDatabase<T>(scan: StoreScan, file: string, work: (db: Database) => T[]): T[] {
  try {
    return scan.stat(file)?.isFile() ? readDatabase(scan.resolve(file), work) : [];
  } catch (error) {
    scan.problems.push(`${scan.resolve(file)}: ${messageOf(error)}`);
    return [];
  }
}

/** Checked only when asked, since any statement keeps a closed database's files open for a while. */
function columnsOf(db: Database, table: string): readonly string[] {
  if (!schema.isChecked) {
    const version = `${shared?.identity}:${db.value<number>('PRAGMA schema_version')}`;
    if (schema.version !== version) schema.columns.clear();
    Object.assign(schema, { version, isChecked: true });
  }
  const sql =
    "SELECT c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' AND t.name = ?";
  const columns = schema.columns.get(table) ?? db.all<{ name: string }>(sql, table).map(({ name }) => name);
  schema.columns.set(table, columns);
  return columns;
}

/** Those of the columns that this version of a table has. */
export function knownColumns(db: Database, table: string, wanted: readonly string[]): string[] {
  return wanted.filter((name) => columnsOf(db, table).includes(name));
}

interface Selection {
  readonly table: string;
  /** The column that tells the rows apart. */
  readonly key?: string;
  readonly where: string;
  /** Text columns that may hold a NUL, at which the driver would cut them short. */
  readonly rawText?: readonly string[];
}

/** The driver is slow to make a buffer, so only text that has a NUL is asked for as one. */
function columnSql(name: string, rawText: readonly string[]): string {
  const column = `"${name.replaceAll('"', '""')}"`;
  const bytes = `CAST(${column} AS BLOB)`;
  return rawText.includes(name) ? `iif(instr(${bytes}, x'00'), ${bytes}, ${column}) AS ${column}` : column;
}

/** Whole rows, or none if this version lacks the table. */
export function selectRows(
  db: Database,
  { table, key = 'id', where, rawText = [] }: Selection,
  ...values: SqlValue[]
): Row[] {
  if (!hasTable(db, table)) return [];
  const columns = rawText.length === 0 ? ['*'] : columnsOf(db, table).map((name) => columnSql(name, rawText));
  const sql = `SELECT ${columns.join(', ')} FROM ${table} WHERE ${where}`;
  return db.all<Record<string, unknown>>(sql, ...values).map((row) => {
    for (const name of rawText)
      if (row[name] instanceof Uint8Array) row[name] = Buffer.from(row[name]).toString();
    return { table, id: String(row[key]), row };
  });
}

/** Whole rows with their children, one at a time, so that a long session's text is not held twice. */
export function* selectParents(
  db: Database,
  { table, where }: Selection,
  value: SqlValue,
  childrenOf: (id: string) => Row[],
): Iterable<Row> {
  if (!hasTable(db, table)) return;
  for (const row of db.iterate<JsonObject>(`SELECT * FROM ${table} WHERE ${where}`, value))
    yield { table, id: String(row.id), row, children: childrenOf(String(row.id)) };
}

export const hasTable = (db: Database, table: string): boolean => columnsOf(db, table).length > 0;

/** The files that change when a SQLite database does. Its log lies beside the real file, not beside a link to it. */
export function databaseFiles(scan: StoreScan, file: string): string[] {
  const real = scan.stat(file) ? path.relative(realPath(scan.root), realPath(scan.resolve(file))) : file;
  return [file, `${real}-wal`];
}

const storable = (value: unknown) =>
  value instanceof Uint8Array ? { base64: Buffer.from(value).toString('base64') } : value;

const asRecord = ({ table, id, row, children, derived }: Row): JsonObject => ({
  table,
  id,
  row: Object.values(row).some((value) => value instanceof Uint8Array)
    ? Object.fromEntries(Object.entries(row).map(([name, value]) => [name, storable(value)]))
    : row,
  children: children?.map(asRecord),
  derived,
});

const LINE_END = Buffer.from('\n');

/** Adding the line end to the text would copy it once more. */
const asLines = (rows: Iterable<Row>) =>
  Buffer.concat(Array.from(rows, (row) => [Buffer.from(JSON.stringify(asRecord(row))), LINE_END]).flat());

/**
 * One session's rows as a log of `Row` records: never the database file, which also holds credentials.
 * Put rows that change often last, because everything after a changed row is read and kept again.
 */
export const rowLog = (path: string, rows: () => Iterable<Row>): Log => ({
  path,
  shape: 'rows',
  load: () => asLines(rows()),
});

/** A `rowLog` of rows that are read in one transaction. */
export const databaseLog = (scan: StoreScan, file: string, rows: (db: Database) => Iterable<Row>): Log => ({
  path: file,
  shape: 'rows',
  load: () => readDatabase(scan.resolve(file), (db) => asLines(rows(db))),
});

/** The table and id of each row in a log of `rowLog`, children included. */
export const rowKeys = (log: Buffer): string[] =>
  log.toString('latin1').match(/\{"table":"[^"]*","id":[^\n]{1,500}?,"row":/g) ?? [];

/** A BLOB column as a reader gets it. */
export const blob = (value: unknown): Buffer | undefined =>
  isObject(value) ? Buffer.from(string(object(value).base64) ?? '', 'base64') : undefined;
