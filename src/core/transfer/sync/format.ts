// The names and contents of a store's objects. docs/sync.md describes them.
import type { JournalEvent } from '../../library/journal.ts';
import type { Condition, Pack } from '../../library/sync/packs.ts';
import type { StreamDescription } from '../../library/sync/streams.ts';

export const SYNC_VERSION = 1;

/** A series as far as one device had read it. */
export interface SeriesHead {
  readonly id: string;
  readonly device: string;
  readonly number: number;
  readonly mac: string;
  readonly time: number;
  readonly isClosed: boolean;
}

/** What one device tells the others. News may be taken in in any order, and again. */
export interface News {
  readonly streams?: readonly StreamDescription[];
  readonly packs?: readonly Pack[];
  readonly conditions?: Partial<Record<Condition, readonly string[]>>;
  /** All but those that hold a title or a note, which go in a pack so that they can be removed. */
  readonly events?: readonly JournalEvent[];
  /** Batches that the writer could not read. Whoever has read one answers with a checkpoint. */
  readonly doubts?: readonly (readonly [series: string, number: number])[];
  /** Makes it a checkpoint: it says again all that these series have said so far. */
  readonly restates?: readonly SeriesHead[];
}

export interface Batch extends News {
  readonly version: number;
  readonly device: string;
  /** The MAC of the batch before it. */
  readonly previous: string;
  readonly time: number;
  readonly running: readonly string[];
}

export const KEYS_FOLDER = 'keys';

export const randomName = (): string => crypto.randomUUID().replaceAll('-', '');

export const isSeriesId = (name: string): boolean => /^[\da-f]{32}$/.test(name);

/** A hundred batches to a folder, since over SFTP a listing cannot start in the middle. */
export function batchKey(series: string, number: number): string {
  const digits = String(number).padStart(10, '0');
  return `${series}/log/${digits.slice(0, 8)}/${digits}`;
}

export const packKey = (series: string): string => `${series}/data/${randomName()}`;

export const holdsText = ({ kind, field, value }: JournalEvent): boolean =>
  value !== null && ((kind === 'session' && field === 'title') || (kind === 'note' && field === 'text'));
