import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { type Env, findPlaces } from '../../base/places.ts';
import { git } from '../git.ts';
import { hasGit } from '../worktree.ts';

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
