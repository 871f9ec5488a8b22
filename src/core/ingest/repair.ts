// What is done about a damaged index or library.
import path from 'node:path';
import { whileReplacing } from '../base/lock.ts';
import type { Places } from '../base/places.ts';
import { damagedFile, isStillDamaged } from '../base/sqlite.ts';
import { indexVersionOf, removeIndexes, SearchIndex } from '../index/search-index.ts';
import { setAside } from '../library/backups.ts';
import { ENTRIES } from '../library/layout.ts';
import { Library } from '../library/library.ts';
import { Locks } from './locks.ts';
import type { Storage } from './storage.ts';

export const INDEX_REPAIRED = 'The index was damaged, and is being built anew.';

/**
 * If the error is damage in the index or the library, repairs that and says what was done. The index is then empty.
 * `storage` is this process's own, if it has one open.
 */
export async function repairDamage(
  error: unknown,
  places: Places,
  storage?: Storage,
): Promise<string | undefined> {
  const file = damagedFile(error) ?? '';
  const [folder, isLibrary] = [path.dirname(file), path.basename(file) === ENTRIES.database];
  if (!isLibrary && Number.isNaN(indexVersionOf(file))) return undefined;
  const replace = () => {
    // An index that knows more than the library would take kept sessions for ones that were never copied.
    removeIndexes(folder, () => true);
    return isLibrary ? setAside(file) : INDEX_REPAIRED;
  };
  return new Locks(() => folder).both(() => {
    let notice = isLibrary
      ? 'The library database was damaged, and has been put back from a backup.'
      : INDEX_REPAIRED;
    // Every process that has it open finds the same damage, and only the first must act on it.
    if (isStillDamaged(error)) {
      for (const part of storage ? [storage.index, storage.library] : []) part.close();
      notice = whileReplacing(folder, replace);
      // Other processes go over to a new file once it is there.
      if (isLibrary) new Library(folder, places).close();
      new SearchIndex(folder).close();
    }
    storage?.followRepair();
    return notice;
  });
}
