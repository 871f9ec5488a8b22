// The first stage of a refresh: makes what was said listed and searchable.
import type { Source } from '../agents/agent.ts';
import type { Store } from '../agents/stores.ts';
import { countUnchanged, LARGE_FILE } from '../base/bytes.ts';
import { isMissing, messageOf } from '../base/errors.ts';
import { chunkRows, type ChunkRange } from '../index/chunk-table.ts';
import { PROJECTIONS } from '../index/projections/projections.ts';
import type { IndexedLog, Origin } from '../index/source-table.ts';
import { conversationPassages } from '../index/text/passages.ts';
import type { Snapshot } from '../library/originals/originals.ts';
import { type Checkpoint, firstCheckpoint, skeletonOfChunk, readChunks } from '../reading/chunks.ts';
import { logName } from '../reading/open-logs.ts';
import { CHUNK_SIZE, RECORD_LIMIT } from '../reading/records.ts';
import { type ChunkSkeleton, mergeFacts, overrideFacts } from '../session/entries.ts';
import { type Summary, summarise } from '../session/summary.ts';
import { excludedFolderOf, waitMarker } from './exclusion.ts';
import { settleAlone } from './settle.ts';
import { type OpenSource, SourceReader } from './source-reader.ts';
import { IndexWriter, type Stage, type StageRunner } from './stage.ts';
import type { Storage } from './storage.ts';
import { placeOf, type Problem } from './stores.ts';
import { Tombstones } from './tombstones.ts';

export interface ReadJob {
  readonly name: string;
  readonly store: Store;
  readonly source: Source;
  readonly from: 'store' | 'originals';
  readonly isGone: boolean;
  /** When the refresh began. */
  readonly seenAt?: number;
  /** Tool text is indexed too, which spares the second stage from parsing it all again. */
  readonly withToolText?: boolean;
  /** It was put off once: see `waitMarker`. */
  readonly hasWaited?: boolean;
  /** Every byte is compared with what was read before, even of a large log that seems only to have grown. */
  readonly comparesWhole?: boolean;
}

const withoutVersion = (log: IndexedLog): IndexedLog => ({ ...log, version: undefined });

/** How many leading chunks still hold. The last of them is read again, since it may have been cut short. */
function reusableChunks(
  chunks: readonly ChunkRange[],
  before: readonly IndexedLog[],
  { logs }: OpenSource,
): number {
  let count = 0;
  for (const [logIndex, { info, bytes }] of logs.entries()) {
    const old = before[logIndex];
    if (old && logName(old) !== logName(info)) break;
    const own = chunks.filter((chunk) => chunk.logIndex === logIndex);
    // A read that was killed leaves chunks beyond the version on record.
    const version = own.at(-1)?.end === old?.version?.[1] ? old?.version : undefined;
    const unchanged = countUnchanged(bytes, own, version);
    count += unchanged;
    if (unchanged < own.length || (own.at(-1)?.end ?? 0) !== bytes.size) break;
  }
  return Math.max(0, count - 1);
}

const SMALL_CHUNK = 8192;
/** A session that is one record is read whole after any append. Its tool text must not hold up a command. */
const LARGE_CHUNK = 8 * CHUNK_SIZE;

/** Appends leave small chunks. Each is read again, and so joined with what follows it, once that is as large. */
function withoutSmallTail(chunks: readonly ChunkRange[], reusable: number, { logs }: OpenSource): number {
  let keep = reusable;
  for (let last; (last = chunks[keep - 1]) && last.logIndex === chunks[keep]?.logIndex; keep--) {
    const following = (logs[last.logIndex]?.bytes.size ?? 0) - last.end;
    if (last.end - last.start >= Math.min(Math.max(following, SMALL_CHUNK), CHUNK_SIZE / 2)) break;
  }
  return keep;
}

/** Starts the stamp of a source that is still in its store, but counts as gone because it has lost its conversation. */
export const EMPTIED = 'emptied ';

const URGENT = PROJECTIONS.filter(({ isUrgent }) => isUrgent);

const TOO_LONG = `A record of over ${RECORD_LIMIT / 2 ** 20} MB is kept, but cannot be shown or searched.`;

class ConversationRunner implements StageRunner<ReadJob> {
  readonly #storage: Storage;
  readonly #onBytes: (bytes: number) => void;
  readonly #writer: IndexWriter;
  readonly #tombstones: Tombstones;
  readonly #excluded: [ref: string, folder: string][] = [];
  readonly #tooLong = new Set<ReadJob>();

  constructor(storage: Storage, onBytes: (bytes: number) => void) {
    this.#storage = storage;
    this.#onBytes = onBytes;
    this.#writer = new IndexWriter(storage);
    this.#tombstones = new Tombstones(storage);
  }

  run(job: ReadJob): Problem | undefined {
    const reader = new SourceReader(this.#storage.library, { agent: job.store.agent, name: job.name }, job);
    try {
      const { latest } = reader.originals;
      const opened = latest && job.from === 'originals' ? reader.kept(latest) : reader.live();
      const readable = this.#read(job, reader, opened, () => reader.lastReadable());
      if (readable) {
        this.flush();
        const stamp = job.from === 'store' ? EMPTIED + job.source.stamp : job.source.stamp;
        const isGone = job.isGone || job.from === 'store';
        this.#read({ ...job, source: { ...readable.source, stamp }, isGone }, reader, reader.kept(readable));
      }
      reader.handOn();
      return this.#tooLong.delete(job) ? { where: placeOf(job), message: TOO_LONG } : undefined;
    } catch (error) {
      this.#writer.rethrowOwn(error);
      const problem = { where: placeOf(job), message: messageOf(error) };
      // A file that went away just now may come back as it was, so its store must not count as read.
      return isMissing(error) ? { ...problem, isPassing: true } : problem;
    } finally {
      reader.close();
    }
  }

  /**
   * A crash or a full disk leaves a file without its conversation. If `fallback` then gives a kept revision that has
   * one, that is returned for the caller to read instead.
   */
  #read(
    job: ReadJob,
    { format }: SourceReader,
    opened: OpenSource,
    fallback?: () => Snapshot | undefined,
  ): Snapshot | undefined {
    const { sources, chunks } = this.#storage.index;
    const { name, store, source } = job;
    const known = sources.named(name);
    const knownChunks = known && !known.outdated ? chunks.ranges(known.id) : [];
    const before = (known && sources.origin(known.id)?.logs) ?? [];
    const reusable = reusableChunks(
      knownChunks,
      job.comparesWhole ? before.map(withoutVersion) : before,
      opened,
    );
    const keep = withoutSmallTail(knownChunks, reusable, opened);
    const resumed = keep > 0 ? knownChunks[keep] : undefined;
    const from: Checkpoint = (resumed && chunks.get(resumed.id)) ?? firstCheckpoint(format.reader, source);
    const skeletons: ChunkSkeleton[] = known && keep > 0 ? chunks.skeletons(known.id).slice(0, keep) : [];

    let id = 0;
    this.#writer.later(() => (id = sources.register(name, store, source.key, job.seenAt ?? 0)));
    let facts = overrideFacts(
      skeletons.map((skeleton) => skeleton.facts).reduce(mergeFacts, {}),
      opened.facts,
    );
    const ref = () => `${store.agent}:${facts.id ?? source.id}`;
    // What was kept before its folder was excluded is indexed, though hidden, or it could never be deleted.
    const excludedFor = () =>
      job.from === 'store' ? excludedFolderOf(this.#storage, ref(), facts) : undefined;
    const isSkipped = () =>
      this.#tombstones.cover(job, facts) || Boolean(excludedFor() ?? waitMarker(this.#storage, job, facts));
    let newBytes = 0;
    const dropStale = () =>
      this.#writer.later(() => (known?.outdated ? chunks.removeAll(id) : chunks.truncate(id, keep)));
    for (const { chunk, ...decoded } of isSkipped()
      ? []
      : readChunks(
          format.reader,
          opened.logs,
          from,
          job.withToolText ? 'whole' : 'skeleton',
          knownChunks.length > 0,
        )) {
      facts = overrideFacts(mergeFacts(facts, decoded.facts), opened.facts);
      if (isSkipped()) break;
      if (chunk.end - chunk.start > RECORD_LIMIT) this.#tooLong.add(job);
      const skeleton = skeletonOfChunk(decoded, skeletons);
      const passages = conversationPassages(decoded.entries, chunk.position);
      const rows = chunkRows(chunk, skeleton, passages);
      const owner = { chunk: 0, source: 0 };
      // Output that was spilled into side files is left to the second stage, which reads those.
      const isWhole =
        job.withToolText && skeleton.outputFiles.length === 0 && chunk.end - chunk.start <= LARGE_CHUNK;
      this.#writer.projections.add(owner, decoded.entries, chunk.position, isWhole ? PROJECTIONS : URGENT);
      if (skeletons.length === keep) dropStale();
      skeletons.push(skeleton);
      this.#writer.later(() => Object.assign(owner, { source: id, chunk: chunks.add(id, rows) }));
      newBytes += chunk.end - chunk.start;
      this.#onBytes(chunk.end - chunk.start);
      if (chunk.start > 0 && this.#writer.isDue) this.flush();
    }
    const { id: sessionId = source.id } = facts;
    if (isSkipped()) {
      // What the index has of it from before stays there, hidden, until the user deletes it.
      const folder = excludedFor();
      const marker = folder ? undefined : waitMarker(this.#storage, job, facts);
      if (folder) this.#excluded.push([this.#storage.library.refOf(name, ref()), folder]);
      this.#writer.later(() => sources.skip(id, source.stamp, folder ?? marker ?? null));
      return undefined;
    }

    if (skeletons.length === keep) dropStale();
    const logs = opened.logs.map(({ info, bytes, isGenerated }) => ({
      ...info,
      version: bytes.version,
      isGenerated,
    }));
    const isUnverified =
      keep > 0 && !job.comparesWhole && logs.some(({ version }) => (version?.[1] ?? 0) > LARGE_FILE);
    const origin: Origin = {
      store,
      source,
      logs,
      facts: opened.facts,
      isUnverified: isUnverified || undefined,
    };
    const summary: Summary = summarise(skeletons, opened.facts);
    const readable = summary.messageCount === 0 && fallback?.();
    if (readable) return readable;
    this.#writer.later(() => {
      sources.complete(id, origin, summary, { gone: job.isGone, newBytes });
      if (keep === 0) sources.unsettleForksOf(sessionId);
      settleAlone(this.#storage, id, origin, summary);
    });
    if (this.#writer.isDue) this.flush();
    return undefined;
  }

  flush(): void {
    this.#writer.commit(() => this.#storage.library.excluded.record(this.#excluded.splice(0)));
  }
}

export const conversationStage: Stage<ReadJob> = {
  name: 'conversation',
  start: (storage, onBytes) => new ConversationRunner(storage, onBytes),
};
