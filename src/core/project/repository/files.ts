import fs from 'node:fs';
import path from 'node:path';
import { messageOf, RethreadError } from '../../base/errors.ts';
import { outputOf } from '../../base/invocation.ts';
import { object, string } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { type Env, findPlaces } from '../../base/places.ts';
import { findProgram } from '../../base/programs.ts';

/** Set inside git's hooks, where they would point every call at that one repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

async function git(cwd: string, env: Env, ...args: string[]): Promise<string> {
  const program = findProgram('git', env);
  if (!program)
    throw new RethreadError('unavailable', 'The repository index needs git, which is not on PATH.');
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  // A repository's own settings could name a program as its file monitor.
  const safe = ['-c', 'core.fsmonitor=false', ...args];
  try {
    return await outputOf(program, safe, { cwd, env: own, maxBuffer: Infinity });
  } catch (error) {
    const reason = string(object(error).stderr)?.trim() ?? messageOf(error);
    throw new RethreadError('unavailable', `git could not list ${cwd}: ${reason}`, { cause: error });
  }
}

/** An empty repository in the cache lends git's rules to a plain folder, and leaves nothing in it. */
async function borrowedRepository(folder: string, env: Env): Promise<string[]> {
  const { home, cache } = findPlaces(env);
  if (isWithin(home, folder))
    throw new RethreadError(
      'refused',
      `${folder} is no repository and holds your home folder. Go to a project.`,
    );
  const empty = path.join(cache, 'indexes', 'empty.git');
  if (!fs.existsSync(empty)) await git(folder, env, 'init', '--bare', '--template=', empty);
  return [`--git-dir=${empty}`, '--work-tree=.'];
}

/** What git tracks or would add, relative to the worktree and with `/`. Some may have been deleted since. */
export async function listFiles(worktree: string, env: Env): Promise<Set<string>> {
  const place = fs.existsSync(path.join(worktree, '.git')) ? [] : await borrowedRepository(worktree, env);
  // A repository of dotfiles would add everything that the user has.
  const untracked = isWithin(findPlaces(env).home, worktree) ? [] : ['--others', '--exclude-standard'];
  const listed = await git(worktree, env, ...place, 'ls-files', '-z', '--cached', ...untracked);
  return new Set(listed.split('\0').filter(Boolean));
}
