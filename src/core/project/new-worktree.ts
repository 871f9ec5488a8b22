// Makes a git worktree that starts as another one stands, uncommitted changes and all.
import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import { parseStatus, STATUS } from './git-state.ts';
import { askGit, git } from './git.ts';
import { projectName, projectRootOf } from './project.ts';
import { worktreeOf } from './worktree.ts';

export interface NewWorktree {
  /** The worktree that it starts from. */
  readonly from: string;
  readonly path: string;
  readonly branch: string;
  /** The folder in it that corresponds to the one given. */
  readonly cwd: string;
}

/** Chooses a place beside the repository, and changes nothing. Without a name it is `fork-1`, or the next that is free. */
export function planWorktree(folder: string, name: string, env: Env): NewWorktree {
  const refuse = (why: string) => new RethreadError('refused', why);
  const from = worktreeOf(realPath(folder));
  const succeeds = (...args: string[]) => askGit(from, env, ...args) !== undefined;
  if (!findProgram('git', env)) throw refuse('A worktree needs git, which is not on PATH.');
  if (!succeeds('rev-parse', '--verify', 'HEAD'))
    throw refuse(`${folder} is not in a git repository that has a commit.`);
  const root = projectRootOf(from);
  const pathFor = (branch: string) =>
    path.join(path.dirname(root), `${projectName(root)}-${branch.replaceAll('/', '-')}`);
  const branches =
    askGit(from, env, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads')?.split('\n') ?? [];
  const conflictOf = (branch: string) => {
    if (branches.includes(branch)) return `The branch ${branch} already exists.`;
    // Git keeps branches as files, so `a` and `a/b` cannot both exist.
    const nested = branches.find((other) => other.startsWith(`${branch}/`) || branch.startsWith(`${other}/`));
    if (nested) return `Git cannot make a branch ${branch} beside ${nested}.`;
    return fs.existsSync(pathFor(branch)) ? `${pathFor(branch)} already exists.` : undefined;
  };
  if (
    name &&
    (name.startsWith('-') || name === 'HEAD' || !succeeds('check-ref-format', `refs/heads/${name}`))
  )
    throw new RethreadError('usage', `Git does not allow "${name}" as the name of a branch.`);
  const conflict = name && conflictOf(name);
  if (conflict) throw refuse(`${conflict} Choose another name.`);
  let branch = name;
  for (let count = 1; !branch; count++) if (!conflictOf(`fork-${count}`)) branch = `fork-${count}`;
  return {
    from,
    path: pathFor(branch),
    branch,
    cwd: path.join(pathFor(branch), path.relative(from, realPath(folder))),
  };
}

async function copyChanges({ from, path: to }: NewWorktree, env: Env): Promise<void> {
  // An index with conflicts cannot be written as a tree. The files still go along.
  const staged = await git(from, env, 'write-tree').catch(() => undefined);
  if (staged) await git(to, env, 'read-tree', '--reset', '-u', staged.trim());
  const changes = parseStatus(await git(from, env, ...STATUS, '--untracked-files=all'));
  const files = changes.map((change) => {
    const stats = fs.existsSync(`${path.dirname(path.join(from, change.path))}/`)
      ? fs.lstatSync(path.join(from, change.path), { throwIfNoEntry: false })
      : undefined;
    return {
      source: path.join(from, change.path),
      target: path.join(to, change.path),
      isFile: stats && !stats.isDirectory(),
    };
  });
  // All go first, since a file may have become a folder. A link in a folder's place must not lead out.
  const isInside = (file: string) => isWithin(realPath(path.dirname(file)), realPath(to));
  for (const { target } of files)
    if (isInside(target) && fs.existsSync(`${path.dirname(target)}/`))
      fs.rmSync(target, { recursive: true, force: true });
  for (const { source, target, isFile } of files)
    if (isFile && isInside(target)) fs.cpSync(source, target, { verbatimSymlinks: true });
}

/** Only for one that `createWorktree` has just made. */
export async function discardWorktree({ from, path: folder, branch }: NewWorktree, env: Env): Promise<void> {
  await git(from, env, 'worktree', 'remove', '--force', folder);
  await git(from, env, 'branch', '-D', branch);
}

/** Files that git ignores, and the contents of submodules and nested repositories, are not copied. On a failure nothing is left. */
export async function createWorktree(worktree: NewWorktree, env: Env): Promise<void> {
  await git(worktree.from, env, 'worktree', 'add', '-b', worktree.branch, worktree.path, 'HEAD');
  try {
    await copyChanges(worktree, env);
    fs.mkdirSync(worktree.cwd, { recursive: true });
  } catch (error) {
    await discardWorktree(worktree, env);
    throw error;
  }
}
