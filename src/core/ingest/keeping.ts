// The second stage of a refresh: copies the originals, and makes tool text and reasoning searchable.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Bytes, fileBytes } from '../base/bytes.ts';
import { isMissing, messageOf } from '../base/errors.ts';
import { hasNewBytes, type Origin, type SourceRow } from '../index/source-table.ts';
import type { KeptRecord } from '../library/library.ts';
import { keepSource } from '../library/originals/keep.ts';
import type { OpenLog } from '../reading/chunks.ts';
import { excludedFolderOf } from './exclusion.ts';
import { lackOfRoom } from './room.ts';
import { SourceReader } from './source-reader.ts';
import { BatchClock, type Stage, type StageRunner } from './stage.ts';
import type { Storage } from './storage.ts';
import { placeOf, type Problem } from './stores.ts';
import { WorkBatch } from './work-batch.ts';

/** With `autoSave` off, only favorites and their subagents are copied. */
export function isToBeKept(storage: Storage, row: SourceRow): boolean {
  const ref = storage.library.ownRef(row.name) ?? `${row.agent}:${row.sessionId}`;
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

/** Gone or unplugged: the next scan tells which. */
const AWAY = 'away';

class KeepingRunner implements StageRunner<SourceRow> {
  readonly #storage: Storage;
  readonly #onBytes: (bytes: number) => void;
  readonly #clock = new BatchClock();
  readonly #kept: (KeptRecord & { readonly revision: number })[] = [];
  readonly #work = new WorkBatch();
  readonly #done: SourceRow[] = [];
  /** Sources that have earlier revisions or other copies, with the revision that they are at. */
  readonly #revised: [SourceRow, number][] = [];
  /** The last batch's originals, on their way to the disk. */
  #flushing: Promise<void> = Promise.resolve();

  constructor(storage: Storage, onBytes: (bytes: number) => void) {
    this.#storage = storage;
    this.#onBytes = onBytes;
  }

  async run(row: SourceRow): Promise<Problem | undefined> {
    const origin = this.#storage.index.sources.origin(row.id);
    if (!origin) return undefined;
    const reader = new SourceReader(this.#storage.library, row, origin);
    try {
      reader.takeOver();
      const skipped: string[] = [];
      const copy = this.#tryToCopy(row, origin, reader, (message) => skipped.push(message));
      this.#noteRevision(row, reader);
      const work = await this.#indexWork(row, origin, reader);
      const problem = (copy === AWAY ? undefined : copy) ?? work.problem;
      // New bytes wait for their source to come back. Anything else is left to the next whole refresh.
      if (work.isCurrent && !problem && !(copy === AWAY && hasNewBytes(row))) this.#done.push(row);
      // Flushing goes a step further at each turn of the event loop.
      await nextTurn();
      if (this.#clock.isDue(this.#work.words)) await this.#commit();
      return (
        problem ??
        (skipped[0]
          ? { where: placeOf(origin), message: `A side file was not copied: ${skipped[0]}` }
          : undefined)
      );
    } finally {
      reader.close();
    }
  }

  #noteRevision(row: SourceRow, reader: SourceReader): void {
    const revision =
      this.#kept.findLast(({ name }) => name === row.name)?.revision ??
      reader.originals.latest?.revision ??
      1;
    const hasCopies = () => this.#storage.index.sources.copies(row.agent, row.sessionId ?? '').length > 1;
    if (revision !== row.revision || hasCopies()) this.#revised.push([row, revision]);
  }

  #tryToCopy(
    row: SourceRow,
    origin: Origin,
    reader: SourceReader,
    onSkip: (message: string) => void,
  ): Problem | typeof AWAY | undefined {
    try {
      return this.#copy(row, origin, reader, onSkip);
    } catch (error) {
      if (this.#storage.isOwnDamage(error)) throw error;
      return isMissing(error) ? AWAY : { where: placeOf(origin), message: `Not copied: ${messageOf(error)}` };
    }
  }

  #copy(
    row: SourceRow,
    origin: Origin,
    reader: SourceReader,
    onSkip: (message: string) => void,
  ): typeof AWAY | undefined {
    const { store, source } = origin;
    const { library, index } = this.#storage;
    if (library.isReadOnly) return undefined;
    const record = library.kept(row.name);
    if (row.gone && !record) {
      const { latest, end } = reader.originals;
      if (latest)
        this.#kept.push({
          ...row,
          revision: latest.revision,
          stamp: latest.source.stamp,
          sideStamp: '',
          size: end,
        });
    }
    const isOutOfReach = record?.stamp === source.stamp && reader.scan.measure(source.paths).modifiedAt === 0;
    if (isOutOfReach || !isToBeKept(this.#storage, row)) return undefined;
    const { logs, facts, sideFiles } = reader.live();
    const isAsIndexed = reader.isAsIndexed(origin.logs, () => index.chunks.of(row.id));
    // A session deleted from a database opens as empty, which must not become its latest revision.
    if (logs.every(({ bytes }) => bytes.size === 0) && source.size > 0) return isAsIndexed ? undefined : AWAY;
    // Since it was read, it may have moved into an excluded folder.
    if (!isAsIndexed && this.#storage.config.settings.exclude.length > 0) return AWAY;
    const pause = lackOfRoom(library.folder, row.pending);
    if (pause) throw new Error(pause);
    const files = sideFilesOf(this.#storage, row, sideFiles());
    let sideStamp = reader.scan.measure(files).stamp;
    const { size, revision } = keepSource(reader.originals, record?.size ?? 0, {
      store,
      source,
      facts,
      logs,
      sideFiles: openSideFiles(reader, files, (message) => {
        // A stamp that matches nothing has the next whole refresh try again.
        sideStamp = 'incomplete';
        onSkip(message);
      }),
      outputFiles: index.sources.summary(row.id)?.outputFiles,
      comparesWhole: !origin.isUnverified,
    });
    if (revision > (reader.originals.latest?.revision ?? 1)) index.chunks.forgetSpilledWork(row.id);
    // With the index's stamp, a source that goes before it is read again would not be read from this copy.
    this.#kept.push({ ...row, stamp: isAsIndexed ? source.stamp : '', sideStamp, size, revision });
    return undefined;
  }

  /** It is not current if the source changed after it was read: the next refresh starts over from there. */
  async #indexWork(
    row: SourceRow,
    origin: Origin,
    reader: SourceReader,
  ): Promise<{ isCurrent: boolean; problem?: Problem }> {
    const chunks = this.#storage.index.chunks.withoutWork(row.id);
    this.#onBytes(
      Math.max(
        0,
        chunks.reduce((rest, { start, end }) => rest - (end - start), row.pending),
      ),
    );
    let problem: Problem | undefined;
    for (const chunk of chunks) {
      const known = reader.outputFailures.length;
      const entries = reader.entries(origin.logs, chunk);
      if (!entries) return { isCurrent: row.gone === 1, problem };
      // Spilled output that cannot be read keeps its chunk waiting, unless the source lives on only in its originals.
      const failure = row.gone ? undefined : reader.outputFailures[known];
      if (failure) problem = { where: placeOf(origin), message: `Tool output not indexed: ${failure}` };
      else this.#work.add({ chunk: chunk.id, source: row.id }, entries, chunk.position);
      this.#onBytes(chunk.end - chunk.start);
      if (this.#clock.isDue(this.#work.words)) await this.#commit();
    }
    return { isCurrent: true, problem };
  }

  /** Work goes on while the disk flushes. A source stays pending until it has. */
  async #commit(): Promise<void> {
    const { index, library } = this.#storage;
    const [kept, done, writeWork] = [this.#kept.splice(0), this.#done.splice(0), this.#work.finish()];
    await this.#flushing;
    const revised = this.#revised.splice(0);
    index.db.write(() => {
      writeWork(index);
      for (const [row, revision] of revised) {
        index.sources.setRevision(row.id, revision);
        index.sources.markRevised(row);
      }
    });
    this.#flushing = library.recordKept(kept).then(() => {
      if (done.length > 0) index.db.write(() => done.forEach((row) => index.sources.clearPending(row)));
    });
    // A failure is thrown by the next commit.
    this.#flushing.catch(() => {});
    this.#clock.restart();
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
