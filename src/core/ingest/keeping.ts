// The second stage of a refresh: copies the originals, and fills in the projections that the first stage left.
import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Bytes, fileBytes } from '../base/bytes.ts';
import { isMissing, messageOf } from '../base/errors.ts';
import type { Origin, SourceRow } from '../index/source-table.ts';
import type { WantedCopy } from '../library/copy-queue.ts';
import type { KeptRecord } from '../library/library.ts';
import { keepSource } from '../library/originals/keep.ts';
import type { OpenLog } from '../reading/chunks.ts';
import { excludedFolderOf } from './exclusion.ts';
import { SourceReader } from './source-reader.ts';
import { IndexWriter, type Stage, type StageRunner } from './stage.ts';
import type { Storage } from './storage.ts';
import { placeOf, type Problem } from './stores.ts';

const RESERVED_BYTES = 256 * 1024 * 1024;

/** Why this much is not copied now. The agents need the disk too. Originals take about a third of their source. */
export function lackOfRoom(folder: string, sourceBytes: number): string | undefined {
  const { bavail, bsize } = fs.statfsSync(folder);
  if (bavail * bsize >= RESERVED_BYTES + sourceBytes / 2) return undefined;
  const free = Math.round((bavail * bsize) / 1e6);
  return `copying is paused, because the disk of ${folder} has only ${free} MB free. It goes on when there is room.`;
}

/** With `autoSave` off, only favorites and their subagents are copied. */
export function isToBeKept(storage: Storage, row: SourceRow): boolean {
  const ref = storage.library.refOf(row.name, `${row.agent}:${row.sessionId}`);
  const { favorite, deleted } = storage.library.marks.get(ref);
  const summary = storage.index.sources.summary(row.id);
  const isWanted =
    storage.config.settings.session.autoSave ||
    favorite === true ||
    (summary?.facts.relation === 'subagent' &&
      storage.library.marks.get(`${row.agent}:${summary.facts.parent}`).favorite === true);
  const isBare = !summary?.messageCount && !summary?.damaged && !storage.library.kept(row.name);
  return isWanted && !deleted && !row.gone && !isBare && !excludedFolderOf(storage, ref, summary?.facts);
}

/** The agent's side files, and spilled output even where it lies with another session. */
export const withOutputFiles = (
  declared: readonly string[],
  outputFiles?: readonly string[],
): readonly string[] =>
  outputFiles || declared.length > 1 ? [...new Set(declared.concat(outputFiles ?? []))] : declared;

export const sideFilesOf = (
  { index }: Storage,
  row: SourceRow,
  declared: readonly string[],
): readonly string[] => withOutputFiles(declared, index.sources.summary(row.id)?.outputFiles);

/** One that cannot be opened is left out, and `onFailure` is told why. */
export function* openSideFiles(
  { scan }: SourceReader,
  files: readonly string[],
  onFailure?: (message: string) => void,
): Iterable<OpenLog> {
  for (const file of files) {
    let bytes: Bytes | undefined;
    try {
      bytes = scan.stat(file)?.isFile() ? fileBytes(scan.resolve(file)) : undefined;
    } catch (error) {
      if (!isMissing(error)) onFailure?.(messageOf(error));
    }
    if (bytes) yield { info: { path: file }, bytes };
  }
}

interface Copy {
  /** `away`: gone or unplugged, and the next scan tells which. */
  readonly outcome?: 'away' | 'failed';
  readonly problem?: string;
  /** That the originals are at now. */
  readonly revision?: number;
}

const AWAY: Copy = { outcome: 'away' };

class KeepingRunner implements StageRunner<SourceRow> {
  readonly #storage: Storage;
  readonly #onBytes: (bytes: number) => void;
  readonly #writer: IndexWriter;
  readonly #kept: KeptRecord[] = [];
  readonly #copied: WantedCopy[] = [];
  readonly #done: SourceRow[] = [];
  /** The last batch's originals, on their way to the disk. */
  #flushing: Promise<void> = Promise.resolve();

  constructor(storage: Storage, onBytes: (bytes: number) => void) {
    this.#storage = storage;
    this.#onBytes = onBytes;
    this.#writer = new IndexWriter(storage);
  }

  async run(row: SourceRow): Promise<Problem | undefined> {
    const { index, library } = this.#storage;
    const origin = index.sources.origin(row.id);
    if (!origin) return undefined;
    const reader = new SourceReader(library, row, origin);
    try {
      reader.takeOver();
      const wanted = library.copyQueue.get(row.name);
      const copy = this.#tryToCopy(row, origin, reader, wanted);
      this.#noteRevision(row, copy.revision ?? reader.originals.latest?.revision ?? 1);
      const projected = await this.#project(row, origin, reader);
      // New bytes wait for their source to come back. Anything else is left to the next whole refresh.
      const waits = copy.outcome === 'failed' || (copy.outcome === 'away' && wanted?.stamp !== '');
      if (wanted && !waits && row.stamp.endsWith(wanted.stamp)) this.#copied.push(wanted);
      if (projected.isDone && !waits) this.#done.push(row);
      // Flushing goes a step further at each turn of the event loop.
      await nextTurn();
      if (this.#writer.isDue) await this.#commit();
      const message = projected.problem ?? copy.problem;
      return message === undefined ? undefined : { where: placeOf(origin), message };
    } finally {
      reader.close();
    }
  }

  /** Has the revisions stage look at a session that has a new revision, or other copies. */
  #noteRevision(row: SourceRow, revision: number): void {
    const { sources } = this.#storage.index;
    if (revision !== row.revision || sources.hasOtherCopy(row))
      this.#writer.later(() => (sources.setRevision(row.id, revision), sources.markRevised(row)));
  }

  #tryToCopy(row: SourceRow, origin: Origin, reader: SourceReader, wanted?: WantedCopy): Copy {
    const { library } = this.#storage;
    try {
      if (library.isReadOnly) return {};
      // Originals that were put there by hand, or that a backup of the database does not know.
      const { latest, end } = row.gone && !library.kept(row.name) ? reader.originals : {};
      if (latest && end) this.#kept.push({ ...row, stamp: latest.source.stamp, sideStamp: '', size: end });
      return wanted ? this.#copy(row, origin, reader) : {};
    } catch (error) {
      this.#writer.rethrowOwn(error);
      return isMissing(error) ? AWAY : { outcome: 'failed', problem: `Not copied: ${messageOf(error)}` };
    }
  }

  #copy(row: SourceRow, origin: Origin, reader: SourceReader): Copy {
    const { store, source } = origin;
    const { library, index } = this.#storage;
    const record = library.kept(row.name);
    const isOutOfReach = record?.stamp === source.stamp && reader.scan.measure(source.paths).modifiedAt === 0;
    if (isOutOfReach || !isToBeKept(this.#storage, row)) return {};
    const { logs, facts, sideFiles } = reader.live();
    const isAsIndexed = reader.isAsIndexed(origin.logs, () => index.chunks.ranges(row.id));
    // A session deleted from a database opens as empty, which must not become its latest revision.
    if (logs.every(({ bytes }) => bytes.size === 0) && source.size > 0) return isAsIndexed ? {} : AWAY;
    // Since it was read, it may have moved into an excluded folder.
    if (!isAsIndexed && this.#storage.config.settings.exclude.length > 0) return AWAY;
    const pause = lackOfRoom(library.folder, row.pending);
    if (pause) throw new Error(pause);
    const files = sideFilesOf(this.#storage, row, sideFiles());
    const sideStamp = reader.scan.measure(files).stamp;
    let problem: string | undefined;
    const { size, revision } = keepSource(reader.originals, record?.size ?? 0, {
      store,
      source,
      facts,
      logs,
      sideFiles: openSideFiles(reader, files, (why) => (problem = `A side file was not copied: ${why}`)),
      outputFiles: index.sources.summary(row.id)?.outputFiles,
      comparesWhole: !origin.isUnverified,
    });
    if (revision > (reader.originals.latest?.revision ?? 1)) index.chunks.forgetSpilledOutput(row.id);
    // A stamp that matches nothing makes the next whole refresh copy it again. If the source vanishes first, the index
    // is then read anew from this copy.
    const stamps = { stamp: isAsIndexed ? source.stamp : '', sideStamp: problem ? 'incomplete' : sideStamp };
    this.#kept.push({ ...row, ...stamps, size });
    return { problem, revision };
  }

  /** It is not done if the source changed after it was read: the next refresh starts over from there. */
  async #project(
    row: SourceRow,
    origin: Origin,
    reader: SourceReader,
  ): Promise<{ isDone: boolean; problem?: string }> {
    const { chunks } = this.#storage.index;
    // Its chunks are about to be replaced.
    const waiting = row.outdated ? [] : chunks.unprojected(row.id);
    this.#onBytes(
      Math.max(
        0,
        waiting.reduce((rest, [{ start, end }]) => rest - (end - start), row.pending),
      ),
    );
    let problem: string | undefined;
    for (const [chunk, projections] of waiting) {
      const known = reader.outputFailures.length;
      const entries = chunks.earlierEntries(chunk) ?? reader.entries(origin.logs, chunk);
      if (!entries) return { isDone: row.gone === 1, problem };
      // Spilled output that cannot be read keeps its chunk waiting, unless the source lives on only in its originals.
      const failure = row.gone ? undefined : reader.outputFailures[known];
      if (failure) problem = `Tool output not indexed: ${failure}`;
      else
        this.#writer.projections.add(
          { chunk: chunk.id, source: row.id },
          entries,
          chunk.position,
          projections,
        );
      this.#onBytes(chunk.end - chunk.start);
      if (this.#writer.isDue) await this.#commit();
    }
    return { isDone: !problem, problem };
  }

  /** Work goes on while the disk flushes. A source stays pending until it has. */
  async #commit(): Promise<void> {
    const { index, library } = this.#storage;
    const [kept, copied, done] = [this.#kept.splice(0), this.#copied.splice(0), this.#done.splice(0)];
    await this.#flushing;
    this.#writer.commit();
    this.#flushing = library.recordKept(kept, copied).then(() => {
      if (done.length > 0) index.db.write(() => done.forEach((row) => index.sources.clearPending(row)));
    });
    // A failure is thrown by the next commit.
    this.#flushing.catch(() => {});
  }

  async flush(): Promise<void> {
    await this.#commit();
    await this.#flushing;
  }
}

export const keepingStage: Stage<SourceRow> = {
  name: 'keeping',
  start: (storage, onBytes) => new KeepingRunner(storage, onBytes),
};
