import fs from 'node:fs';
import type { LogInfo, Source } from '../../agents/agent.ts';
import type { Store } from '../../agents/stores.ts';
import {
  bufferBytes,
  type Bytes,
  type CheckedRange,
  decompress,
  fileBytes,
  type FileVersion,
  isSameVersion,
  joinedBytes,
  unpack,
} from '../../base/bytes.ts';
import { RethreadError } from '../../base/errors.ts';
import type { Facts } from '../../session/entries.ts';
import { intactPayload, readPayload, scanFrames } from './frames.ts';

export const ORIGINALS_VERSION = 1;
export const BLOCK_SIZE = 256 * 1024;

export interface OriginalsHeader {
  readonly version: number;
  readonly codec: 'brotli';
  readonly store: Store;
  readonly key: string;
}

/** A range of a kept file: the first `end - start` bytes of the block at `at`. */
export interface Extent extends CheckedRange {
  readonly at: number;
}

export interface KeptFile {
  /** Relative to the store. */
  readonly path: string;
  readonly version?: FileVersion;
  readonly extents: readonly Extent[];
}

interface State {
  /** From 1. Goes up when the agent changed or removed something that was kept. */
  readonly revision: number;
  readonly keptAt: number;
  readonly source: Source;
  /** From outside the logs. */
  readonly facts: Facts;
  readonly logs: readonly LogInfo[];
}

/** A source as it was at one time. `files` has logs by their name and side files by their path, vanished ones too. */
export interface Snapshot extends State {
  readonly files: ReadonlyMap<string, KeptFile>;
}

export interface FileChange extends Omit<KeptFile, 'extents'> {
  readonly name: string;
  /** How many leading extents stay. */
  readonly keep: number;
  readonly add: readonly (readonly [at: number, length: number, checksum: number])[];
}

export interface Commit extends State {
  /** The offset of the commit that this one builds on, or 0 if it lists every file whole. */
  readonly previous: number;
  readonly changes: readonly FileChange[];
}

type OpenFile = KeptFile & { readonly extents: Extent[] };

function applyChange(files: Map<string, OpenFile>, { name, path, version, keep, add }: FileChange): void {
  const extents = files.get(name)?.extents ?? [];
  if (extents.length < keep) return void files.delete(name);
  extents.length = keep;
  for (const [at, length, checksum] of add) {
    const start = extents.at(-1)?.end ?? 0;
    extents.push({ at, start, end: start + length, checksum });
  }
  files.set(name, { path, version, extents });
}

type PlacedCommit = Commit & { readonly at: number };

/** The state after the last commit, if nothing that it builds on was lost. */
function replay(chain: readonly PlacedCommit[]): Snapshot | undefined {
  const files = new Map<string, OpenFile>();
  for (const { changes } of chain) for (const change of changes) applyChange(files, change);
  const last = chain.at(-1);
  if (!last || chain[0]?.previous !== 0) return undefined;
  const { revision, keptAt, source, facts, logs } = last;
  return { revision, keptAt, source, facts, logs, files };
}

/** Everything kept of one source: the agent's own bytes, in every revision. The caller closes it. */
export class Originals {
  readonly path: string;
  readonly header?: OriginalsHeader;
  readonly latest?: Snapshot;
  /** The commits that `latest` is made of, oldest first. */
  readonly chain: readonly { readonly at: number }[] = [];
  /** Where the next frame goes. */
  readonly end: number;
  readonly file: Bytes;
  readonly #commits: readonly number[];
  #revisions?: readonly Snapshot[];
  #block?: { at: number; data: Buffer };

  /** A missing file reads as one that holds nothing. An `earlier` opening of it, even a closed one, may spare a scan. */
  constructor(file: string, earlier?: Originals) {
    this.path = file;
    this.file = fs.statSync(file, { throwIfNoEntry: false }) ? fileBytes(file) : bufferBytes(Buffer.alloc(0));
    if (earlier && isSameVersion(earlier.file.version, this.file.version)) {
      ({ header: this.header, latest: this.latest, chain: this.chain, end: this.end } = earlier);
      this.#commits = earlier.#commits;
      this.#revisions = earlier.#revisions;
      return;
    }
    const { frames, end } = scanFrames(this.file);
    const header = frames
      .flatMap(({ kind, at }) => (kind === 'H' && intactPayload(this.file, at)) || [])
      .at(-1);
    this.end = end;
    this.header = header && (JSON.parse(header.toString()) as OriginalsHeader);
    if ((this.header?.version ?? 0) > ORIGINALS_VERSION) {
      this.close();
      throw new RethreadError('refused', `${file} was written by a newer Rethread. Upgrade to read it.`);
    }
    this.#commits = frames.flatMap(({ kind, at }) => (kind === 'C' ? at : []));
    for (const at of this.#commits.toReversed()) {
      const chain = this.#chainTo(at);
      this.latest = replay(chain);
      this.chain = this.latest ? chain : [];
      if (this.latest) break;
    }
  }

  #commitAt(at: number): PlacedCommit | undefined {
    const payload = intactPayload(this.file, at);
    return payload && { ...unpack<Commit>(payload), at };
  }

  #chainTo(at: number): PlacedCommit[] {
    const chain: PlacedCommit[] = [];
    for (
      let commit = this.#commitAt(at);
      commit;
      commit = commit.previous ? this.#commitAt(commit.previous) : undefined
    )
      chain.push(commit);
    return chain.reverse();
  }

  /** The last state of each revision, oldest first. Only while this is open. */
  get revisions(): readonly Snapshot[] {
    return (this.#revisions ??= this.#findRevisions());
  }

  #findRevisions(): Snapshot[] {
    if (!this.latest || this.latest.revision === 1) return this.latest ? [this.latest] : [];
    const found = new Map<number, Snapshot>();
    for (const at of this.#commits.toReversed()) {
      const revision = this.#commitAt(at)?.revision;
      const snapshot = revision === undefined || found.has(revision) ? undefined : replay(this.#chainTo(at));
      if (snapshot) found.set(snapshot.revision, snapshot);
    }
    return [...found.values()].sort((a, b) => a.revision - b.revision);
  }

  extentData({ at, start, end }: Extent): Buffer {
    if (this.#block?.at !== at)
      this.#block = { at, data: decompress(readPayload(this.file, at), BLOCK_SIZE) };
    return this.#block.data.subarray(0, end - start);
  }

  isIntact({ extents }: KeptFile): boolean {
    return extents.every(({ at }) => intactPayload(this.file, at));
  }

  /** Valid until this is closed. */
  bytes({ extents }: KeptFile): Bytes {
    return joinedBytes(extents, (extent) => this.extentData(extent));
  }

  /** As `bytes`, with one unreadable line in place of each damaged block. For showing and indexing, never for copying. */
  salvage({ extents }: KeptFile): Bytes {
    return joinedBytes(extents, (extent) => {
      try {
        return this.extentData(extent);
      } catch (error) {
        if (!(error instanceof RethreadError && error.code === 'damaged')) throw error;
        const length = extent.end - extent.start;
        return Buffer.from(`${'[damaged]'.padEnd(length).slice(0, length - 1)}\n`);
      }
    });
  }

  close(): void {
    this.file.close();
  }
}
