import fs from 'node:fs';
import path from 'node:path';
import type { Reader, Source } from '../../agents/agent.ts';
import { findFormat } from '../../agents/agents.ts';
import type { Store } from '../../agents/stores.ts';
import { rowKeys } from '../../agents/toolkit/rows.ts';
import {
  type Bytes,
  checksum,
  compress,
  countUnchanged,
  isBlank,
  NEWLINE,
  pack,
  SCRATCH,
} from '../../base/bytes.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../../base/private-files.ts';
import { firstCheckpoint, isRewritten, type OpenLog, readChunks } from '../../reading/chunks.ts';
import { logName } from '../../reading/open-logs.ts';
import { KnownTexts } from '../../session/earlier.ts';
import type { Facts } from '../../session/entries.ts';
import { encodeFrame, type FrameKind } from './frames.ts';
import {
  BLOCK_SIZE,
  type Commit,
  type Extent,
  type FileChange,
  type KeptFile,
  type Originals,
  ORIGINALS_VERSION,
  type OriginalsHeader,
} from './originals.ts';

const CHAIN_LENGTH = 32;

export interface Keepable {
  readonly store: Store;
  readonly source: Source;
  readonly facts: Facts;
  readonly logs: readonly OpenLog[];
  /** Opened one at a time. Each is closed once it is copied. */
  readonly sideFiles: Iterable<OpenLog>;
  /** For a state that was first kept elsewhere. */
  readonly keptAt?: number;
  /** The side files that hold tool output, and so are part of what was said. */
  readonly outputFiles?: readonly string[];
  /** Compares every byte with the kept copy, even of a large file that seems only to have grown. */
  readonly comparesWhole?: boolean;
}

/** Opens the file only when there is something to add. */
class Appender {
  size: number;
  readonly #file: string;
  #fd?: number;

  constructor(file: string, size: number) {
    this.#file = file;
    this.size = size;
  }

  /** Returns the frame's offset. */
  append(kind: FrameKind, payload: Buffer): number {
    if (this.#fd === undefined) {
      createPrivateFolder(path.dirname(this.#file));
      this.#fd = fs.openSync(this.#file, 'a', PRIVATE_FILE);
      // By name, because Windows does not shorten a file through a descriptor that appends.
      if (fs.fstatSync(this.#fd).size > this.size) fs.truncateSync(this.#file, this.size);
    }
    const at = this.size;
    for (const piece of encodeFrame(kind, payload)) {
      fs.writeFileSync(this.#fd, piece);
      this.size += piece.length;
    }
    return at;
  }

  close(): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
  }
}

function sharedLines(a: Buffer, b: Buffer): number {
  let length = 0;
  for (
    let end;
    (end = a.indexOf(NEWLINE, length) + 1) > 0 && a.subarray(length, end).equals(b.subarray(length, end));
  )
    length = end;
  return length;
}

class Copier {
  readonly #kept: Originals;
  readonly #out: Appender;
  readonly #flushedSize: number;

  constructor(kept: Originals, out: Appender, flushedSize: number) {
    this.#kept = kept;
    this.#out = out;
    this.#flushedSize = flushedSize;
  }

  /** A power cut may have left holes in what was never flushed, so only what was can be shared. */
  #shareable(before: KeptFile | undefined): readonly Extent[] {
    const extents = before?.extents ?? [];
    const unflushed = extents.findIndex(({ at }) => at >= this.#flushedSize);
    return unflushed < 0 ? extents : extents.slice(0, unflushed);
  }

  /** Writes the blocks that are new. Undefined if the kept file is the same. */
  copy(
    { info, bytes }: OpenLog,
    comparesWhole = false,
  ): { change: FileChange; sharedSize: number } | undefined {
    const name = logName(info);
    const before = this.#kept.latest?.files.get(name);
    const extents = this.#shareable(before);
    const keep = countUnchanged(bytes, extents, comparesWhole ? undefined : before?.version);
    const add: FileChange['add'][number][] = [];
    let start = extents[keep - 1]?.end ?? 0;
    if (before?.path === info.path && keep === before.extents.length && start === bytes.size)
      return undefined;

    const changed = extents[keep];
    if (changed) {
      const data = bytes.read(start, changed.end);
      const length = sharedLines(data, this.#kept.extentData(changed));
      if (length > 0) add.push([changed.at, length, checksum(data.subarray(0, length))]);
      start += length;
    }
    const sharedSize = start;
    const blocks = new Map(
      extents.map((extent) => [`${extent.end - extent.start}:${extent.checksum}`, extent]),
    );
    while (start < bytes.size) {
      const window = bytes.read(start, start + BLOCK_SIZE, SCRATCH);
      if (window.length === 0) break;
      const isLast = start + window.length >= bytes.size;
      const block = window.subarray(0, (!isLast && window.lastIndexOf(NEWLINE) + 1) || window.length);
      const sum = checksum(block);
      const twin = blocks.get(`${block.length}:${sum}`);
      add.push([
        twin && this.#kept.extentData(twin).equals(block) ? twin.at : this.#out.append('B', compress(block)),
        block.length,
        sum,
      ]);
      start += block.length;
    }
    return { change: { name, path: info.path, version: bytes.version, keep, add }, sharedSize };
  }

  /** The kept copy of a file, unless the file still starts with all of it. */
  overwritten({ info, bytes }: OpenLog, sharedSize: number): Bytes | undefined {
    const before = this.#kept.latest?.files.get(logName(info));
    const rest = before?.extents.filter(({ end }) => end > sharedSize) ?? [];
    return before && countUnchanged(bytes, rest) < rest.length ? this.#kept.salvage(before) : undefined;
  }
}

const isCutShort = (old: Bytes, now: Bytes) =>
  now.size < old.size && old.read(0, BLOCK_SIZE).indexOf(now.read(0, BLOCK_SIZE)) === 0;

/** For a log that was changed at `from`. Rows and documents change all the time, so there only a lost row or text counts. */
function losesSomething(
  reader: Reader | undefined,
  source: Source,
  old: Bytes,
  { info, bytes }: OpenLog,
  from: number,
): boolean {
  if (!reader || !isRewritten(info) || bytes.size < old.size) return true;
  const start = info.shape === 'rows' ? from : 0;
  const present = new Set(rowKeys(bytes.read(start, bytes.size)));
  if (rowKeys(old.read(start, old.size)).some((key) => !present.has(key))) return true;
  const entriesOf = (log: Bytes) =>
    [...readChunks(reader, [{ info, bytes: log }], { ...firstCheckpoint(reader, source), start })].flatMap(
      ({ entries }) => entries,
    );
  const known = new KnownTexts();
  known.add(entriesOf(bytes), true);
  return entriesOf(old).some((entry) => known.lacks(entry));
}

/** Opening a file reads its latest chain of commits, so now and then a commit lists everything and starts a new one. */
function linkTo(
  { chain, latest }: Originals,
  changes: readonly FileChange[],
): Pick<Commit, 'previous' | 'changes'> {
  const files = [...(latest?.files ?? [])];
  const extentCount = files.reduce((count, [, { extents }]) => count + extents.length, 0);
  if (chain.length < CHAIN_LENGTH + extentCount / 32) return { previous: chain.at(-1)?.at ?? 0, changes };
  const whole = files.map(([name, { path, version, extents }]): FileChange => ({
    name,
    path,
    version,
    keep: 0,
    add: extents.map(({ at, start, end, checksum: sum }) => [at, end - start, sum]),
  }));
  return { previous: 0, changes: [...whole, ...changes] };
}

const JOURNAL = /^(.+)-(?:wal|journal)$/;

/** Side files that vanish stay, but SQLite would apply an old journal to the database that has outgrown it. */
function emptiedJournals({ latest }: Originals, present: ReadonlySet<string>): FileChange[] {
  return [...(latest?.files ?? [])]
    .filter(([name, { extents }]) => extents.length > 0 && !present.has(name))
    .filter(([name]) => present.has(JOURNAL.exec(name)?.[1] ?? ''))
    .map(([name, { path }]) => ({ name, path, keep: 0, add: [] }));
}

/**
 * Brings a source's originals up to date, adding only what is new. Returns the file's size and latest revision. `kept` stays as it was opened.
 * The caller flushes the file before the library refers to that size.
 */
export function keepSource(
  kept: Originals,
  flushedSize: number,
  { store, source, facts, logs, sideFiles, keptAt, outputFiles, comparesWhole }: Keepable,
): { size: number; revision: number } {
  const out = new Appender(kept.path, kept.end);
  try {
    const header: OriginalsHeader = { version: ORIGINALS_VERSION, codec: 'brotli', store, key: source.key };
    if (!kept.header) out.append('H', Buffer.from(JSON.stringify(header)));
    const copier = new Copier(kept, out, flushedSize);
    const { latest } = kept;
    const changes: FileChange[] = [];
    let isRevision =
      latest?.logs.some((old) => !logs.some(({ info }) => logName(info) === logName(old))) ?? true;
    for (const log of logs) {
      const copied = copier.copy(log, comparesWhole);
      if (!copied) continue;
      changes.push(copied.change);
      const old = copier.overwritten(log, copied.sharedSize);
      isRevision ||=
        old !== undefined && losesSomething(findFormat(store)?.reader, source, old, log, copied.sharedSize);
    }
    const present = new Set<string>();
    for (const side of sideFiles) {
      present.add(logName(side.info));
      try {
        const { path: file } = side.info;
        const isJournal = JOURNAL.test(file);
        // One that was emptied stays as it was kept, like one that vanished.
        if (!isJournal && latest?.files.has(file) && isBlank(side.bytes)) continue;
        const copied = copier.copy(side);
        if (!copied) continue;
        changes.push(copied.change);
        // Lists of tasks and the like are rewritten all the time, and lose nothing by it.
        const old = isJournal ? undefined : copier.overwritten(side, copied.sharedSize);
        isRevision ||=
          old !== undefined &&
          (keptAt !== undefined || outputFiles?.includes(file) || isCutShort(old, side.bytes));
      } finally {
        side.bytes.close();
      }
    }
    changes.push(...emptiedJournals(kept, present));
    const state = { facts, logs: logs.map(({ info }) => info) };
    const isSame =
      changes.length === 0 &&
      JSON.stringify(state) === JSON.stringify({ facts: latest?.facts, logs: latest?.logs });
    const revision = (latest?.revision ?? 0) + (isRevision ? 1 : 0);
    const commit: Commit = {
      revision,
      keptAt: keptAt ?? Date.now(),
      source,
      ...state,
      ...linkTo(kept, changes),
    };
    if (!isSame) out.append('C', pack(commit));
    return { size: out.size, revision };
  } finally {
    out.close();
  }
}
