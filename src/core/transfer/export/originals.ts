// What a full export adds to a session: its originals and Rethread's own files, as shared blocks.
import type { LogInfo, Source } from '../../agents/agent.ts';
import { findAgent } from '../../agents/agents.ts';
import type { Store } from '../../agents/stores.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { type Bytes, checksum, compress, fileBytes } from '../../base/bytes.ts';
import type { Origin, SourceRow } from '../../index/source-table.ts';
import { openSideFiles, sideFilesOf } from '../../ingest/keeping.ts';
import { sourcesOfRef } from '../../ingest/settle.ts';
import { SourceReader } from '../../ingest/source-reader.ts';
import type { Storage } from '../../ingest/storage.ts';
import { readPayload } from '../../library/originals/frames.ts';
import { BLOCK_SIZE } from '../../library/originals/originals.ts';
import type { Originals, Snapshot } from '../../library/originals/originals.ts';
import { logName } from '../../reading/open-logs.ts';
import type { Facts } from '../../session/entries.ts';
import { holds, isIntact, keptState } from '../states.ts';
import type { ExportedBlock, ExportedFile, ExportedOriginals, ExportedRevision } from './schema.ts';

type Blocks<Result = void> = Generator<ExportedBlock, Result>;

const revisionOf = (
  { id, key, modifiedAt, paths, facts: sourceFacts }: Source,
  { keptAt, facts, logs }: { keptAt: number; facts: Facts; logs: readonly LogInfo[] },
  files: ExportedFile[],
): ExportedRevision => ({
  keptAt,
  source: { id, key, modifiedAt, paths: [...paths], facts: sourceFacts },
  facts,
  logs: [...logs],
  files,
});

const fileOf = (name: string, path: string, pieces: ExportedFile['pieces']): ExportedFile => ({
  path,
  name: name === path ? undefined : name,
  pieces,
});

/** Chat logs and imported messages are Rethread's own formats, and are exported as messages. */
export const isAgentFormat = ({ agent, format }: Store): boolean =>
  findAgent(agent)?.formats.some(({ name }) => name === format) === true;

/** Yields one session's blocks one at a time, and notes how they make up its files. */
export class SessionPacker {
  /** The copy that is shown comes first. */
  readonly copies: ExportedOriginals[] = [];
  /** Kept revisions that had to be left out. */
  damagedRevisions = 0;
  readonly ownFiles: ExportedFile[] = [];
  readonly #storage: Storage;
  #count = 0;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  #block(compressed: Buffer): ExportedBlock {
    this.#count++;
    return { crc32: checksum(compressed), data: compressed.toString('base64') };
  }

  *#cut(info: LogInfo, bytes: Bytes): Blocks<ExportedFile> {
    const pieces = [];
    for (let at = 0, data; (data = bytes.read(at, at + BLOCK_SIZE)).length > 0; at += data.length) {
      pieces.push({ block: this.#count, length: data.length });
      yield this.#block(compress(data));
    }
    return fileOf(logName(info), info.path, pieces);
  }

  *#cutAndClose(info: LogInfo, bytes: Bytes): Blocks<ExportedFile> {
    try {
      return yield* this.#cut(info, bytes);
    } finally {
      bytes.close();
    }
  }

  /** `numbers` has the blocks that are written already, by their place in the originals. */
  *#kept(originals: Originals, snapshot: Snapshot, numbers: Map<number, number>): Blocks<ExportedRevision> {
    const files = [];
    for (const [name, { path, extents }] of snapshot.files) {
      const pieces = [];
      for (const { at, start, end } of extents) {
        const block = numbers.get(at) ?? this.#count;
        numbers.set(at, block);
        if (block === this.#count) yield this.#block(readPayload(originals.file, at));
        pieces.push({ block, length: end - start });
      }
      files.push(fileOf(name, path, pieces));
    }
    return revisionOf(snapshot.source, snapshot, files);
  }

  *#live(reader: SourceReader, row: SourceRow, source: Source): Blocks<ExportedRevision> {
    const { logs, facts, sideFiles } = reader.live();
    const files = [];
    for (const { info, bytes } of logs) files.push(yield* this.#cut(info, bytes));
    for (const { info, bytes } of openSideFiles(reader, sideFilesOf(this.#storage, row, sideFiles())))
      files.push(yield* this.#cutAndClose(info, bytes));
    return revisionOf(source, { keptAt: Date.now(), facts, logs: logs.map(({ info }) => info) }, files);
  }

  /** What is kept and intact, then what the agent has if that is newer or the kept copy is not whole. */
  *#shownCopy(reader: SourceReader, row: SourceRow, { store, source }: Origin): Blocks {
    const { originals } = reader;
    const all = originals.revisions;
    const intact = all.filter((snapshot) => isIntact(originals, snapshot));
    const isLatestIntact = all.length > 0 && intact.at(-1) === all.at(-1);
    if (!isLatestIntact && row.gone)
      throw new Error(`Its originals are ${all.length > 0 ? 'damaged' : 'missing'}.`);
    this.damagedRevisions += all.slice(0, -1).filter((snapshot) => !intact.includes(snapshot)).length;
    const revisions = yield* this.#revisions(originals, intact);
    const isBehind = !isLatestIntact || this.#storage.library.kept(row.name)?.stamp !== row.stamp;
    if (isBehind && !row.gone) revisions.push(yield* this.#live(reader, row, source));
    this.#addCopy(store, source, revisions);
  }

  *#revisions(originals: Originals, snapshots: readonly Snapshot[]): Blocks<ExportedRevision[]> {
    const numbers = new Map<number, number>();
    const revisions = [];
    for (const snapshot of snapshots) revisions.push(yield* this.#kept(originals, snapshot, numbers));
    return revisions;
  }

  #addCopy({ format }: Store, { key }: Source, revisions: ExportedRevision[]): void {
    for (const { source } of revisions) if (source.key === key) source.key = undefined;
    this.copies.push({ format, key, revisions });
  }

  /** A copy that is not shown, unless the one that is has all of it. */
  *#otherCopy(row: SourceRow, shown: Originals): Blocks {
    const origin = this.#storage.index.sources.origin(row.id);
    if (!origin || !isAgentFormat(origin.store)) return;
    const originals = this.#storage.library.openOriginals(row);
    try {
      const all = originals.revisions;
      const intact = all.filter((snapshot) => isIntact(originals, snapshot));
      this.damagedRevisions += all.length - intact.length;
      const known = shown.revisions.map((snapshot) => keptState(shown, snapshot));
      const isKnown = (snapshot: Snapshot) =>
        known.some((state) => holds(state, keptState(originals, snapshot)));
      if (!intact.every(isKnown))
        this.#addCopy(origin.store, origin.source, yield* this.#revisions(originals, intact));
    } finally {
      originals.close();
    }
  }

  *packOriginals(ref: string, row: SourceRow, origin: Origin): Blocks {
    const reader = new SourceReader(this.#storage.library, row, origin);
    try {
      yield* this.#shownCopy(reader, row, origin);
      for (const other of sourcesOfRef(this.#storage, ref).slice(1))
        yield* this.#otherCopy(other, reader.originals);
    } finally {
      reader.close();
    }
  }

  *packOwnFiles(ref: string): Blocks {
    const scan = new StoreScan(this.#storage.library.local.sessionFolder(ref));
    // Closing a lock's file would release it.
    for (const path of scan.walk('').filter((file) => !file.endsWith('.lock')))
      this.ownFiles.push(yield* this.#cutAndClose({ path }, fileBytes(scan.resolve(path))));
  }
}
