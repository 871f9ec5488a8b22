import { hasLastCopy } from '../../ingest/removal/removable.ts';
import { evictableAt, findSurplus } from '../../ingest/removal/retention.ts';
import { type History, storageOf } from '../history.ts';
import { type DeletionPlan, planDeletion } from './deletion-plan.ts';

/** What the settings rule out, but only a person may remove: the last copies of surplus sessions, and excluded ones. */
export function planPruning(history: History): DeletionPlan {
  const { catalog } = history;
  const storage = storageOf(history);
  const hidden = new Set(catalog.hidden.map(({ ref }) => ref));
  const excluded = catalog.hidden.filter(
    ({ relation, parent }) => relation !== 'subagent' || !hidden.has(parent ?? ''),
  );
  const surplus = findSurplus(storage, catalog)
    .filter((family) => family.some((member) => hasLastCopy(storage, member)))
    .map(([row]) => row);
  return planDeletion(
    history,
    [...surplus, ...excluded].map(({ ref }) => ref),
  );
}

/** How many listed sessions a limit would evict. */
export const countEvictable = (history: History, maxSessions: number): number =>
  evictableAt(storageOf(history), history.catalog, maxSessions).length;
