// The second stage of a refresh: copies the originals, and makes tool text and reasoning searchable.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileBytes } from '../base/bytes.ts';
import { isMissing, messageOf } from '../base/errors.ts';
import { SourceReader } from '../history/source-reader.ts';
import type { Storage } from '../history/storage.ts';
import { hasNewBytes, type Origin, type SourceRow } from '../index/source-table.ts';
import type { KeptRecord } from '../library/library.ts';
import { keepSource } from '../library/originals/keep.ts';
import type { OpenLog } from '../reading/chunks.ts';
import { excludedFolderOf } from './exclusion.ts';
import { lackOfRoom } from './room.ts';
import { BatchClock, type Stage, type StageRunner } from './stage.ts';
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

export function* openSideFiles(reader: SourceReader, files: readonly string[]): Iterable<OpenLog> {
  for (const file of files) {
    if (reader.scan.stat(file)?.isFile())
      yield { info: { path: file }, bytes: fileBytes(reader.scan.resolve(file)) };
  }
}

/** Gone or unplugged: the next scan tells which. */
const AWAY = 'away';

class KeepingRunner implements StageRunner<SourceRow> {
  readonly #storage: Storage;
  readonly #onBytes: (bytes: number) => void;
  readonly #clock = new BatchClock();
  readonly #kept: KeptRecord[] = [];
  readonly #work = new WorkBatch();
  readonly #done: SourceRow[] = [];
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
      const copy = this.#tryToCopy(row, origin, reader);
      const work = await this.#indexWork(row, origin, reader);
      const problem = (copy === AWAY ? undefined : copy) ?? work.problem;
      // New bytes wait for their source to come back. Anything else is left to the next whole refresh.
      if (work.isCurrent && !problem && !(copy === AWAY && hasNewBytes(row))) this.#done.push(row);
      // Flushing goes a step further at each turn of the event loop.
      await nextTurn();
      if (this.#clock.isDue(this.#work.words)) await this.#commit();
      return problem;
    } finally {
      reader.close();
    }
  }

  #tryToCopy(row: SourceRow, origin: Origin, reader: SourceReader): Problem | typeof AWAY | undefined {
    try {
      return this.#copy(row, origin, reader);
    } catch (error) {
      if (this.#storage.isOwnDamage(error)) throw error;
      return isMissing(error) ? AWAY : { where: placeOf(origin), message: `Not copied: ${messageOf(error)}` };
    }
  }

  #copy(row: SourceRow, origin: Origin, reader: SourceReader): typeof AWAY | undefined {
    const { store, source } = origin;
    const { library, index } = this.#storage;
    const record = library.kept(row.name);
    if (row.gone && !record) {
      const { latest, end } = reader.originals;
      if (latest) this.#kept.push({ ...row, stamp: latest.source.stamp, sideStamp: '', size: end });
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
    const sideStamp = reader.scan.measure(files).stamp;
    const size = keepSource(reader.originals, record?.size ?? 0, {
      store,
      source,
      facts,
      logs,
      sideFiles: openSideFiles(reader, files),
    });
    // With the index's stamp, a source that goes before it is read again would not be read from this copy.
    this.#kept.push({ ...row, stamp: isAsIndexed ? source.stamp : '', sideStamp, size });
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
    index.db.write(() => writeWork(index));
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
