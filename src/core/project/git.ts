// How git is started, whatever the environment and the repository's own settings say.
import { RethreadError } from '../base/errors.ts';
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';

/** Set inside git's hooks, where they would point every call at that one repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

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
