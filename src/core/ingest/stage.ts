import type { SegmentBuilder } from '../index/words/segment-builder.ts';
import { FULL_SEGMENT, FULL_SEGMENT_DOCUMENTS } from '../index/words/segment-table.ts';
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

/** Small batches at first, so that the newest sessions show at once; then large ones, which make fewer segments. */
export class BatchClock {
  #allowedMs = 100;
  #startedAt = nowMs();

  isDue(...builders: SegmentBuilder<unknown>[]): boolean {
    return (
      builders.some(
        ({ size, documentCount }) => size > FULL_SEGMENT || documentCount > FULL_SEGMENT_DOCUMENTS,
      ) || nowMs() - this.#startedAt > this.#allowedMs
    );
  }

  restart(): void {
    this.#allowedMs = Math.min(3000, this.#allowedMs * 4);
    this.#startedAt = nowMs();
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
