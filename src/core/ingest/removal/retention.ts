// `session.maxSessions`. An evicted session is hidden at once, and Rethread's copy of it is dropped 30 days later.
import { Catalog } from '../../index/catalog.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import type { Eviction } from '../../library/evictions.ts';
import { deviceOfMirror } from '../../library/mirrors.ts';
import { worktreeOf } from '../../project/worktree.ts';
import type { Storage } from '../storage.ts';
import { markRemoved, readmit, removeContent } from './purge.ts';
import { hasLastCopy, isOnlyHere, isUnsettled, removalsOf } from './removable.ts';

const GRACE_MS = 30 * 86_400_000;

/** A session, then its subagents. */
type Family = readonly [SessionRow, ...SessionRow[]];

/**
 * What lies beyond a limit in each worktree, evicted or not. Favorites and re-added sessions do not count, nor
 * do other machines', which pruning would delete there too. Open sessions count, but stay.
 */
export function findSurplus(
  storage: Storage,
  catalog: Catalog,
  maxSessions = storage.config.settings.session.maxSessions,
): Family[] {
  if (maxSessions === 0) return [];
  const marks = storage.library.marks.all();
  const mirrors = storage.index.sources.mirrors();
  const worktrees = new Map<string, string>();
  const counts = new Map<string, number>();
  const stays = ({ ref, favorite }: SessionRow) =>
    favorite || marks.get(ref)?.open || storage.library.local.isClaimed(ref);
  const latestFirst = [...catalog.rows, ...catalog.evicted].sort((a, b) => b.updatedAt - a.updatedAt);
  return latestFirst.flatMap((row): Family[] => {
    if (row.relation === 'subagent' || row.favorite || marks.get(row.ref)?.readded || row.cwd === null)
      return [];
    if (catalog.machineOf(deviceOfMirror(mirrors.get(row.source) ?? ''))) return [];
    const worktree = worktrees.get(row.cwd) ?? worktreeOf(row.cwd);
    const count = (counts.get(worktree) ?? 0) + 1;
    worktrees.set(row.cwd, worktree);
    counts.set(worktree, count);
    if (count <= maxSessions) return [];
    const [, ...subagents] = catalog.familyOf(row);
    return stays(row) || subagents.some(stays) ? [] : [[row, ...subagents]];
  });
}

/** The listed sessions that a limit evicts: those beyond it that their agents still have. */
export function evictableAt(storage: Storage, catalog: Catalog, maxSessions: number): Family[] {
  const listed = new Set(catalog.rows);
  return findSurplus(storage, catalog, maxSessions).filter(
    (family) => listed.has(family[0]) && !family.some((member) => isOnlyHere(storage, member)),
  );
}

const isRaised = (limit: number, { maxSessions }: Eviction) => limit === 0 || limit > maxSessions;

/** Has sessions read again whose copies were dropped, if the limit was raised or their source has come back. */
function readmitDropped(storage: Storage, catalog: Catalog, limit: number): boolean {
  const { evictions, removals } = storage.library;
  const known = new Map(evictions.all().map((eviction) => [eviction.ref, eviction]));
  const indexed = new Set([...catalog.rows, ...catalog.evicted].map(({ ref }) => ref));
  const returning = removals.withCause('evicted').filter(({ ref, root }) => {
    // Format 1 of the library recorded no limit, so the present one stands for it.
    const eviction = known.get(ref) ?? { ref, root, evictedAt: 0, activeAt: 0, maxSessions: limit };
    if (!known.has(ref)) evictions.put(eviction);
    return indexed.has(root) || isRaised(limit, known.get(root) ?? eviction);
  });
  readmit(
    storage,
    returning.map(({ ref }) => ref),
  );
  return returning.length > 0;
}

/** Brings back the evicted sessions that the limit now allows, and drops the copies whose 30 days are over. */
function reviewEvictions(storage: Storage, catalog: Catalog, limit: number, now: number): void {
  const { evictions } = storage.library;
  const rows = new Map(catalog.evicted.map((row) => [row.ref, row]));
  const surplus = new Set(findSurplus(storage, catalog).map(([row]) => row));
  for (const eviction of evictions.all().filter(({ ref, root }) => ref === root)) {
    const row = rows.get(eviction.ref);
    // Room that a deletion makes brings nothing back, or clearing a list would fill it again.
    const hasCause = row && (isRaised(limit, eviction) || row.updatedAt > eviction.activeAt);
    if (limit === 0 || (hasCause && !surplus.has(row))) evictions.forget(eviction.ref);
    else if (row) {
      if (eviction.maxSessions !== limit) evictions.put({ ...eviction, maxSessions: limit });
      const family = catalog.familyOf(row);
      const refs = family.map(({ ref }) => ref);
      const isNeeded = (member: SessionRow) => isUnsettled(storage, member) || hasLastCopy(storage, member);
      if (now - eviction.evictedAt > GRACE_MS && !family.some(isNeeded))
        markRemoved(storage, removalsOf(storage, refs), 'evicted');
    }
  }
}

/** Under both locks of a refresh. True if sessions are now waiting to be read again. */
export function applyLimit(storage: Storage): boolean {
  const { library } = storage;
  const { maxSessions } = storage.config.settings.session;
  const now = Date.now();
  removeContent(storage);
  const catalog = new Catalog(storage);
  const hasReadmitted = library.write(() => {
    const readmitted = readmitDropped(storage, catalog, maxSessions);
    reviewEvictions(storage, catalog, maxSessions, now);
    for (const family of evictableAt(storage, catalog, maxSessions))
      for (const { ref, updatedAt: activeAt } of family)
        library.evictions.put({ ref, root: family[0].ref, evictedAt: now, activeAt, maxSessions });
    return readmitted;
  });
  removeContent(storage);
  return hasReadmitted;
}
