import type { Database } from '../../base/sqlite.ts';
import type { Entry } from '../../session/entries.ts';
import type { Owner } from '../words/segment-table.ts';

/** Something that the index derives from the entries of each chunk, in tables of its own. */
export interface Projection {
  readonly name: string;
  /** Raise it when the tables or their content change. They are then made anew, and nothing else is. */
  readonly version: number;
  /** The SQL that creates its tables. */
  readonly schema: string;
  /** Filled in before a command answers, from entries that may lack tool output. The others may follow in the background. */
  readonly isUrgent?: true;
  start(db: Database): Batch;
  /** Removes what it has of a chunk. */
  drop?(db: Database, chunk: number): void;
  /** After a deletion, removes whatever `drop` has left of a session's words. */
  scrub?(db: Database): void;
}

/** Gathers rows outside the write lock, possibly on another thread. */
export interface Batch {
  /** `position` is that of the first entry. The owner's ids are filled in only when the batch is written. */
  add(owner: Owner, entries: readonly Entry[], position: number): void;
  /** Whether it holds as much as it should before it is written. */
  isFull?(): boolean;
  /** Starts anew, and returns what writes the rows within a transaction. */
  finish(): () => void;
}
