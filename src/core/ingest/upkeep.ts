// What a refresh does besides reading. Finding that nothing is due costs a few lookups, and loads no code.
import fs from 'node:fs';
import { tryLock, withLock } from '../base/lock.ts';
import type { Storage } from '../history/storage.ts';
import type { ReadJob } from './conversation.ts';

/** The limit that was applied to the sessions as they are now, and the day on which it was. */
const RETENTION_NOTE = 'retention';

/** A command that only reads waits for no copying, and leaves the work to a later refresh. */
async function whileNotKeeping(storage: Storage, mayWait: boolean, work: () => Promise<void>): Promise<void> {
  if (storage.library.isReadOnly) return;
  if (mayWait) return withLock(storage.lockFile('keeping'), work);
  const release = tryLock(storage.lockFile('keeping'));
  if (release) await work().finally(release);
}

/** Before reading, under the conversation lock: goes on with an import or a deletion that was interrupted. */
export async function finishInterrupted(storage: Storage, mayWait: boolean): Promise<void> {
  const { library } = storage;
  if (!library.removals.has('state', 'marked') && !fs.existsSync(library.incomingFolder)) return;
  await whileNotKeeping(storage, mayWait, async () => {
    (await import('../history/organise/purge.ts')).removeContent(storage);
    await (await import('../transfer/import/commit.ts')).settleImport(storage);
  });
}

/** Before reading these sources, under the conversation lock. */
export async function liftOutdatedDeletions(storage: Storage, jobs: readonly ReadJob[]): Promise<void> {
  const deletions = jobs.length > 0 ? storage.library.marks.importedDeletions() : undefined;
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
  if (hasChanged || limit === 0) index.setNote(RETENTION_NOTE, '');
  if (index.note(RETENTION_NOTE) === state) return false;
  let hasReadmitted = false;
  await whileNotKeeping(storage, mayWait, async () => {
    hasReadmitted = (await import('../history/organise/retention.ts')).applyLimit(storage);
    index.setNote(RETENTION_NOTE, hasReadmitted ? '' : state);
  });
  return hasReadmitted;
}

export const isScrubDue = ({ library }: Storage): boolean => library.removals.has('state', 'removed');

/** Under the keeping lock. */
export async function scrubIfDue(storage: Storage): Promise<void> {
  if (isScrubDue(storage)) (await import('../history/organise/purge.ts')).scrubTraces(storage);
}
