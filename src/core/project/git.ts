// How git is started, whatever the environment and the repository's own settings say.
import { messageOf, RethreadError } from '../base/errors.ts';
import { invocationOf, outputOf } from '../base/invocation.ts';
import { object, string } from '../base/json.ts';
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';

/** Set inside git's hooks, where they would point every call at that one repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;
const QUESTION_MS = 3000;

interface GitCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Env;
}

/** `purpose` starts the error for when git is not installed. */
export function gitCommand(env: Env, purpose: string, args: readonly string[]): GitCommand {
  const program = findProgram('git', env);
  if (!program) throw new RethreadError('unavailable', `${purpose} needs git, which is not on PATH.`);
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  // A repository's own settings could name a program as its file monitor.
  return { program, args: ['-c', 'core.fsmonitor=false', ...args], env: own };
}

/** Runs git to its end, and gives what it printed. */
export async function git(cwd: string, env: Env, ...given: string[]): Promise<string> {
  const { program, args, env: own } = gitCommand(env, 'This', given);
  try {
    return await outputOf(program, args, { cwd, env: own, maxBuffer: Infinity });
  } catch (error) {
    const reason = string(object(error).stderr)?.trim() ?? messageOf(error);
    throw new RethreadError('unavailable', `git failed in ${cwd}: ${reason}`, { cause: error });
  }
}

export interface GitPlace {
  readonly cwd: string;
  readonly env: Env;
  /** In milliseconds. */
  readonly timeout?: number;
}

function spawnGit({ cwd, env, timeout }: GitPlace, given: readonly string[], input?: Buffer) {
  // A partial clone would otherwise fetch what it lacks.
  const offline = { ...env, GIT_NO_LAZY_FETCH: '1', LC_ALL: 'C' };
  const command = gitCommand(offline, 'This', ['--no-optional-locks', ...given]);
  const { file, args, ...quoting } = invocationOf(command.program, command.args, env);
  const options = { cwd, env: command.env, input, timeout, maxBuffer: Infinity, windowsHide: true };
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return spawnSync(file, args, { ...quoting, ...options, encoding: 'utf8' });
}

/** Blocks until a command that writes nothing has ended. It throws only if git could not be run, or took too long. */
export function runGit(place: GitPlace, args: readonly string[], input?: Buffer) {
  const { status, stdout, stderr, error } = spawnGit(place, ['-c', 'core.quotePath=false', ...args], input);
  if (status !== null) return { status, stdout, stderr };
  const reason = object(error).code === 'ETIMEDOUT' ? 'It took too long.' : messageOf(error);
  throw new RethreadError('unavailable', `git ${args[0]} failed in ${place.cwd}. ${reason}`, {
    cause: error,
  });
}

/** As `runGit`, for a command that must succeed. */
export function gitOutput(place: GitPlace, args: readonly string[]): string {
  const { status, stdout, stderr } = runGit(place, args);
  if (status !== 0) throw new RethreadError('unavailable', `git failed in ${place.cwd}: ${stderr.trim()}`);
  return stdout;
}

/** For a quick question that can go unanswered: undefined if git is missing, fails or is slow. It writes nothing. */
export function askGit(cwd: string, env: Env, ...args: string[]): string | undefined {
  if (!findProgram('git', env)) return undefined;
  const { status, stdout } = spawnGit({ cwd, env, timeout: QUESTION_MS }, args);
  return status === 0 ? stdout : undefined;
}
