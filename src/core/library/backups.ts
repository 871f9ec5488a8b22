// Copies of the library database, in `backups/` beside it. The originals are too large for that, and describe themselves.
import fs from 'node:fs';
import path from 'node:path';
import { createPrivateFile } from '../base/private-files.ts';
import { Database } from '../base/sqlite.ts';

const backupFolder = (database: string) => path.join(path.dirname(database), 'backups');

/** Holds a folder for each library database that was found damaged, named for the time. */
export const damagedFolder = (library: string): string => path.join(library, 'damaged');

const modifiedAt = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Newest first. */
function listBackups(database: string): string[] {
  const folder = backupFolder(database);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.db')) : [];
  return names.map((name) => path.join(folder, name)).sort((a, b) => modifiedAt(b) - modifiedAt(a));
}

/** A damaged database fails here and replaces no backup. VACUUM alone would copy a damaged index as it is. */
export function backUp(db: Database, name: string): void {
  db.verify();
  const file = path.join(backupFolder(db.file), `${name}.db`);
  const draft = path.join(backupFolder(db.file), 'draft');
  fs.rmSync(draft, { force: true });
  createPrivateFile(draft);
  db.run('VACUUM INTO ?', draft);
  const fd = fs.openSync(draft, 'r+');
  fs.fsyncSync(fd);
  fs.closeSync(fd);
  fs.renameSync(draft, file);
}

/** Writes over the older of two, if the library has changed and the newer is at least this old. One process at a time. */
export function backUpIfDue(db: Database, minimumAgeMs: number): void {
  const [newest] = listBackups(db.file);
  const takenAt = newest ? modifiedAt(newest) : 0;
  const log = fs.statSync(`${db.file}-wal`, { throwIfNoEntry: false });
  const hasChanged = Math.max(modifiedAt(db.file), log?.size ? log.mtimeMs : 0) >= takenAt;
  if (hasChanged && Date.now() - takenAt >= minimumAgeMs)
    backUp(db, newest?.endsWith('recent-a.db') ? 'recent-b' : 'recent-a');
}

function isSound(file: string): boolean {
  let db: Database | undefined;
  try {
    db = new Database(file, { readOnly: true });
    db.verify();
    return db.value('PRAGMA user_version') !== 0;
  } catch {
    return false;
  } finally {
    db?.close();
  }
}

/** Puts the newest sound backup in the database's place, and returns when it was taken. */
export function restoreBackup(database: string): Date | undefined {
  const backup = listBackups(database).find(isSound);
  if (!backup) return undefined;
  const draft = `${database}.${process.pid}`;
  fs.copyFileSync(backup, draft);
  // A backup is not in WAL mode, and without that a writer would wait for every reader.
  const db = new Database(draft);
  db.useWal();
  db.close();
  fs.appendFileSync(draft, '', { flush: true });
  for (const suffix of ['-wal', '-shm']) fs.rmSync(database + suffix, { force: true });
  fs.renameSync(draft, database);
  return new Date(modifiedAt(backup));
}

export const restoredAsOf = (takenAt: Date): string =>
  `Titles, favorites, notes and tabs are back as of ${takenAt.toLocaleString()}`;
