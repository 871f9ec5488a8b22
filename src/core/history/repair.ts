import fs from 'node:fs';
import path from 'node:path';
import { whileReplacing, withLock } from '../base/lock.ts';
import { createPrivateFolder } from '../base/private-files.ts';
import { damagedFile, isStillDamaged } from '../base/sqlite.ts';
import { SearchIndex } from '../index/search-index.ts';
import { damagedFolder, restoreBackup, restoredAsOf } from '../library/backups.ts';
import { Library } from '../library/library.ts';
import { lockFileIn, type Storage } from './storage.ts';

export const INDEX_REPAIRED = 'The index was damaged, and is being built anew.';

const isLibrary = (file: string) => path.basename(file) === 'library.db';

const withSideFiles = (file: string) =>
  ['', '-wal', '-shm'].map((suffix) => file + suffix).filter((name) => fs.existsSync(name));

function setLibraryAside(file: string): string {
  const aside = path.join(damagedFolder(path.dirname(file)), new Date().toISOString().replaceAll(':', '-'));
  createPrivateFolder(aside);
  for (const name of withSideFiles(file)) fs.renameSync(name, path.join(aside, path.basename(name)));
  const takenAt = restoreBackup(file);
  const marks = takenAt ? restoredAsOf(takenAt) : 'There was no backup of titles, favorites, notes and tabs';
  return `The library database was damaged, and is set aside in ${aside}. ${marks}; every kept session is still there.`;
}

function replaceDamaged(file: string): string {
  const folder = path.dirname(file);
  // An index that knows more than the library would take kept sessions for ones that were never copied.
  for (const name of fs.readdirSync(folder).sort())
    if (/^index-\d+\.db/.test(name)) fs.rmSync(path.join(folder, name), { force: true });
  return isLibrary(file) ? setLibraryAside(file) : INDEX_REPAIRED;
}

/**
 * If the error is damage in the index or the library, mends that and says what was done. The index is then empty.
 * `storage` is this process's own, if it has one open.
 */
export async function repairDamage(error: unknown, storage?: Storage): Promise<string | undefined> {
  const file = damagedFile(error) ?? '';
  if (!isLibrary(file) && !/^index-\d+\.db$/.test(path.basename(file))) return undefined;
  const folder = path.dirname(file);
  const repair = () => {
    let notice = isLibrary(file)
      ? 'The library database was damaged, and has been put back from a backup.'
      : INDEX_REPAIRED;
    // Every process that has it open finds the same damage, and only the first must act on it.
    if (isStillDamaged(error)) {
      for (const part of storage ? [storage.index, storage.library] : []) part.close();
      notice = whileReplacing(folder, () => replaceDamaged(file));
      // Other processes go over to a new file once it is there.
      if (isLibrary(file)) new Library(folder).close();
      new SearchIndex(folder).close();
    }
    storage?.followRepair();
    return notice;
  };
  return withLock(lockFileIn(folder, 'conversation'), () => withLock(lockFileIn(folder, 'keeping'), repair));
}
