import type { Storage } from '../storage.ts';
import type { Problem } from './stores.ts';

/** One thread's share of a stage. It gathers writes and commits them in batches. */
export interface StageRunner<Job> {
  /** A source that cannot be read is a problem to report. A failure to write is thrown. */
  run(job: Job): Promise<Problem | undefined> | Problem | undefined;
  flush(): Promise<void> | void;
}

export interface Stage<Job> {
  readonly name: 'conversation' | 'keeping';
  start(storage: Storage, onBytes: (bytes: number) => void): StageRunner<Job>;
}

/** Small batches at first, so that the newest sessions show at once; then large ones, which index faster. */
export class BatchClock {
  #allowedMs = 30;
  #startedAt = performance.now();
  #bytes = 0;

  add(bytes: number): void {
    this.#bytes += bytes;
  }

  get isDue(): boolean {
    return this.#bytes > 8 * 1024 * 1024 || performance.now() - this.#startedAt > this.#allowedMs;
  }

  restart(): void {
    this.#allowedMs = Math.min(500, this.#allowedMs * 2);
    this.#startedAt = performance.now();
    this.#bytes = 0;
  }
}

/** Wraps a failure of Rethread's own storage, so that it is not blamed on the source being read. */
export class WriteFailure extends Error {}

export function writing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new WriteFailure(error instanceof Error ? error.message : String(error), { cause: error });
  }
}
