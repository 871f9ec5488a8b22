import { type ChildProcess, spawn } from 'node:child_process';
import { SELF_COMMAND } from '../../core/base/build.ts';
import { type Env, placeVariables } from '../../core/base/places.ts';
import { isSyncOn } from '../../core/base/sync-file.ts';
import type { History } from '../../core/history/history.ts';
import { Changes } from '../changes.ts';

/** After a change here. An agent at work changes the history all the time, so this is also the shortest rest. */
const SOON_MS = 10_000;
/** For changes on other machines. It doubles after each failure, up to `LONGEST_MS`. */
const PERIODIC_MS = 60_000;
const LONGEST_MS = 30 * 60_000;
const PROGRESS_MS = 500;

/** Syncs while the server runs, if sync is set up. It does so in another process, since encrypting would hold up every call. */
export class BackgroundSync {
  /** Of the status. */
  readonly changes = new Changes();
  readonly #history: History;
  #timer?: NodeJS.Timeout;
  #isSoon = false;
  #failures = 0;
  /** Of the history after the last run. */
  #version?: string;
  #child?: ChildProcess;
  #running?: Promise<void>;
  #isClosed = false;

  constructor(history: History, changes: Changes) {
    this.#history = history;
    this.#schedule(0);
    changes.listen(() => {
      if (this.#running || this.#isSoon || this.#failures > 0 || !isSyncOn(history.places)) return;
      this.#isSoon = history.version !== this.#version;
      if (this.#isSoon) this.#schedule(SOON_MS);
    });
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => void this.run(), ms);
  }

  /** Resolves when a sync has ended, whatever its outcome: that is in the status. One that is under way will do. */
  run(env: Env = this.#history.env): Promise<void> {
    return (this.#running ??= this.#spawn(env)
      .then((isDone) => {
        this.#running = undefined;
        this.#isSoon = false;
        this.#failures = isDone ? 0 : this.#failures + 1;
        this.#schedule(Math.min(PERIODIC_MS * 2 ** this.#failures, LONGEST_MS));
        if (!this.#child || this.#isClosed) return;
        this.#child = undefined;
        this.#version = this.#history.version;
        this.changes.notify();
      })
      .catch(console.error));
  }

  /** False if the store could not be used at all. */
  async #spawn(env: Env): Promise<boolean> {
    if (!isSyncOn(this.#history.places)) return true;
    const [program, script] = SELF_COMMAND;
    const child = (this.#child = spawn(program, [script, 'sync', '--background'], {
      env: { ...env, ...placeVariables(this.#history.env) },
      cwd: this.#history.folder,
      stdio: 'ignore',
      windowsHide: true,
    }));
    const progress = setInterval(() => this.changes.notify(), PROGRESS_MS);
    const code = await new Promise((resolve) => child.once('error', resolve).once('exit', resolve));
    clearInterval(progress);
    return code === 0;
  }

  /** A sync that is cut short loses nothing. */
  async interrupt(): Promise<void> {
    this.#child?.kill();
    await this.#running;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#child?.kill();
  }
}
