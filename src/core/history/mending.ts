// Runs work again after a repair. The code that repairs is loaded only when there is damage.
import { damagedFile } from '../base/sqlite.ts';
import type { Storage } from './storage.ts';

/** The index and the library may both be damaged. */
const REPAIRS = 2;

interface Mending {
  /** Is told what was done, in a sentence for the user. */
  readonly onRepair: (notice: string) => void;
  /** What this process has open, unless the work opens and closes its own. */
  readonly storage?: Storage;
}

/** The work must be safe to do again. After a repair the index is empty until the next refresh. */
export async function mending<T>(
  work: (isRepaired: boolean) => T | Promise<T>,
  { onRepair, storage }: Mending,
): Promise<T> {
  for (let repairs = 0; ; repairs++) {
    try {
      return await work(repairs > 0);
    } catch (error) {
      if (repairs === REPAIRS || !damagedFile(error)) throw error;
      const notice = await (await import('./repair.ts')).repairDamage(error, storage);
      if (!notice) throw error;
      onRepair(notice);
    }
  }
}
