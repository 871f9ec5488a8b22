// A session is removed in three steps. Each is recorded, so that any process can go on from where another was stopped.
import type { Removal } from '../../library/removals.ts';
import { indexedContentHash } from '../content-hash.ts';
import { sourcesOfRef } from '../settle.ts';
import type { Storage } from '../storage.ts';
import { rescanStores } from '../stores.ts';

/** The first step. From here on a deleted session is neither shown nor read. */
export function markRemoved(
  storage: Storage,
  removals: readonly Omit<Removal, 'state' | 'cause'>[],
  cause: Removal['cause'],
): void {
  const { index, library } = storage;
  library.write(() => {
    for (const removal of removals) {
      library.removals.put({ ...removal, cause, state: 'marked' });
      if (cause !== 'deleted') continue;
      const shown = index.sources.shown(removal.ref);
      const lastActiveAt = shown && index.sources.summary(shown.id)?.updatedAt;
      library.marks.replace(removal.ref, { deleted: true, lastActiveAt });
      const hashes = removal.sources.flatMap(({ name }) => {
        const row = index.sources.named(name);
        return [row && indexedContentHash(storage, row), library.sync.streams.contentHashHeld(name)];
      });
      library.deletions.record(
        removal.ref,
        removal.root,
        hashes.filter((hash) => hash !== undefined),
      );
      library.evictions.forget(removal.ref);
    }
  });
}

/** The second step, under both locks of a refresh: its files and rows. */
export function removeContent(storage: Storage): void {
  const { index, library } = storage;
  const marked = library.removals.inState('marked');
  if (marked.length === 0) return;
  // A refresh that was running when the marker was set may have found another copy.
  const removals = marked.map((one) => ({
    ...one,
    sources: [...one.sources, ...sourcesOfRef(storage, one.ref)],
  }));
  library.purgeFiles(removals);
  index.db.write(() => {
    for (const { name } of removals.flatMap(({ sources }) => sources)) {
      const row = index.sources.named(name);
      if (row) index.removeSource(row.id);
    }
    rescanStores(storage);
  });
  library.removals.advance(marked, ({ cause }) => (cause === 'deleted' ? 'removed' : 'purged'));
}

/** The last step, under the keeping lock: the words that deleted rows leave behind in database files. */
export function scrubTraces(storage: Storage): void {
  const { index, library, locks } = storage;
  const removed = library.removals.inState('removed');
  if (removed.length === 0) return;
  const outcomes = [locks.scrubbing(() => index.scrub()), library.purgeRows(removed.map(({ ref }) => ref))];
  if (outcomes.every(Boolean)) library.removals.advance(removed, () => 'purged');
}

/** Lets sessions be read again at the next refresh. Their content must have been removed first. */
export function readmit(storage: Storage, refs: readonly string[]): void {
  const { index, library } = storage;
  if (refs.length === 0) return;
  index.db.write(() => {
    index.sources.invalidateSkipped();
    rescanStores(storage);
  });
  library.write(() => {
    for (const ref of refs) {
      library.removals.forget(ref);
      library.deletions.forget(ref);
      library.marks.set(ref, { deleted: undefined, lastActiveAt: undefined });
    }
  });
}
