import type { History } from '../../core/history/history.ts';

/** A picker that was left open looks for new sessions again at the first key after this long. */
const STALE_MS = 20_000;
/** While an agent is at work, its log is read again this often, so that its state stays true. */
const BEHIND_MS = 4000;
/** Another process counts as indexing until it has written nothing for this long. */
const QUIET_MS = 2000;

/** Has the history refreshed by another process, and tells when that has changed something. */
export class Indexing {
  readonly #history: History;
  readonly #onEnd: () => void;
  #version: string;
  #statesVersion = 0;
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

  startIfStale(afterMs = STALE_MS): void {
    if (this.#isRunning || performance.now() - this.#endedAt < afterMs) return;
    this.#isRunning = true;
    const end = () => {
      [this.#isRunning, this.#endedAt] = [false, performance.now()];
      this.#onEnd();
    };
    // Starting a process takes milliseconds, so the frame comes first.
    setImmediate(() => void this.#history.refresher.refreshInBackground(end).catch(end));
  }

  /** Whether anything was written, or a session changed its state, since this was last asked. */
  hasChanged(): boolean {
    const states = this.#history.checkStates();
    const { version, statesVersion } = this.#history;
    const hasNewState = statesVersion !== this.#statesVersion;
    this.#statesVersion = statesVersion;
    if (hasNewState || states.isBehind) this.startIfStale(hasNewState ? 0 : BEHIND_MS);
    if (version === this.#version) return hasNewState;
    [this.#version, this.#changedAt] = [version, performance.now()];
    return true;
  }
}
