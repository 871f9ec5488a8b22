// Carries out what other devices' events ask of the history here: deletions, restores, and the names of parted sessions.
import type { SourceRow } from '../../index/source-table.ts';
import { indexedContentHash } from '../../ingest/content-hash.ts';
import { readmit, removeContent } from '../../ingest/removal/purge.ts';
import { removalsOf } from '../../ingest/removal/removable.ts';
import { settleSources, sourcesOfRef } from '../../ingest/settle.ts';
import type { Storage } from '../../ingest/storage.ts';
import type { JournalEvent } from '../../library/journal.ts';
import { deviceOfMirror } from '../../library/mirrors.ts';
import { agentOfRef, idOfRef, withoutSuffix } from '../../session/refs.ts';

/** Whether a copy has, or is about to get, work that the deletion of its session had not seen. */
function hasUnseenWork(storage: Storage, ref: string, copy: SourceRow): boolean {
  const { deletions, sync } = storage.library;
  const { held = 0, description } = sync.streams.named(copy.name) ?? {};
  if (description && description.size > held && !deletions.hasSeen(ref, description.contentHash)) return true;
  const isMirrorOfSeen =
    description && deviceOfMirror(copy.name) && deletions.hasSeen(ref, description.contentHash);
  return !isMirrorOfSeen && !deletions.hasSeen(ref, indexedContentHash(storage, copy));
}

function survives(storage: Storage, ref: string): boolean {
  const { index, library } = storage;
  // It has parted since, and the deletion does not say which of the sessions it meant.
  if (library.aliases.current(ref) !== ref) return true;
  const copies = sourcesOfRef(storage, ref);
  // A list of prompts adds nothing to a copy that has the replies too.
  const whole = copies.filter(({ id }) => !index.sources.summary(id)?.facts.promptsOnly);
  return (whole.length > 0 ? whole : copies).some((copy) => hasUnseenWork(storage, ref, copy));
}

/** Has copies sorted and dated again whose names or links have come after them. */
function resettle(storage: Storage, events: readonly JournalEvent[]): void {
  const { db, sources } = storage.index;
  const links = ['parent', 'relation', 'forkedAt'];
  const refs = events.flatMap(({ kind, key, field }) =>
    kind === 'parted' || (kind === 'session' && links.includes(field)) ? key : [],
  );
  if (refs.length === 0) return;
  db.write(() => {
    for (const ref of new Set(refs)) sources.unsettleCopies(agentOfRef(ref), idOfRef(withoutSuffix(ref)));
  });
  settleSources(storage);
}

/** The index must be up to date. Returns the refs that were deleted, and whether any session is waiting to be read again. */
export async function reconcile(storage: Storage): Promise<{ deleted: string[]; hasRestored: boolean }> {
  const { library, index } = storage;
  const { journal, deletions, removals, sync } = library;
  const reached = () => [journal.position, index.listings.turn()] as const;
  const [position = 0, turn] = sync.value('reconciled') ?? [];
  const isDue = String(reached()) !== String([position, turn]) || sync.streams.deletedMirrors().length > 0;
  if (!isDue) return { deleted: [], hasRestored: false };
  return storage.locks.both(() => {
    removeContent(storage);
    resettle(storage, journal.after(position));
    const surviving = [...deletions.roots().keys()].filter((ref) => survives(storage, ref));
    library.write(() => {
      // Not through the marks, where a former ref stands for the session that it has become.
      for (const ref of surviving.length > 0 ? deletions.withFamilies(surviving) : [])
        journal.record('session', ref, { deleted: null, lastActiveAt: null });
    });
    const roots = deletions.roots();
    const restored = journal
      .after(position)
      .flatMap(({ kind, key, field }) => (kind === 'session' && field === 'deleted' ? key : []))
      .filter((ref) => !roots.has(ref) && library.aliases.current(ref) === ref);
    readmit(storage, restored);
    const deleted = [...roots.keys()].filter((ref) => index.sources.shown(ref));
    library.write(() => {
      for (const removal of removalsOf(storage, deleted)) {
        removals.put({
          ...removal,
          root: roots.get(removal.ref) ?? removal.ref,
          cause: 'deleted',
          state: 'marked',
        });
        library.evictions.forget(removal.ref);
      }
    });
    removeContent(storage);
    // What is left was never read, or stood behind a session that stays.
    for (const { name, description } of sync.streams.deletedMirrors()) {
      const row = index.sources.named(name);
      if (row) index.db.write(() => index.removeSource(row.id));
      library.removeOriginals({ agent: description?.agent ?? '', name });
    }
    settleSources(storage);
    sync.setValue('reconciled', reached());
    return { deleted, hasRestored: restored.length > 0 };
  });
}
