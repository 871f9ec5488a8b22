import { ProjectionBatch } from '../index/projections/projections.ts';
import type { Storage } from './storage.ts';
import type { Problem } from './stores.ts';

/** One thread's share of a stage. It gathers writes and commits them in batches. */
export interface StageRunner<Job> {
  /** A source that cannot be read is a problem to report. A failure to write is thrown. */
  run(job: Job): Promise<Problem | undefined> | Problem | undefined;
  flush(): Promise<void> | void;
}

export interface Stage<Job> {
  readonly name: 'conversation' | 'keeping' | 'revisions';
  start(storage: Storage, onBytes: (bytes: number) => void): StageRunner<Job>;
}

/** Not `performance.now`, whose module takes time to load. */
const nowMs = () => process.uptime() * 1000;

/** Changes to the index that are prepared outside its write lock, and committed together. */
export class IndexWriter {
  readonly projections: ProjectionBatch;
  readonly #storage: Storage;
  readonly #writes: (() => unknown)[] = [];
  /** The error of a commit, which must not be blamed on the source being read. */
  #failure?: unknown;
  /** At random, or threads that start together would all want to commit at once. */
  #allowedMs = 50 * 4 ** Math.random();
  #startedAt = nowMs();

  constructor(storage: Storage) {
    this.#storage = storage;
    this.projections = new ProjectionBatch(storage.index.db);
  }

  later(write: () => unknown): void {
    this.#writes.push(write);
  }

  /** Small batches at first, so that the newest sessions show at once; then large ones, which make fewer segments. */
  get isDue(): boolean {
    return this.projections.isFull || nowMs() - this.#startedAt > this.#allowedMs;
  }

  /** `first` runs before the transaction, and its failure counts as the commit's. */
  commit(first?: () => void): void {
    const writes = [...this.#writes.splice(0), this.projections.finish()];
    try {
      first?.();
      this.#storage.index.db.write(() => writes.forEach((write) => write()));
    } catch (error) {
      throw (this.#failure = error);
    }
    this.#allowedMs = Math.min(3000, this.#allowedMs * 4);
    this.#startedAt = nowMs();
  }

  /** Throws an error again if it is of Rethread's own storage, and so no problem of one source. */
  rethrowOwn(error: unknown): void {
    if (error === this.#failure || this.#storage.isOwnDamage(error)) throw error;
  }
}
