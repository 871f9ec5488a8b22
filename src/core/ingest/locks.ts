// The locks of a refresh, which the system frees if their process dies. `conversation` is taken before `keeping`.
import path from 'node:path';
import { tryLock, withLock } from '../base/lock.ts';

type Work<T> = () => T | Promise<T>;

/** Only a look by `isScrubbing` can be in the way, and that is brief. */
const SCRUB_WAIT_MS = 1000;

export class Locks {
  readonly #folder: () => string;
  readonly #onTaken: () => void;

  /** `onTaken` runs before any work, since the last holder may have repaired a database. */
  constructor(folder: () => string, onTaken = () => {}) {
    this.#folder = folder;
    this.#onTaken = onTaken;
  }

  #file(name: string): string {
    return path.join(this.#folder(), `${name}.lock`);
  }

  async #run<T>(work: Work<T>): Promise<T> {
    this.#onTaken();
    return work();
  }

  /** Guards the first stage, which reads the stores and writes the catalog. */
  conversation<T>(work: Work<T>): Promise<T> {
    return withLock(this.#file('conversation'), () => this.#run(work));
  }

  /** Guards the originals, and the merging of the word index. */
  keeping<T>(work: Work<T>): Promise<T> {
    return withLock(this.#file('keeping'), () => this.#run(work));
  }

  both<T>(work: Work<T>): Promise<T> {
    return this.conversation(() => this.keeping(work));
  }

  /** Undefined, and nothing done, if another process is keeping and this one `mayWait` for no copying. */
  async keepingIf<T>(mayWait: boolean, work: Work<T>): Promise<T | undefined> {
    if (mayWait) return this.keeping(work);
    const release = tryLock(this.#file('keeping'));
    return release && this.#run(work).finally(release);
  }

  /** Under the keeping lock. Tells other processes that a write to the index would have to wait for this work. */
  scrubbing<T>(work: () => T): T {
    const release = tryLock(this.#file('scrubbing'), SCRUB_WAIT_MS);
    try {
      return work();
    } finally {
      release?.();
    }
  }

  get isScrubbing(): boolean {
    const release = tryLock(this.#file('scrubbing'));
    release?.();
    return !release;
  }

  /** At most one process waits behind the one that is keeping. Any more would have nothing to add. */
  async keepingUnlessQueued(work: Work<unknown>): Promise<void> {
    const leaveQueue = tryLock(this.#file('keeping-queue'));
    if (leaveQueue) await this.keeping(() => (leaveQueue(), work()));
  }
}
