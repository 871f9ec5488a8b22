import fs from 'node:fs';
import { messageOf, RethreadError } from '../base/errors.ts';
import { outputOf } from '../base/invocation.ts';
import { object, string } from '../base/json.ts';
import type { Env } from '../base/places.ts';
import { gitCommand } from '../project/git.ts';
import type { WorktreeRecipe } from './plan.ts';

/** Checks a branch out where a session's worktree was. `cwd` is made too, since git may not track it. */
export async function makeWorktree(
  { root, worktree, branch }: WorktreeRecipe,
  cwd: string,
  env: Env,
): Promise<void> {
  // Without --force, git refuses a path that it still lists for the deleted worktree.
  const command = gitCommand(env, 'Making a worktree', [
    'worktree',
    'add',
    '--force',
    '--',
    worktree,
    branch,
  ]);
  try {
    await outputOf(command.program, command.args, { cwd: root, env: command.env });
  } catch (error) {
    const reason = string(object(error).stderr)?.trim() ?? messageOf(error);
    throw new RethreadError('unavailable', `git could not make ${worktree}: ${reason}`, { cause: error });
  }
  fs.mkdirSync(cwd, { recursive: true });
}
