// Copies of the library database, in `backups/` beside it. The originals are too large for that, and describe themselves.
import fs from 'node:fs';
import path from 'node:path';
import { createPrivateFile, createPrivateFolder } from '../base/private-files.ts';
import { damagedFile, Database, isBusy, removeDatabase } from '../base/sqlite.ts';
import { entriesOf, layoutOf } from './layout.ts';

const backupFolder = (database: string) => layoutOf(path.dirname(database)).backups;

const modifiedAt = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Newest first. */
function listBackups(database: string): string[] {
  return entriesOf(backupFolder(database))
    .filter((file) => file.endsWith('.db'))
    .sort((a, b) => modifiedAt(b) - modifiedAt(a));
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

/** Edits every backup, and removes those that cannot be edited or were left half made. False if one was in use. */
export function editBackups(database: string, edit: (db: Database) => void): boolean {
  for (const file of entriesOf(backupFolder(database)))
    if (/^draft(?:-journal)?$/.test(path.basename(file))) fs.rmSync(file);
  const outcomes = listBackups(database).map((file) => {
    const { atime, mtime } = fs.statSync(file);
    let db: Database | undefined;
    try {
      edit((db = new Database(file)));
      return db.compact();
    } catch (error) {
      if (isBusy(error)) return false;
      if (!damagedFile(error)) throw error;
      removeDatabase(file);
      return true;
    } finally {
      db?.close();
      // Its time says when it was taken, and so which backup is the newest.
      if (fs.existsSync(file)) fs.utimesSync(file, atime, mtime);
    }
  });
  return outcomes.every(Boolean);
}

/** Moves a damaged database to a folder of its own, and puts a backup in its place. Says so, for the user. */
export function setAside(database: string): string {
  const aside = path.join(
    layoutOf(path.dirname(database)).damaged,
    new Date().toISOString().replaceAll(':', '-'),
  );
  createPrivateFolder(aside);
  for (const file of ['', '-wal', '-shm'].map((suffix) => database + suffix))
    if (fs.existsSync(file)) fs.renameSync(file, path.join(aside, path.basename(file)));
  const takenAt = restoreBackup(database);
  const marks = takenAt ? restoredAsOf(takenAt) : 'There was no backup of titles, favorites, notes and tabs';
  return `The library database was damaged, and is set aside in ${aside}. ${marks}; every kept session is still there.`;
}
