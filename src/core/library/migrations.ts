import path from 'node:path';
import { RethreadError } from '../base/errors.ts';
import { type JsonObject, object, objects, parseJson, string } from '../base/json.ts';
import { whileReplacing } from '../base/lock.ts';
import type { Database } from '../base/sqlite.ts';
import { backUp } from './backups.ts';
import { SYNC_TABLES } from './sync/schema.ts';

type Step = string | ((db: Database, deviceId: () => string) => void);

/** What was said before there was a journal is this device's, and loses to anything said since. */
function startJournal(db: Database, deviceId: () => string): void {
  db.exec(`
    CREATE TABLE journal (
      position INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key TEXT NOT NULL, field TEXT NOT NULL,
      value TEXT NOT NULL, device TEXT NOT NULL, clock INTEGER NOT NULL, UNIQUE (kind, key, field)
    ) STRICT;
    CREATE INDEX journal_by_clock ON journal (clock);
    ALTER TABLE notes ADD COLUMN key TEXT;
    -- Two copies of one library give a note the same key.
    UPDATE notes SET key = id || ' ' || updated_at;
    CREATE UNIQUE INDEX notes_by_key ON notes (key);`);
  if (!db.get('SELECT 1 FROM marks UNION ALL SELECT 1 FROM notes')) return;
  db.run(
    `INSERT INTO journal (kind, key, field, value, device, clock)
     SELECT kind, subject, field.key, fields -> field.fullkey, ?, 0 FROM (
       SELECT 'session' AS kind, ref AS subject, json_remove(marks, '$.open', '$.readded', '$.cwd', '$.resumeArgs', '$.chat') AS fields FROM marks
       UNION ALL
       SELECT 'note', key, json_object('project', project, 'text', text, 'ref', ref, 'messageId', message, 'updatedAt', updated_at) FROM notes
     ), json_each(fields) AS field`,
    deviceId(),
  );
}

/** Takes what may be a session's words out of the workspaces, into a row for each tab. */
function separateTabs(db: Database): void {
  db.exec(
    'CREATE TABLE tabs (id TEXT PRIMARY KEY, worktree TEXT NOT NULL, ref TEXT, content TEXT NOT NULL) STRICT',
  );
  for (const { worktree, text } of db.all<{ worktree: string; text: string }>(
    'SELECT worktree, workspace AS text FROM workspaces',
  )) {
    const workspace = object(parseJson(text));
    const separated = ({ title, draft, state, ...tab }: JsonObject) => {
      const ref = string(tab.ref ?? object(state).provisional) ?? null;
      db.run(
        'REPLACE INTO tabs VALUES (?, ?, ?, ?)',
        String(tab.id),
        worktree,
        ref,
        JSON.stringify({ title, draft, state }),
      );
      return tab;
    };
    const tabs = objects(workspace.tabs).map(separated);
    const closed =
      workspace.closed &&
      objects(workspace.closed).map((one) => ({ ...one, tab: separated(object(one.tab)) }));
    db.run(
      'UPDATE workspaces SET workspace = ? WHERE worktree = ?',
      JSON.stringify({ ...workspace, tabs, closed }),
      worktree,
    );
  }
}

/** Forward only. A released step is never edited: add one. */
export const MIGRATIONS: readonly Step[] = [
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
  startJournal,
  separateTabs,
  `CREATE TABLE project_roots (id INTEGER PRIMARY KEY, record TEXT NOT NULL) STRICT;
   CREATE TABLE project_folders (
     id INTEGER PRIMARY KEY, record TEXT NOT NULL,
     path TEXT AS (record ->> 'path') STORED,
     fingerprint TEXT AS (record ->> 'fingerprint') STORED,
     is_displaced INTEGER AS (record ->> 'movedTo' IS NOT NULL OR NOT record ->> 'isCurrent') STORED
   ) STRICT;
   CREATE INDEX project_folders_by_fingerprint ON project_folders (fingerprint);
   CREATE INDEX project_folders_displaced ON project_folders (id) WHERE is_displaced;
   CREATE TABLE session_folders (ref TEXT PRIMARY KEY, folder INTEGER NOT NULL) STRICT, WITHOUT ROWID;
   CREATE INDEX session_folders_by_folder ON session_folders (folder);`,
  'CREATE TABLE copy_queue (name TEXT PRIMARY KEY, stamp TEXT NOT NULL) STRICT, WITHOUT ROWID',
  `CREATE TABLE ref_aliases (former TEXT PRIMARY KEY, ref TEXT NOT NULL) STRICT;
   CREATE INDEX ref_aliases_by_ref ON ref_aliases (ref);`,
  SYNC_TABLES,
];

const versionOf = (db: Database) => db.value<number>('PRAGMA user_version') ?? 0;

export function isCurrent(db: Database): boolean {
  const version = versionOf(db);
  if (version <= MIGRATIONS.length) return version === MIGRATIONS.length;
  throw new RethreadError(
    'refused',
    `${db.file} was written by a newer Rethread (format ${version}). Upgrade to open it.`,
  );
}

/** Takes every step that is due, in one transaction. */
export function upgrade(db: Database, deviceId: () => string): void {
  db.write(() => {
    if (isCurrent(db)) return;
    for (const step of MIGRATIONS.slice(versionOf(db))) {
      if (typeof step === 'string') db.exec(step);
      else step(db, deviceId);
    }
    db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

/** As `upgrade`, after a backup, and with other processes kept out. */
export function migrate(db: Database, deviceId: () => string): void {
  if (isCurrent(db)) return;
  whileReplacing(path.dirname(db.file), () => {
    if (isCurrent(db)) return;
    if (versionOf(db) > 0) backUp(db, `before-format-${MIGRATIONS.length}`);
    db.useWal();
    upgrade(db, deviceId);
  });
}
