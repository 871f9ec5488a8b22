// What a full export adds to a session: its originals and Rethread's own files, as shared blocks.
import type { LogInfo, Source } from '../../agents/agent.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { type Bytes, checksum, compress, fileBytes } from '../../base/bytes.ts';
import { SourceReader } from '../../history/source-reader.ts';
import type { Storage } from '../../history/storage.ts';
import type { Origin, SourceRow } from '../../index/source-table.ts';
import { openSideFiles, sideFilesOf } from '../../ingest/keeping.ts';
import { readPayload } from '../../library/originals/frames.ts';
import { BLOCK_SIZE } from '../../library/originals/keep.ts';
import type { Originals, Snapshot } from '../../library/originals/originals.ts';
import { logName } from '../../reading/open-logs.ts';
import type { Facts } from '../../session/entries.ts';
import type { ExportedBlock, ExportedFile, ExportedRevision } from './schema.ts';

type Blocks<Result = void> = Generator<ExportedBlock, Result>;

const revisionOf = (
  { id, modifiedAt, paths, facts: sourceFacts }: Source,
  { keptAt, facts, logs }: { keptAt: number; facts: Facts; logs: readonly LogInfo[] },
  files: ExportedFile[],
): ExportedRevision => ({
  keptAt,
  source: { id, modifiedAt, paths: [...paths], facts: sourceFacts },
  facts,
  logs: [...logs],
  files,
});

const fileOf = (name: string, path: string, pieces: ExportedFile['pieces']): ExportedFile => ({
  path,
  name: name === path ? undefined : name,
  pieces,
});

/** Yields one session's blocks one at a time, and notes how they make up its files. */
export class SessionPacker {
  readonly revisions: ExportedRevision[] = [];
  readonly ownFiles: ExportedFile[] = [];
  readonly #storage: Storage;
  /** By a block's place in the originals. */
  readonly #numbers = new Map<number, number>();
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

  *#kept(originals: Originals, snapshot: Snapshot): Blocks {
    const files = [];
    for (const [name, { path, extents }] of snapshot.files) {
      const pieces = [];
      for (const { at, start, end } of extents) {
        const block = this.#numbers.get(at) ?? this.#count;
        this.#numbers.set(at, block);
        if (block === this.#count) yield this.#block(readPayload(originals.file, at));
        pieces.push({ block, length: end - start });
      }
      files.push(fileOf(name, path, pieces));
    }
    this.revisions.push(revisionOf(snapshot.source, snapshot, files));
  }

  *#live(reader: SourceReader, row: SourceRow, source: Source): Blocks {
    const { logs, facts, sideFiles } = reader.live();
    const files = [];
    for (const { info, bytes } of logs) files.push(yield* this.#cut(info, bytes));
    for (const { info, bytes } of openSideFiles(reader, sideFilesOf(this.#storage, row, sideFiles())))
      files.push(yield* this.#cutAndClose(info, bytes));
    this.revisions.push(
      revisionOf(source, { keptAt: Date.now(), facts, logs: logs.map(({ info }) => info) }, files),
    );
  }

  /** What is kept, then what the agent has if that is newer or nothing is kept. */
  *packOriginals(row: SourceRow, origin: Origin): Blocks {
    const { library } = this.#storage;
    const reader = new SourceReader(library, row, origin);
    try {
      const { originals } = reader;
      for (const snapshot of originals.revisions) yield* this.#kept(originals, snapshot);
      const isBehind = !originals.latest || library.kept(row.name)?.stamp !== row.stamp;
      if (isBehind && !row.gone) yield* this.#live(reader, row, origin.source);
    } finally {
      reader.close();
    }
  }

  *packOwnFiles(ref: string): Blocks {
    const scan = new StoreScan(this.#storage.library.sessionFolder(ref));
    // Closing a lock's file would release it.
    for (const path of scan.walk('').filter((file) => !file.endsWith('.lock')))
      this.ownFiles.push(yield* this.#cutAndClose({ path }, fileBytes(scan.resolve(path))));
  }
}
