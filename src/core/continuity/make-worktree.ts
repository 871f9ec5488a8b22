import fs from 'node:fs';
import type { Env } from '../base/places.ts';
import { git } from '../project/git.ts';
import type { WorktreeRecipe } from './plan.ts';

/** Checks a branch out where a session's worktree was. `cwd` is made too, since git may not track it. */
export async function makeWorktree(
  { root, worktree, branch }: WorktreeRecipe,
  cwd: string,
  env: Env,
): Promise<void> {
  // Without --force, git refuses a path that it still lists for the deleted worktree.
  await git(root, env, 'worktree', 'add', '--force', '--', worktree, branch);
  fs.mkdirSync(cwd, { recursive: true });
}
