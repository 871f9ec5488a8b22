import type fs from 'node:fs';
import { checksum } from '../../base/bytes.ts';
import type { Source } from '../agent.ts';
import { type Listing, StoreScan } from './store-scan.ts';

/** All that a scan asked of its store, and the answers. Plain data. */
export interface Trace {
  readonly folders: string[];
  /** For each folder, a checksum of its names. */
  readonly names: number[];
  readonly files: string[];
  /** For each file, its size and change time. */
  readonly states: number[];
}

/** What `sourcesIn` found, by the first of its files. Plain data. */
export type Found = Partial<Record<string, [stamp: string, sources: Source[]]>>;

const sumOf = ({ files, folders }: Listing) => checksum(`${files.join('/')}//${folders.join('/')}`);

/** Notes what discovery looks at. While that stays as it was, discovery would find the same. */
export class TracingScan extends StoreScan {
  readonly trace: Trace = { folders: [], names: [], files: [], states: [] };
  readonly found: Found = {};
  foundBefore: Found = {};

  override sourcesIn(files: readonly string[], find: () => Source[]): Source[] {
    const [key = ''] = files;
    const { stamp } = this.measure(files);
    const before = this.foundBefore[key];
    const known = this.problems.length;
    const sources = before?.[0] === stamp ? before[1] : find();
    if (this.problems.length === known) this.found[key] = [stamp, sources];
    return sources;
  }

  override list(folder: string): Listing {
    const listing = super.list(folder);
    this.trace.folders.push(folder);
    this.trace.names.push(sumOf(listing));
    return listing;
  }

  override stat(file: string): fs.Stats | undefined {
    const stats = super.stat(file);
    this.trace.files.push(file);
    this.trace.states.push(stats?.size ?? -1, stats?.ctimeMs ?? -1);
    return stats;
  }

  /** Whoever asks for a file's path is about to read it. */
  override resolve(file: string): string {
    this.stat(file);
    return super.resolve(file);
  }
}

/** Takes half the time of discovering the sources and comparing them with the index. */
export function stillHolds(root: string, { folders, names, files, states }: Trace): boolean {
  const scan = new StoreScan(root);
  for (let at = 0; at < files.length; at++) {
    const stats = scan.stat(files[at]!);
    if ((stats?.size ?? -1) !== states[at * 2] || (stats?.ctimeMs ?? -1) !== states[at * 2 + 1]) return false;
  }
  return folders.every((folder, at) => sumOf(scan.list(folder)) === names[at]) && scan.problems.length === 0;
}
