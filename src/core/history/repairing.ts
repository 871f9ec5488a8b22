import { findPlaces } from '../base/places.ts';
import { INDEX_REPAIRED, repairDamage } from '../ingest/repair.ts';
import { type History, storageOf } from './history.ts';

export { INDEX_REPAIRED };

/** The index and the library may both be damaged. */
const REPAIRS = 2;

interface Repairing {
  /** Is told what was done, in a sentence for the user. */
  readonly onRepair: (notice: string) => void;
  /** What this process has open, unless the work opens and closes its own. */
  readonly history?: History;
}

/** If the error is damage in the index or the library, repairs that. The index is then empty until the next refresh. */
export async function repair(error: unknown, { onRepair, history }: Repairing): Promise<boolean> {
  const notice = await repairDamage(
    error,
    history?.places ?? findPlaces(process.env),
    history && storageOf(history, false),
  );
  if (notice) onRepair(notice);
  return notice !== undefined;
}

/** Runs the work again after a repair, so it must be safe to do again. */
export async function repairing<T>(
  work: (isRepaired: boolean) => T | Promise<T>,
  options: Repairing,
): Promise<T> {
  for (let repairs = 0; ; repairs++) {
    try {
      return await work(repairs > 0);
    } catch (error) {
      if (repairs === REPAIRS || !(await repair(error, options))) throw error;
    }
  }
}
