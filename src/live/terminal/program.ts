import path from 'node:path';
import { type IPty, spawn } from '@lydell/node-pty';
import { foregroundGroup } from '../../core/agents/toolkit/processes.ts';
import { invocationOf } from '../../core/base/invocation.ts';
import type { Env } from '../../core/base/places.ts';
import type { Size } from './model.ts';
import { patientWriter, readToEndOnClose } from './pty-streams.ts';

/** The program is paused while this many characters wait to be shown. */
const MOST_UNSHOWN = 1 << 18;
const HANG_UP_MS = 3000;

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Env;
}

/** A program on a PTY. */
export class Program {
  /** Resolves once its last output is shown. A signal counts as 128 plus its number, as in a shell. */
  readonly exited: Promise<number>;
  readonly write: (data: string | Buffer) => void;
  readonly #name: string;
  readonly #pty: IPty;
  #isRunning = true;

  constructor({ program, args, cwd, env }: Command, size: Size, show: (output: string) => Promise<void>) {
    const { file, args: words, windowsVerbatimArguments } = invocationOf(program, args, env);
    const pty = spawn(file, windowsVerbatimArguments ? words.join(' ') : words, {
      name: env.TERM,
      ...size,
      cwd,
      env: { ...env },
    });
    this.#pty = pty;
    this.write = patientWriter(pty);
    this.#name = path.basename(program);
    let unshown = 0;
    let shown = Promise.resolve();
    const onData = (output: string) => {
      unshown += output.length;
      if (unshown > MOST_UNSHOWN) pty.pause();
      shown = show(output).then(() => {
        unshown -= output.length;
        if (unshown <= MOST_UNSHOWN / 2) pty.resume();
      });
    };
    pty.onData(onData);
    readToEndOnClose(pty, onData);
    this.exited = new Promise((resolve) =>
      pty.onExit(({ exitCode, signal }) => {
        this.#isRunning = false;
        resolve(shown.then(() => (signal ? 128 + signal : exitCode)));
      }),
    );
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** For a shell: whether a command is in the foreground, or has replaced the shell with `exec`. Windows does not say. */
  get hasJob(): boolean | undefined {
    if (!this.#isRunning) return false;
    if (process.platform === 'win32') return undefined;
    if (path.basename(this.#pty.process || this.#name) !== this.#name) return true;
    // A script or a subshell has the shell's own name, but a process group of its own.
    return (foregroundGroup(this.pid) ?? this.pid) !== this.pid;
  }

  resize({ cols, rows }: Size): void {
    try {
      if (this.#isRunning) this.#pty.resize(cols, rows);
    } catch {
      // It has closed its terminal, and is about to end.
    }
  }

  #signal(signal: NodeJS.Signals): void {
    if (!this.#isRunning) return;
    try {
      process.kill(-this.pid, signal);
    } catch {
      // It has no group of its own yet, or has just ended.
      this.#pty.kill(process.platform === 'win32' ? undefined : signal);
    }
  }

  /** Hangs up, as closing a terminal window does, and kills what ignores that. */
  async end(): Promise<void> {
    this.#signal('SIGHUP');
    const timer = setTimeout(() => this.#signal('SIGKILL'), HANG_UP_MS);
    await this.exited;
    clearTimeout(timer);
  }
}
