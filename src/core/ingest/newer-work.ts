// A deletion that came from a backup or from another device must not bar work that it had not seen.
import { conversationPassages, type Passage } from '../index/text/passages.ts';
import { firstCheckpoint, skeletonOfChunk, readChunks } from '../reading/chunks.ts';
import type { ChunkSkeleton } from '../session/entries.ts';
import { summarise } from '../session/summary.ts';
import { contentHashOf } from './content-hash.ts';
import type { ReadJob } from './conversation.ts';
import { readmit } from './removal/purge.ts';
import { SourceReader } from './source-reader.ts';
import type { Storage } from './storage.ts';

/** False if it cannot be read, which leaves the deletion standing. */
function hasGoneOn({ library }: Storage, job: ReadJob, ref: string, deletedUpTo: number): boolean {
  const reader = new SourceReader(library, { agent: job.store.agent, name: job.name }, job);
  try {
    const { logs, facts } = reader.live();
    const { reader: fold } = reader.format;
    const skeletons: ChunkSkeleton[] = [];
    let last: Passage | undefined;
    for (const chunk of readChunks(fold, logs, firstCheckpoint(fold, job.source), 'skeleton')) {
      skeletons.push(skeletonOfChunk(chunk, skeletons));
      last = conversationPassages(chunk.entries, 0).at(-1) ?? last;
    }
    const summary = summarise(skeletons, facts);
    const plainRef = `${job.store.agent}:${summary.facts.id ?? job.source.id}`;
    const wasSeen = library.deletions.hasSeen(ref, contentHashOf(plainRef, summary, last));
    if (wasSeen === undefined || summary.facts.promptsOnly) return (summary.updatedAt ?? 0) > deletedUpTo;
    return !wasSeen && summary.messageCount > 0;
  } catch {
    return false;
  } finally {
    reader.close();
  }
}

/** Lifts such a deletion from each source that has gone on since. `deletedUpTo` has their times, by ref. */
export function readmitNewerWork(
  storage: Storage,
  jobs: readonly ReadJob[],
  deletedUpTo: ReadonlyMap<string, number>,
): void {
  const { library } = storage;
  // A newer reader may make another hash of the same records, so a source that is as it was purged is not asked.
  const purged = new Set(
    library.removals
      .withCause('deleted')
      .flatMap(({ sources }) => sources.map(({ name, stamp }) => `${name} ${stamp}`)),
  );
  const refs = jobs.flatMap((job) => {
    if (purged.has(`${job.name} ${job.source.stamp}`)) return [];
    const ref = library.refOf(job.name, `${job.store.agent}:${job.source.id}`);
    const time = deletedUpTo.get(ref);
    return time !== undefined && job.from === 'store' && hasGoneOn(storage, job, ref, time) ? ref : [];
  });
  if (refs.length > 0) readmit(storage, library.deletions.withFamilies(refs));
}
