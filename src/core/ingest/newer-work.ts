import { firstCheckpoint, skeletonOfChunk, readChunks } from '../reading/chunks.ts';
import type { ChunkSkeleton } from '../session/entries.ts';
import { summarise } from '../session/summary.ts';
import type { ReadJob } from './conversation.ts';
// A backup can have a session as deleted before any copy of it is here. That deletion must not bar newer work.
import { readmit } from './removal/purge.ts';
import { SourceReader } from './source-reader.ts';
import type { Storage } from './storage.ts';

/** Undefined if it cannot be read, which leaves the deletion standing. */
function lastActivity({ library }: Storage, job: ReadJob): number | undefined {
  const reader = new SourceReader(library, { agent: job.store.agent, name: job.name }, job);
  try {
    const { logs, facts } = reader.live();
    const { reader: fold } = reader.format;
    const skeletons: ChunkSkeleton[] = [];
    for (const chunk of readChunks(fold, logs, firstCheckpoint(fold, job.source), 'skeleton'))
      skeletons.push(skeletonOfChunk(chunk, skeletons));
    return summarise(skeletons, facts).updatedAt;
  } catch {
    return undefined;
  } finally {
    reader.close();
  }
}

/** Lifts a backup's deletion from each source that has gone on since. `deletedUpTo` has their times, by ref. */
export function readmitNewerWork(
  storage: Storage,
  jobs: readonly ReadJob[],
  deletedUpTo: ReadonlyMap<string, number>,
): void {
  const refs = jobs.flatMap((job) => {
    const ref = `${job.store.agent}:${job.source.id}`;
    const time = deletedUpTo.get(ref);
    return time !== undefined && job.from === 'store' && (lastActivity(storage, job) ?? 0) > time ? ref : [];
  });
  readmit(storage, refs);
}
