import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { StoreFormat } from '../../../src/core/agents/agent.ts';
import { StoreScan } from '../../../src/core/agents/toolkit/store-scan.ts';
import { Database } from '../../../src/core/base/sqlite.ts';

export type RowsByTable = Record<string, object[]>;

const isJson = (value: unknown) =>
  typeof value === 'object' && value !== null && !(value instanceof Uint8Array);

/** Inserts rows, given by table. Objects and arrays become JSON. */
export function insertRows(db: Database, tables: RowsByTable, verb = 'INSERT') {
  for (const [table, rows] of Object.entries<object[]>(tables))
    for (const row of rows) {
      const values = Object.values(row).map((value) =>
        isJson(value) ? JSON.stringify(value) : (value ?? null),
      );
      // Bound as bytes, because the driver ends a string at its first NUL.
      const slots = values.map((value) => (typeof value === 'string' ? 'CAST(? AS TEXT)' : '?'));
      const bound = values.map((value) =>
        typeof value === 'string' && value !== '' ? Buffer.from(value) : value,
      );
      db.run(`${verb} INTO ${table} (${Object.keys(row).join()}) VALUES (${slots.join()})`, ...bound);
    }
}

/** The bytes of a SQLite file in WAL mode that holds the rows of all the sets. */
export function databaseBytes(schema: string, ...rowSets: RowsByTable[]) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-'));
  try {
    const db = new Database(path.join(folder, 'db'));
    db.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; ${schema}`);
    db.write(() => rowSets.forEach((tables) => insertRows(db, tables)));
    db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    db.close();
    return fs.readFileSync(path.join(folder, 'db'));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

const scanOf = (format: StoreFormat, home: string) => new StoreScan(format.root({}, home));

/** The ids of the sessions whose stamps differ after a change. */
export function changedBy(format: StoreFormat, home: string, change: () => void) {
  const stamps = () =>
    new Map([...format.discover(scanOf(format, home))].map(({ id, stamp }) => [id, stamp]));
  const before = stamps();
  change();
  return [...stamps()].flatMap(([id, stamp]) => (before.get(id) === stamp ? [] : [id]));
}

/** All that would be kept of a format's rows. */
export function keptRows(format: StoreFormat, home: string) {
  const scan = scanOf(format, home);
  const logs = [...format.discover(scan)].flatMap((source) => format.open(scan, source).logs);
  return Buffer.concat(logs.flatMap((log) => log.load?.() ?? [])).toString();
}
