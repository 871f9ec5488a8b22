// Chooses sessions to delete in bulk, and deletes.
import { RethreadError } from '../../base/errors.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { markRemoved, scrubTraces } from '../../ingest/removal/purge.ts';
import { removalsOf } from '../../ingest/removal/removable.ts';
import { finishInterrupted } from '../../ingest/upkeep.ts';
import { parseExactQuery, type Query } from '../../search/query/parse.ts';
import { type History, storageOf } from '../history.ts';
import type { DeletionPlan } from './deletion-plan.ts';

/** A favorite is kept whole: neither its subagents go, nor a session that would take it along. */
function sparingFavorites({ catalog }: History, refs: readonly string[]): string[] {
  const kept = new Set(catalog.rows.flatMap((row) => (row.favorite ? catalog.familyOf(row) : [])));
  const spared = catalog.rows.filter((row) => catalog.familyOf(row).some((member) => kept.has(member)));
  const sparedRefs = new Set(spared.map(({ ref }) => ref));
  return refs.filter((ref) => !sparedRefs.has(ref));
}

/** Everything listed under Recent: no favorite, and nothing archived. */
export const recentRefs = (history: History, within?: string): string[] =>
  sparingFavorites(
    history,
    history.list({ within }).map(({ ref }) => ref),
  );

/** Refuses a query that would select everything, as one does whose shell variable was not set. */
function parseSelection(text: string): Query {
  const query = parseExactQuery(text);
  const { terms, excluded, filters, after, before, here } = query;
  const empty = /(?:^|\s)-?(\w+):["“]["”]?(?:\s|$)/.exec(text)?.[1];
  if (empty) throw new RethreadError('usage', `${empty}: has no value.`);
  if (terms.length + excluded.length + filters.length > 0 || here || after > -Infinity || before < Infinity)
    return query;
  throw new RethreadError('usage', 'The query is empty.');
}

/**
 * The sessions that a query selects for deletion. It first completes the index, since `-word` would otherwise select
 * sessions that have the word. Dates go by last activity, and favorites go only with the filter `is:favorite`.
 */
export async function matchingRefs(
  history: History,
  text: string,
  cwd: string,
  within?: string,
): Promise<string[]> {
  const { after, before, excluded, filters } = parseSelection(text);
  await history.refresher.refresh();
  const { catalog } = history;
  const storage = storageOf(history);
  const where = (row: SessionRow) => {
    const lastActivity = catalog
      .familyOf(row)
      .reduce((latest, { updatedAt }) => Math.max(latest, updatedAt), 0);
    if (lastActivity < after || lastActivity >= before) return false;
    // Tool text that could not be indexed may have the word that would spare the session.
    return excluded.length === 0 || storage.index.chunks.unprojected(row.source).length === 0;
  };
  const { sessions } = history.search(text, { exact: true, cwd, within, where, limit: catalog.rows.length });
  const refs = sessions.map(({ ref }) => ref);
  const withFavorites = filters.some(
    ({ name, value, isNegated }) => name === 'is' && value === 'favorite' && !isNegated,
  );
  return withFavorites ? refs : sparingFavorites(history, refs);
}

/** An index of this size is rewritten in about a tenth of a second. */
const PURGED_AT_ONCE_BYTES = 12 * 1024 * 1024;

/**
 * The sessions leave the history before this first waits. Resolves to true if nothing of them is left, and to false if a
 * background process is purging them, as it does where the index is large. An app that must stay responsive passes `inBackground`.
 */
export async function deleteSessions(
  history: History,
  { families }: Pick<DeletionPlan, 'families'>,
  { inBackground = false } = {},
): Promise<boolean> {
  const storage = storageOf(history);
  if (families.length === 0) return true;
  storage.library.write(() =>
    markRemoved(
      storage,
      families.flatMap((refs) => removalsOf(storage, refs)),
      'deleted',
    ),
  );
  if (inBackground || storage.index.db.size > PURGED_AT_ONCE_BYTES) {
    await history.refresher.refreshInBackground();
    return false;
  }
  await storage.locks.conversation(() => finishInterrupted(storage, true));
  await storage.locks.keeping(() => scrubTraces(storage));
  if (storage.library.removals.has('state', 'removed'))
    throw new RethreadError(
      'unavailable',
      'Deleted, but another program is reading the library, so traces remain. The next refresh removes them.',
    );
  return true;
}
