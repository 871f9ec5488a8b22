import type { History } from '../../core/history/history.ts';

/** A picker that was left open looks for new sessions again at the first key after this long. */
const STALE_MS = 20_000;
/** Another process counts as indexing until it has written nothing for this long. */
const QUIET_MS = 2000;

/** Has the history refreshed by another process, and tells when that has changed something. */
export class Indexing {
  readonly #history: History;
  readonly #onEnd: () => void;
  #version: string;
  #isRunning = false;
  #endedAt: number;
  #changedAt = -Infinity;

  /** Without `refreshes`, it only watches what other processes do. */
  constructor(history: History, refreshes: boolean, onEnd: () => void) {
    this.#endedAt = refreshes ? -Infinity : Infinity;
    this.#history = history;
    this.#onEnd = onEnd;
    this.#version = history.version;
  }

  get isBusy(): boolean {
    return (
      this.#isRunning ||
      (performance.now() - this.#changedAt < QUIET_MS && !this.#history.refresher.isComplete)
    );
  }

  startIfStale(): void {
    if (this.#isRunning || performance.now() - this.#endedAt < STALE_MS) return;
    this.#isRunning = true;
    const end = () => {
      [this.#isRunning, this.#endedAt] = [false, performance.now()];
      this.#onEnd();
    };
    // Starting a process takes milliseconds, so the frame comes first.
    setImmediate(() => void this.#history.refresher.refreshInBackground(end).catch(end));
  }

  /** Whether anything was written since this was last asked. */
  hasChanged(): boolean {
    const { version } = this.#history;
    if (version === this.#version) return false;
    [this.#version, this.#changedAt] = [version, performance.now()];
    return true;
  }
}
