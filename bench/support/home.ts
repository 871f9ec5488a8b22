import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { type JsonObject, object } from '../../src/core/base/json.ts';
import { type Corpus, linkCorpus } from '../corpus/corpus.ts';
import { cpuMsOfEndedChildren } from './processes.ts';

export type Command = readonly [program: string, ...args: string[]];

export interface Ran {
  /** From spawning the process to its end. */
  readonly ms: number;
  readonly cpuMs: number;
  readonly output: string;
}

interface RunOptions {
  readonly env?: Home['env'];
  readonly cwd?: string;
  /** For output that may be too large to hold. */
  readonly keepsOnlyEnd?: boolean;
}

const AGENT_FOLDERS = /^\.(claude|codex)\//;

export const jsonOf = ({ output }: Ran): JsonObject => object(JSON.parse(output));

/** A scratch home, and the whole environment of whatever runs in it. */
export class Home {
  readonly folder: string;
  readonly env: Readonly<Record<string, string>>;

  constructor(scratch: string) {
    const folder = (this.folder = fs.mkdtempSync(path.join(scratch, 'home-')));
    this.env = { HOME: folder, PATH: path.join(folder, 'bin'), LANG: 'C.UTF-8', TZ: 'UTC' };
  }

  /** Leaves it with the corpus and nothing else. */
  reset(corpus: Corpus): this {
    this.remove();
    fs.mkdirSync(this.folder);
    linkCorpus(corpus, this.folder);
    return this;
  }

  /** Fails unless the command exits with 0. */
  async run([program, ...args]: Command, { env, cwd, keepsOnlyEnd }: RunOptions = {}): Promise<Ran> {
    const cpuBefore = cpuMsOfEndedChildren();
    const start = performance.now();
    const child = spawn(program, args, {
      cwd: cwd ?? this.folder,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [output, errors]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on('data', (bytes: Buffer) => {
      output.push(bytes);
      if (keepsOnlyEnd && output.length > 2) output.shift();
    });
    child.stderr.on('data', (bytes: Buffer) => errors.push(bytes));
    await once(child, 'close');
    const ms = performance.now() - start;
    if (child.exitCode !== 0) {
      const ending = child.signalCode ?? child.exitCode;
      throw new Error(
        `${[program, ...args].join(' ')} ended with ${ending}: ${Buffer.concat(errors).toString()}`,
      );
    }
    return { ms, cpuMs: cpuMsOfEndedChildren() - cpuBefore, output: Buffer.concat(output).toString() };
  }

  /** The disk blocks of every file outside the agents' stores. */
  diskBytes(): number {
    return fs
      .readdirSync(this.folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => !AGENT_FOLDERS.test(file))
      .reduce((sum, file) => sum + fs.lstatSync(path.join(this.folder, file)).blocks * 512, 0);
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }
}
