import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { isRunning, processTree } from '../../../core/agents/toolkit/processes.ts';
import { codeOf } from '../../../core/base/errors.ts';
import { invocationOf, outputOf, systemProgram } from '../../../core/base/invocation.ts';
import type { AcpLaunch } from './launch.ts';

const HAS_GROUPS = process.platform !== 'win32';

const STDERR_KEPT = 600;

/** Each signal, and how many milliseconds it is given. */
const ENDING = [
  ['SIGTERM', 2500],
  ['SIGKILL', 1000],
] as const;

function killTree(pid: number): void {
  const { env } = process;
  // It fails if the process has ended meanwhile.
  outputOf(systemProgram('taskkill.exe', env), ['/pid', String(pid), '/t', '/f'], { env }).catch(
    () => undefined,
  );
}

/** An agent's program, with all that it starts. */
export class AgentProcess {
  readonly input: WritableStream<Uint8Array>;
  readonly output: ReadableStream<Uint8Array>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  #stderr = '';
  #closing?: Promise<void>;

  constructor(launch: AcpLaunch) {
    const { cwd, env } = launch;
    const { file, args, ...quoting } = invocationOf(launch.program, launch.args, env);
    // In a process group of its own, so that ending it ends what it started.
    const child = spawn(file, args, {
      ...quoting,
      cwd,
      env: { ...env, PWD: cwd },
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    this.#child = child;
    const note = (text: string) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT));
    child.stderr.setEncoding('utf8').on('data', note);
    this.#ended = new Promise((resolve) => {
      child.once('exit', () => resolve());
      child.on('error', (error) => {
        note(error.message);
        resolve();
      });
    });
    this.input = Writable.toWeb(child.stdin);
    this.output = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    // What it left behind may hold its output open.
    void this.#ended.then(() => this.#closing ?? this.#signal('SIGKILL'));
  }

  /** For the user, once it has ended: its exit code and its last words. */
  howItStopped(label: string): string {
    const said = stripVTControlCharacters(this.#stderr).trim();
    const status = this.#child.exitCode ? ` with exit code ${this.#child.exitCode}` : '';
    return `${label} stopped${status}.${said && `\n${said}`}`;
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode } = this.#child;
    if (!pid) return;
    try {
      if (HAS_GROUPS) process.kill(-pid, signal);
      // Windows has no gentle signal: the end of its input has asked the agent to stop.
      else if (signal === 'SIGKILL' && exitCode === null) killTree(pid);
    } catch (error) {
      if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
    }
  }

  /** Gives the agent a moment to save its session. An adapter's children write and lock that, so they get it too. */
  end(hangUp: () => void): Promise<void> {
    return (this.#closing ??= this.#end(hangUp));
  }

  async #end(hangUp: () => void): Promise<void> {
    const { pid, exitCode, signalCode, stdin } = this.#child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return this.#ended;
    const family = processTree(pid);
    hangUp();
    stdin.destroy();
    for (const [signal, patience] of ENDING) {
      this.#signal(signal);
      const deadline = performance.now() + patience;
      while (family.some((member) => isRunning(member)) && performance.now() < deadline) await sleep(20);
    }
    await this.#ended;
  }
}
