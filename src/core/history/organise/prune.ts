import type { History } from '../history.ts';
import { type DeletionPlan, planDeletion } from './delete.ts';
import { findSurplus } from './retention.ts';

/** What the settings rule out, but only a person may remove: the last copies of surplus and excluded sessions. */
export function planPruning(history: History): DeletionPlan {
  const { catalog, storage } = history;
  const hidden = new Set(catalog.hidden.map(({ ref }) => ref));
  const excluded = catalog.hidden.filter(
    ({ relation, parent }) => relation !== 'subagent' || !hidden.has(parent ?? ''),
  );
  const surplus = findSurplus(storage, catalog).flatMap(({ family, existsElsewhere }) =>
    existsElsewhere ? [] : family.slice(0, 1),
  );
  return planDeletion(
    history,
    [...surplus, ...excluded].map(({ ref }) => ref),
  );
}
