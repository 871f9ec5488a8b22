import type { LogInfo, Source } from '../../agents/agent.ts';
import type { Store } from '../../agents/profiles.ts';
import {
  bufferBytes,
  type Bytes,
  type CheckedRange,
  decompress,
  fileBytes,
  type FileVersion,
  joinedBytes,
  unpack,
} from '../../base/bytes.ts';
import { isMissing, RethreadError } from '../../base/errors.ts';
import { logName } from '../../reading/open-logs.ts';
import type { Facts } from '../../session/entries.ts';
import { intactPayload, readPayload, scanFrames } from './frames.ts';

export const ORIGINALS_VERSION = 1;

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
  /** The offset of the commit before, or 0. */
  readonly previous: number;
  readonly changes: readonly FileChange[];
}

function applyChange(files: Map<string, KeptFile>, { name, path, version, keep, add }: FileChange): void {
  const extents = files.get(name)?.extents.slice(0, keep) ?? [];
  if (extents.length < keep) return void files.delete(name);
  for (const [at, length, checksum] of add) {
    const start = extents.at(-1)?.end ?? 0;
    extents.push({ at, start, end: start + length, checksum });
  }
  files.set(name, { path, version, extents });
}

/** Everything kept of one source: the agent's own bytes, in every revision. The caller closes it. */
export class Originals {
  readonly header?: OriginalsHeader;
  /** The last state of each revision, oldest first. */
  readonly revisions: Snapshot[] = [];
  /** Where the next frame goes. */
  readonly end: number;
  readonly lastCommit: number = 0;
  readonly file: Bytes;
  /** Whether a new commit can build on `latest`. */
  isWhole = true;
  #block?: { at: number; data: Buffer };

  /** A missing file reads as one that holds nothing. */
  constructor(file: string) {
    try {
      this.file = fileBytes(file);
    } catch (error) {
      if (!isMissing(error)) throw error;
      this.file = bufferBytes(Buffer.alloc(0));
    }
    const { frames, end } = scanFrames(this.file);
    this.end = end;
    for (const { kind, at } of frames) {
      const payload = kind === 'B' ? undefined : intactPayload(this.file, at);
      if (payload && kind === 'H') this.header = JSON.parse(payload.toString()) as OriginalsHeader;
      if ((this.header?.version ?? 0) > ORIGINALS_VERSION) {
        this.close();
        throw new RethreadError('refused', `${file} was written by a newer Rethread. Upgrade to read it.`);
      }
      if (!payload || kind !== 'C') continue;
      this.#apply(unpack<Commit>(payload));
      this.lastCommit = at;
    }
  }

  #apply({ previous, changes, ...state }: Commit): void {
    const { latest } = this;
    // After a lost commit, the changes that follow no longer describe the files that we know.
    const files = new Map(previous === this.lastCommit && this.isWhole ? latest?.files : []);
    for (const change of changes) applyChange(files, change);
    this.isWhole = state.logs.every((log) => files.has(logName(log)));
    if (!this.isWhole) return;
    if (latest?.revision === state.revision) this.revisions.pop();
    this.revisions.push({ ...state, files });
  }

  get latest(): Snapshot | undefined {
    return this.revisions.at(-1);
  }

  extentData({ at, start, end }: Extent): Buffer {
    if (this.#block?.at !== at) this.#block = { at, data: decompress(readPayload(this.file, at)) };
    return this.#block.data.subarray(0, end - start);
  }

  /** Valid until this is closed. */
  bytes({ extents }: KeptFile): Bytes {
    return joinedBytes(extents, (extent) => this.extentData(extent));
  }

  close(): void {
    this.file.close();
  }
}
