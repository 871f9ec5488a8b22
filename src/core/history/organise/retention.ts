import { isClaimed } from '../../library/open-sessions.ts';
import { worktreeOf } from '../../project/worktree.ts';
import type { SessionRow } from '../../search/query/filters.ts';
import { Catalog } from '../catalog.ts';
import type { Storage } from '../storage.ts';
import { Families } from './family.ts';
import { markRemoved, readmit, removeContent } from './purge.ts';
import { isOnlyHere, removalsOf } from './removable.ts';

interface Surplus {
  /** The session, then its subagents. */
  readonly family: readonly SessionRow[];
  readonly existsElsewhere: boolean;
}

/** What lies beyond `session.maxSessions` in each worktree. Favorites do not count; open sessions count, but stay. */
export function findSurplus(storage: Storage, catalog: Catalog): Surplus[] {
  const { maxSessions } = storage.config.settings.session;
  if (maxSessions === 0) return [];
  const marks = storage.library.marks.all();
  const families = new Families(catalog);
  const worktrees = new Map<string, string>();
  const counts = new Map<string, number>();
  return catalog.rows.flatMap((row) => {
    if (row.relation === 'subagent' || row.favorite || row.cwd === null) return [];
    const worktree = worktrees.get(row.cwd) ?? worktreeOf(row.cwd);
    const count = (counts.get(worktree) ?? 0) + 1;
    worktrees.set(row.cwd, worktree);
    counts.set(worktree, count);
    if (count <= maxSessions) return [];
    const family = families.of(row);
    if (
      family.some(({ ref, favorite }) => favorite || marks.get(ref)?.open || isClaimed(storage.library, ref))
    )
      return [];
    return [{ family, existsElsewhere: !family.some((member) => isOnlyHere(storage, member)) }];
  });
}

/** Under both locks of a refresh. Evicts only what the agents still have. */
export function evictSurplus(storage: Storage): void {
  const { library } = storage;
  removeContent(storage);
  const catalog = new Catalog(storage);
  const listed = new Set(catalog.rows.map(({ ref }) => ref));
  const returned = library.removals.withCause('evicted').filter(({ root }) => listed.has(root));
  readmit(
    storage,
    returned.map(({ ref }) => ref),
  );
  library.db.write(() => {
    for (const { family, existsElsewhere } of findSurplus(storage, catalog)) {
      const refs = family.map(({ ref }) => ref);
      if (existsElsewhere) markRemoved(storage, removalsOf(storage, refs), 'evicted');
    }
  });
  removeContent(storage);
}
