import fs from 'node:fs';
import path from 'node:path';
import { messageOf, RethreadError } from '../../base/errors.ts';
import { outputOf } from '../../base/invocation.ts';
import { object, string } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { type Env, findPlaces } from '../../base/places.ts';
import { gitCommand } from '../git.ts';
import { hasGit } from '../worktree.ts';

async function git(cwd: string, env: Env, ...given: string[]): Promise<string> {
  const { program, args, env: own } = gitCommand(env, 'The repository index', given);
  try {
    return await outputOf(program, args, { cwd, env: own, maxBuffer: Infinity });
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
  const place = hasGit(worktree) ? [] : await borrowedRepository(worktree, env);
  // A repository of dotfiles would add everything that the user has.
  const untracked = isWithin(findPlaces(env).home, worktree) ? [] : ['--others', '--exclude-standard'];
  const listed = await git(worktree, env, ...place, 'ls-files', '-z', '--cached', ...untracked);
  return new Set(listed.split('\0').filter(Boolean));
}
