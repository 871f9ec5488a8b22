import type { LogInfo, StoreFormat } from '../agents/agent.ts';
import { formatOf } from '../agents/agents.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import {
  bufferBytes,
  type Bytes,
  checksum,
  countUnchanged,
  fileBytes,
  isBlank,
  isSameVersion,
  SCRATCH,
} from '../base/bytes.ts';
import { messageOf } from '../base/errors.ts';
import type { ChunkRange } from '../index/chunk-table.ts';
import type { IndexedLog, Origin } from '../index/source-table.ts';
import type { Library, SourceName } from '../library/library.ts';
import type { Originals, Snapshot } from '../library/originals/originals.ts';
import {
  type Chunk,
  decodeChunk,
  firstCheckpoint,
  hasMessage,
  isRewritten,
  type OpenLog,
  readChunks,
} from '../reading/chunks.ts';
import { logName, openLog } from '../reading/open-logs.ts';
import { RECORD_LIMIT } from '../reading/records.ts';
import { type Entry, type Facts, mergeFacts } from '../session/entries.ts';

export interface OpenSource {
  readonly logs: readonly (OpenLog & { readonly isGenerated: boolean })[];
  readonly facts: Facts;
  readonly sideFiles: () => readonly string[];
}

/** A session's rows take long to fetch, and both stages of a refresh need them, one just after the other. */
let lastLoaded: { readonly state: string; readonly logs: Map<string, Buffer> } | undefined;
/** Drops them after a second, since an idle server should be small. */
let expiry: NodeJS.Timeout | undefined;

/** Gets at one source's bytes, in the agent's store or in the originals. Close it when done. */
export class SourceReader {
  readonly format: StoreFormat;
  readonly scan: StoreScan;
  /** Why spilled output could not be read, each time that a kept copy or a preview had to stand in. */
  readonly outputFailures: string[] = [];
  readonly #library: Library;
  readonly #name: SourceName;
  readonly #origin: Pick<Origin, 'store' | 'source'>;
  readonly #opened: Bytes[] = [];
  readonly #files = new Map<string, Bytes>();
  /** The logs that are not simply files, by path. */
  #loaded = new Map<string, Buffer>();
  #isTakenOver = false;
  #originals?: Originals;
  #earlierOriginals?: Originals;
  #live?: OpenSource;

  constructor(library: Library, name: SourceName, origin: Pick<Origin, 'store' | 'source'>) {
    this.#library = library;
    this.#name = name;
    this.#origin = origin;
    this.format = formatOf(origin.store);
    this.scan = new StoreScan(origin.store.root);
  }

  get originals(): Originals {
    return (this.#originals ??= this.#library.openOriginals(this.#name, this.#earlierOriginals));
  }

  /** A new reader in place of this closed one. It scans the originals only if they have changed. */
  reopened(): SourceReader {
    const reader = new SourceReader(this.#library, this.#name, this.#origin);
    reader.#earlierOriginals = this.#originals ?? this.#earlierOriginals;
    return reader;
  }

  #track(bytes: Bytes): Bytes {
    this.#opened.push(bytes);
    return bytes;
  }

  #keptBytes(name: string, snapshot = this.originals.latest): Bytes | undefined {
    const file = snapshot?.files.get(name);
    return file && this.originals.salvage(file);
  }

  #keptLogs(
    snapshot: Snapshot | undefined,
    way: 'bytes' | 'salvage',
    isWanted: (log: LogInfo) => boolean,
  ): OpenSource['logs'] {
    return (snapshot?.logs ?? []).filter(isWanted).flatMap((info) => {
      const file = snapshot?.files.get(logName(info));
      return file ? [{ info, bytes: this.originals[way](file), isGenerated: true }] : [];
    });
  }

  get #state(): string {
    return `${this.#name.name} ${this.#origin.source.stamp}`;
  }

  /** Keeps the rows that `live` has fetched, so that the keeping stage need not fetch them again. */
  handOn(): void {
    if (this.#loaded.size === 0) return;
    lastLoaded = { state: this.#state, logs: this.#loaded };
    expiry = expiry?.refresh() ?? setTimeout(() => (lastLoaded = undefined), 1000).unref();
  }

  /** Makes `live` use the rows that the conversation stage has just fetched, if they are of this state of the source. */
  takeOver(): void {
    if (lastLoaded?.state !== this.#state) return;
    [this.#loaded, this.#isTakenOver, lastLoaded] = [lastLoaded.logs, true, undefined];
  }

  /** As the agent has it now, with kept copies standing in for base logs that it has lost. */
  live(): OpenSource {
    if (this.#live) return this.#live;
    const { source } = this.#origin;
    const contents = this.format.open(this.scan, source);
    const logs = contents.logs.map((log) => {
      if (log.load && !this.#loaded.has(log.path)) this.#loaded.set(log.path, log.load());
      const { info, bytes } = openLog(this.scan, log, this.#loaded.get(log.path));
      return { info, bytes: this.#track(bytes), isGenerated: log.load !== undefined };
    });
    const isLost = (log: LogInfo) =>
      log.isBase === true && !contents.logs.some((other) => logName(other) === logName(log));
    return (this.#live = {
      logs: [...this.#keptLogs(this.originals.latest, 'bytes', isLost), ...logs],
      facts: mergeFacts(source.facts ?? {}, contents.facts ?? {}),
      sideFiles: () => this.format.sideFiles?.(this.scan, source) ?? [],
    });
  }

  /** Whether `live` has just the bytes that were indexed. Chunks are asked for only where nothing quicker tells. */
  isAsIndexed(indexed: readonly IndexedLog[], chunks: () => readonly ChunkRange[]): boolean {
    const { logs } = this.live();
    return (
      logs.length === indexed.length &&
      logs.every(({ bytes, isGenerated }, logIndex) => {
        if (isGenerated ? this.#isTakenOver : isSameVersion(bytes.version, indexed[logIndex]?.version))
          return true;
        const own = chunks().filter((chunk) => chunk.logIndex === logIndex);
        const checked = own.filter(({ start, end }) => end - start <= RECORD_LIMIT);
        return (own.at(-1)?.end ?? 0) === bytes.size && countUnchanged(bytes, checked) === checked.length;
      })
    );
  }

  kept(snapshot: Snapshot): OpenSource {
    return {
      logs: this.#keptLogs(snapshot, 'salvage', () => true),
      facts: snapshot.facts,
      sideFiles: () => [],
    };
  }

  /** The latest revision that has a conversation. */
  lastReadable(): Snapshot | undefined {
    const { originals, format } = this;
    const isReadable = (snapshot: Snapshot) =>
      hasMessage(format.reader, snapshot.source, this.kept(snapshot).logs);
    return originals.latest && isReadable(originals.latest)
      ? originals.latest
      : originals.revisions.findLast(isReadable);
  }

  /** A revision's entries, a chunk at a time, with the tool output that it had. */
  *revisionChunks(snapshot: Snapshot): Iterable<{ entries: Entry[]; isStreamed: boolean }> {
    const { reader } = this.format;
    const { logs } = this.kept(snapshot);
    const isStreamed = logs.some(({ info }) => isRewritten(info));
    for (const { entries } of readChunks(reader, logs, firstCheckpoint(reader, snapshot.source)))
      yield { entries: entries.map((entry) => this.withWholeOutput(entry, snapshot)), isStreamed };
  }

  #liveFile(file: string): Bytes {
    let bytes = this.#files.get(file);
    if (!bytes) this.#files.set(file, (bytes = this.#track(fileBytes(this.scan.resolve(file)))));
    return bytes;
  }

  /** The places that may have a log, cheapest first. */
  *#holders(log: IndexedLog): Iterable<() => Bytes | undefined> {
    const name = logName(log);
    const kept = () => this.#keptBytes(name);
    const live = () => this.live().logs.find(({ info }) => logName(info) === name)?.bytes;
    yield* log.isGenerated ? [kept, live] : [() => this.#liveFile(log.path), kept];
    for (const snapshot of this.originals.revisions.toReversed()) yield () => this.#keptBytes(name, snapshot);
  }

  #chunkData(holders: Iterable<() => Bytes | undefined>, chunk: Chunk): Buffer | undefined {
    for (const holder of holders) {
      try {
        const data = holder()?.read(chunk.start, chunk.end, SCRATCH);
        if (data && checksum(data) === chunk.checksum) return data;
      } catch {
        // The next place may have it. If none does, the caller says so.
      }
    }
    return undefined;
  }

  /** Whether the originals alone can give a chunk. */
  hasKept(logs: readonly IndexedLog[], chunk: Chunk): boolean {
    const log = logs[chunk.logIndex];
    if (!log || chunk.end - chunk.start > RECORD_LIMIT) return true;
    const holders = this.originals.revisions
      .toReversed()
      .map((snapshot) => () => this.#keptBytes(logName(log), snapshot));
    return this.#chunkData(holders, chunk) !== undefined;
  }

  /** Whether a chunk can still be read later: it is in the originals, or in a file that is only appended to. */
  willKeepHaving(logs: readonly IndexedLog[], chunk: Chunk): boolean {
    const log = logs[chunk.logIndex];
    if (!log || chunk.end - chunk.start > RECORD_LIMIT) return true;
    const holders = isRewritten(log) ? [() => this.#keptBytes(logName(log))] : this.#holders(log);
    return this.#chunkData(holders, chunk) !== undefined;
  }

  /** The agent's logs, in memory. Undefined if they are out of reach or empty. */
  liveCopy(): OpenLog[] | undefined {
    try {
      const logs = this.live().logs.map(({ info, bytes }) => ({
        info,
        bytes: bufferBytes(bytes.read(0, bytes.size)),
      }));
      return logs.some(({ bytes }) => bytes.size > 0) ? logs : undefined;
    } catch {
      return undefined;
    }
  }

  /** Undefined if neither the store nor the originals have the bytes that were indexed. */
  entries(logs: readonly IndexedLog[], chunk: Chunk): readonly Entry[] | undefined {
    if (chunk.end - chunk.start > RECORD_LIMIT) return [];
    const log = logs[chunk.logIndex];
    const data = log && this.#chunkData(this.#holders(log), chunk);
    return (
      data &&
      decodeChunk(this.format.reader, chunk, log.shape, data).entries.map((entry) =>
        this.withWholeOutput(entry),
      )
    );
  }

  #liveOutput(file: string): Buffer | undefined {
    let bytes: Bytes | undefined;
    try {
      bytes = this.scan.stat(file)?.isFile() ? fileBytes(this.scan.resolve(file)) : undefined;
      return bytes && !isBlank(bytes) ? bytes.read(0, RECORD_LIMIT) : undefined;
    } catch (error) {
      this.outputFailures.push(messageOf(error));
      return undefined;
    } finally {
      bytes?.close();
    }
  }

  /** Puts output that the agent spilled into a side file back in place of its preview: as it is now, or as a revision had it. */
  withWholeOutput(entry: Entry, snapshot?: Snapshot): Entry {
    if (entry.kind !== 'result' || !entry.outputFile) return entry;
    const file = entry.outputFile;
    const output =
      (snapshot ? undefined : this.#liveOutput(file)) ??
      this.#keptBytes(file, snapshot)?.read(0, RECORD_LIMIT);
    return output ? { ...entry, output: output.toString() } : entry;
  }

  /** Closes it after the work. */
  use<T>(work: (reader: this) => T): T {
    try {
      return work(this);
    } finally {
      this.close();
    }
  }

  close(): void {
    for (const bytes of this.#opened.splice(0)) bytes.close();
    this.#originals?.close();
  }
}
