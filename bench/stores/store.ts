import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Database } from '../../src/core/base/sqlite.ts';
import { insertRows, type RowsByTable } from '../../test/support/stores/database.ts';
import type { MadeSession } from './session.ts';

/** What one session adds to a home. */
export interface Written {
  /** By path from the home. A list is written as JSON Lines, and another object as JSON. */
  readonly files?: Readonly<Record<string, string | Uint8Array | object>>;
  /** In a file that all sessions share. */
  readonly lines?: { readonly file: string; readonly records: readonly object[] };
  readonly database?: { readonly file: string; readonly schema: string; readonly rows: RowsByTable };
}

export type Format = (session: MadeSession) => Written;

const jsonLines = (records: readonly unknown[]) => records.map((one) => `${JSON.stringify(one)}\n`).join('');

function bytesOf(content: string | Uint8Array | object): Buffer {
  if (content instanceof Uint8Array) return Buffer.from(content);
  if (typeof content === 'string') return Buffer.from(content);
  return Buffer.from(Array.isArray(content) ? jsonLines(content) : JSON.stringify(content));
}

function placeIn(home: string, name: string): string {
  const file = path.join(home, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return file;
}

function newRows(rows: RowsByTable, earlier: RowsByTable = {}): RowsByTable {
  const changed = Object.entries(rows).map(([table, own]) => [
    table,
    own.filter((row, at) => !isDeepStrictEqual(row, earlier[table]?.[at])),
  ]);
  return Object.fromEntries(changed) as RowsByTable;
}

/** Writes sessions to a home as their agent would. The caller closes it. */
class StoreWriter {
  readonly #home: string;
  #db?: Database;

  constructor(home: string) {
    this.#home = home;
  }

  #database(name: string, schema: string): Database {
    const file = placeIn(this.#home, name);
    const isNew = !fs.existsSync(file);
    const db = new Database(file);
    db.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; ${isNew ? schema : ''}`);
    return db;
  }

  /** With an `earlier` state of the session, only what has changed since. */
  write({ files = {}, lines, database }: Written, earlier: Written = {}): void {
    for (const [name, content] of Object.entries(files)) {
      const [bytes, before] = [bytesOf(content), bytesOf(earlier.files?.[name] ?? '')];
      if (!bytes.subarray(0, before.length).equals(before))
        fs.writeFileSync(placeIn(this.#home, name), bytes);
      else if (bytes.length > before.length)
        fs.appendFileSync(placeIn(this.#home, name), bytes.subarray(before.length));
    }
    if (lines)
      fs.appendFileSync(
        placeIn(this.#home, lines.file),
        jsonLines(lines.records.slice(earlier.lines?.records.length)),
      );
    if (!database) return;
    const db = (this.#db ??= this.#database(database.file, database.schema));
    db.write(() => insertRows(db, newRows(database.rows, earlier.database?.rows), 'REPLACE'));
  }

  close(): void {
    this.#db?.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    this.#db?.close();
  }
}

export function writeStore(home: string, format: Format, sessions: Iterable<MadeSession>): void {
  const writer = new StoreWriter(home);
  for (const session of sessions) writer.write(format(session));
  writer.close();
}

/** Gives a function that adds a prompt to a session that the home has. */
export function appenderTo(home: string, format: Format, first: MadeSession): (ask: string) => void {
  let session = first;
  return (ask) => {
    const [writer, earlier] = [new StoreWriter(home), format(session)];
    session = { ...session, turns: [...session.turns, { ask }] };
    writer.write(format(session), earlier);
    writer.close();
  };
}
