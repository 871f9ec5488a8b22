// What a refresh does besides reading. Finding that nothing is due costs a few lookups, and loads no code.
import fs from 'node:fs';
import type { ReadJob } from './conversation.ts';
import type { Storage } from './storage.ts';

/** The limit that was applied to the sessions as they are now, and the day on which it was. */
const RETENTION_KEY = 'retention';

/** Before reading, under the conversation lock: goes on with an import or a deletion that was interrupted. */
export async function finishInterrupted(storage: Storage, mayWait: boolean): Promise<void> {
  const { library } = storage;
  if (!library.removals.has('state', 'marked') && !fs.existsSync(library.incomingFolder)) return;
  await storage.locks.keepingIf(mayWait, async () => {
    (await import('./removal/purge.ts')).removeContent(storage);
    await (await import('./incoming.ts')).settleImport(storage);
  });
}

/** Before reading these sources, under the conversation lock. */
export async function liftOutdatedDeletions(storage: Storage, jobs: readonly ReadJob[]): Promise<void> {
  const { library } = storage;
  const deletions = jobs.length > 0 ? library.marks.importedDeletions(() => library.device.id) : undefined;
  if (deletions?.size) (await import('./newer-work.ts')).readmitNewerWork(storage, jobs, deletions);
}

/** After reading, under the conversation lock. True if evicted sessions are now waiting to be read again. */
export async function applyRetention(
  storage: Storage,
  hasChanged: boolean,
  mayWait: boolean,
): Promise<boolean> {
  const { index, library, config } = storage;
  const limit = config.settings.session.maxSessions;
  if (limit === 0 && library.evictions.isEmpty && !library.removals.has('cause', 'evicted')) return false;
  const state = `${limit} ${new Date().toISOString().slice(0, 10)}`;
  // Without a limit there is always something to undo here.
  if (hasChanged || limit === 0) index.setMeta(RETENTION_KEY, '');
  if (index.meta(RETENTION_KEY) === state) return false;
  let hasReadmitted = false;
  await storage.locks.keepingIf(mayWait, async () => {
    hasReadmitted = (await import('./removal/retention.ts')).applyLimit(storage);
    index.setMeta(RETENTION_KEY, hasReadmitted ? '' : state);
  });
  return hasReadmitted;
}

export const isScrubDue = ({ library }: Storage): boolean => library.removals.has('state', 'removed');

/** Under the keeping lock. */
export async function scrubIfDue(storage: Storage): Promise<void> {
  if (isScrubDue(storage)) (await import('./removal/purge.ts')).scrubTraces(storage);
}
