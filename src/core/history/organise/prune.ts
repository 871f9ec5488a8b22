import type { History } from '../history.ts';
import { type DeletionPlan, planDeletion } from './deletion-plan.ts';
import { hasLastCopy } from './removable.ts';
import { findSurplus } from './retention.ts';

/** What the settings rule out, but only a person may remove: the last copies of surplus sessions, and excluded ones. */
export function planPruning(history: History): DeletionPlan {
  const { catalog, storage } = history;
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
