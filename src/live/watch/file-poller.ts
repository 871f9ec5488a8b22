import fs from 'node:fs';

const POLL_MS = 1000;
/** The files that changed last are checked at every poll. */
const NEWEST_FILES = 32;
/** So are this many of the others, in turn, since an old session may be resumed. */
const OTHER_FILES = 200;

export interface FileState {
  readonly size: number;
  readonly ctimeMs: number;
}

/** For a file that has not been looked at. The next poll reports it. */
export const UNKNOWN_STATE: FileState = { size: -1, ctimeMs: Number.MAX_SAFE_INTEGER };

/**
 * Notices appends to a file that its writer keeps open, which a folder watch reports only on Linux. It uses `stat`
 * alone. A watch on the file would open it, and closing that would drop this process's SQLite locks on it.
 */
export class FilePoller {
  readonly #onChange: () => void;
  #states = new Map<string, FileState>();
  #newest: string[] = [];
  #others: Iterator<string, undefined> = [].values();
  #isScheduled = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Replaces the files. With none, it stops. */
  watch(states: ReadonlyMap<string, FileState>): void {
    this.#states = new Map(states);
    const byAge = [...states].sort(([, a], [, b]) => b.ctimeMs - a.ctimeMs);
    this.#newest = byAge.slice(0, NEWEST_FILES).map(([file]) => file);
    this.#schedule();
  }

  add(file: string, state = this.#states.get(file) ?? UNKNOWN_STATE): void {
    this.#states.set(file, state);
    this.#newest = [...new Set([file, ...this.#newest])].slice(0, NEWEST_FILES);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#isScheduled || this.#states.size === 0) return;
    this.#isScheduled = true;
    setTimeout(() => void this.#poll(), POLL_MS).unref();
  }

  async #poll(): Promise<void> {
    const others = Array.from({ length: OTHER_FILES }, () => this.#others.next().value);
    if (others.includes(undefined)) this.#others = this.#states.keys();
    let hasChanged = false;
    for (const file of new Set([...this.#newest, ...others.filter((file) => file !== undefined)])) {
      const stats = await fs.promises.stat(file).catch(() => undefined);
      const known = this.#states.get(file);
      if (!stats) this.#states.delete(file);
      else if (known && (stats.size !== known.size || stats.ctimeMs !== known.ctimeMs)) {
        this.add(file, { size: stats.size, ctimeMs: stats.ctimeMs });
        hasChanged = true;
      }
    }
    this.#isScheduled = false;
    this.#schedule();
    if (hasChanged) this.#onChange();
  }
}
