// How a library that cannot be written, as on a snapshot or a locked disk, is opened for reading.
import fs from 'node:fs';
import path from 'node:path';
import { PRIVATE_FILE } from '../base/private-files.ts';
import { Database } from '../base/sqlite.ts';
import { INDEX_VERSION } from '../index/schema.ts';
import { STATE_NOTE } from '../ingest/stores.ts';
import { MIGRATIONS } from '../library/migrations.ts';

export interface ReadOnlyAccess {
  /** A temporary folder with copies of the databases, if they cannot be read as they are. */
  readonly scratch?: string;
}

const DATABASES = ['library.db', `index-${INDEX_VERSION}.db`] as const;

/** An immutable database is read without its WAL, so one that has changes there is not ready. */
function isReady(file: string, test: (db: Database) => boolean): boolean {
  const sizeOf = (name: string) => fs.statSync(name, { throwIfNoEntry: false })?.size ?? 0;
  if (sizeOf(file) === 0 || sizeOf(`${file}-wal`) > 0) return false;
  const db = new Database(file, { immutable: true });
  try {
    return test(db);
  } finally {
    db.close();
  }
}

/** Copies are needed after an upgrade or a crash. They go when this process ends. */
export function readOnlyAccess(folder: string): ReadOnlyAccess {
  const [library, index] = DATABASES;
  const version = (db: Database) => db.value<number>('PRAGMA user_version') ?? 0;
  const isIndexed = (db: Database) =>
    version(db) === INDEX_VERSION && db.value('SELECT value FROM notes WHERE key = ?', STATE_NOTE) === 'read';
  if (
    isReady(path.join(folder, library), (db) => version(db) >= MIGRATIONS.length) &&
    isReady(path.join(folder, index), isIndexed)
  )
    return {};
  const scratch = fs.mkdtempSync(path.join(process.getBuiltinModule('node:os').tmpdir(), 'rethread-'));
  process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  for (const name of DATABASES.flatMap((database) => [database, `${database}-wal`])) {
    if (!fs.existsSync(path.join(folder, name))) continue;
    fs.copyFileSync(path.join(folder, name), path.join(scratch, name));
    fs.chmodSync(path.join(scratch, name), PRIVATE_FILE);
  }
  return { scratch };
}
