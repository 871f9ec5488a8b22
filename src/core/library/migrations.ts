import path from 'node:path';
import { RethreadError } from '../base/errors.ts';
import { whileReplacing } from '../base/lock.ts';
import type { Database } from '../base/sqlite.ts';
import { backUp } from './backups.ts';

/** Forward only. A released step is never edited: add one. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE stores (key TEXT PRIMARY KEY, store TEXT NOT NULL) STRICT;
   CREATE TABLE originals (
     name TEXT PRIMARY KEY, agent TEXT NOT NULL, stamp TEXT NOT NULL, side_stamp TEXT NOT NULL, size INTEGER NOT NULL
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE workspaces (worktree TEXT PRIMARY KEY, workspace TEXT NOT NULL) STRICT;
   CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
   CREATE TABLE refs (name TEXT PRIMARY KEY, ref TEXT NOT NULL) STRICT;
   CREATE TABLE removals (
     ref TEXT PRIMARY KEY, root TEXT NOT NULL, sources TEXT NOT NULL, cause TEXT NOT NULL, state TEXT NOT NULL
   ) STRICT;
   CREATE INDEX removals_by_state ON removals (state);
   CREATE INDEX removals_by_cause ON removals (cause);
   CREATE TABLE notes (
     id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, text TEXT NOT NULL, ref TEXT, message TEXT,
     updated_at TEXT NOT NULL
   ) STRICT;
   CREATE TABLE context_choices (project TEXT, item TEXT, is_on INTEGER NOT NULL, PRIMARY KEY (project, item)) STRICT;
   CREATE TABLE marks (ref TEXT PRIMARY KEY, marks TEXT NOT NULL) STRICT;`,
  `CREATE TABLE evictions (
     ref TEXT PRIMARY KEY, root TEXT NOT NULL, evicted_at INTEGER NOT NULL, active_at INTEGER NOT NULL,
     max_sessions INTEGER NOT NULL
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX evictions_by_root ON evictions (root);
   CREATE TABLE excluded_sessions (ref TEXT PRIMARY KEY, folder TEXT NOT NULL) STRICT, WITHOUT ROWID;`,
];

const versionOf = (db: Database) => db.value<number>('PRAGMA user_version') ?? 0;

function isCurrent(db: Database, steps: readonly string[]): boolean {
  const version = versionOf(db);
  if (version <= steps.length) return version === steps.length;
  throw new RethreadError(
    'refused',
    `${db.file} was written by a newer Rethread (format ${version}). Upgrade to open it.`,
  );
}

/** Takes a backup, and then every step that is due in one transaction. */
export function migrate(db: Database, steps = MIGRATIONS): void {
  if (isCurrent(db, steps)) return;
  whileReplacing(path.dirname(db.file), () => {
    if (isCurrent(db, steps)) return;
    if (versionOf(db) > 0) backUp(db, `before-format-${steps.length}`);
    db.useWal();
    db.write(() => {
      for (const step of steps.slice(versionOf(db))) db.exec(step);
      db.exec(`PRAGMA user_version = ${steps.length}`);
    });
  });
}
