// How to start a program that `findProgram` found. Windows starts a `.cmd` file only through cmd.exe, which obeys its arguments.
import type { ExecFileOptions } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as escape from 'cross-spawn/lib/util/escape.js';
import * as readCmdShim from 'read-cmd-shim';
import { RethreadError } from './errors.ts';
import type { Env } from './places.ts';
import { findProgram, variableIn } from './programs.ts';

export interface Invocation {
  readonly file: string;
  readonly args: string[];
  /** The arguments are already quoted. */
  readonly windowsVerbatimArguments: boolean;
}

/** cmd.exe ends its line at a line break, and the library miscounts several backslashes before a quote. */
const UNQUOTABLE = /[\r\n]|\\\\(?:"|$)/;

/** What one of npm's launchers would run, so that no shell has to read the arguments. */
function behindLauncher(launcher: string, env: Env): [string, ...string[]] | undefined {
  let target: string;
  try {
    target = path.resolve(launcher, '..', ...readCmdShim.sync(launcher).split('\\'));
  } catch {
    return undefined;
  }
  if (/\.exe$/i.test(target)) return [target];
  // One that sets variables or gives Node options has to run itself.
  const text = fs.readFileSync(launcher, 'utf8');
  const isPlainNode =
    /^\s*SET "_prog=node"/m.test(text) && /"%_prog%" +"%dp0%/.test(text) && !/^@SET /m.test(text);
  const node = isPlainNode && findProgram('node', env);
  return node ? [node, target] : undefined;
}

export function invocationOf(
  program: string,
  args: readonly string[],
  env: Env,
  platform = process.platform,
): Invocation {
  const isBatch = platform === 'win32' && /\.(?:cmd|bat)$/i.test(program);
  const direct: [string, ...string[]] | undefined = isBatch ? behindLauncher(program, env) : [program];
  if (direct)
    return { file: direct[0], args: [...direct.slice(1), ...args], windowsVerbatimArguments: false };
  const unquotable = args.find((arg) => UNQUOTABLE.test(arg));
  if (unquotable !== undefined)
    throw new RethreadError(
      'refused',
      `${program} is a batch file, which cannot be given ${JSON.stringify(unquotable.slice(0, 60))} safely. Set the agent's "command" to the program that it runs.`,
    );
  // A launcher hands its arguments on, and cmd.exe then reads them a second time.
  const line = [escape.command(program), ...args.map((arg) => escape.argument(arg, true))].join(' ');
  return {
    file: systemProgram('cmd.exe', env),
    args: ['/d', '/v:off', '/s', '/c', `"${line}"`],
    windowsVerbatimArguments: true,
  };
}

/** By its whole path, because Windows looks for a bare name in the current folder first. */
export const systemProgram = (name: string, env: Env): string =>
  path.win32.join(variableIn(env, 'SystemRoot', 'win32') ?? 'C:\\Windows', 'System32', name);

/** Runs a program to its end, with no input. A failure carries `stdout` and `stderr`. */
export async function outputOf(
  program: string,
  given: readonly string[],
  options: Pick<ExecFileOptions, 'cwd' | 'timeout' | 'maxBuffer'> & { readonly env: Env },
): Promise<string> {
  const { file, args, ...quoting } = invocationOf(program, given, options.env);
  const { execFile } = process.getBuiltinModule('node:child_process');
  const running = promisify(execFile)(file, args, { ...options, ...quoting, windowsHide: true });
  running.child.stdin?.end();
  return (await running).stdout;
}
