import fs from 'node:fs';
import path from 'node:path';
import { isSamePath, realPath } from '../base/paths.ts';
import { homeOf } from '../base/places.ts';

/** An empty `.git`, as a sandbox leaves one, makes no repository. */
export const hasGit = (folder: string): boolean =>
  fs.existsSync(path.join(folder, '.git')) &&
  (fs.existsSync(path.join(folder, '.git', 'HEAD')) || isLinkFile(path.join(folder, '.git')));

function isLinkFile(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && stats.size > 0;
}

/**
 * The git worktree that a folder lies in, or else the folder itself. Runs no program. A repository at the home
 * folder holds dotfiles, and does not make one project of everything below it.
 */
export function worktreeOf(folder: string, home = homeOf(process.env)): string {
  if (!path.isAbsolute(folder)) return folder;
  for (let at = folder; ; at = path.dirname(at)) {
    if (hasGit(at)) return isSamePath(realPath(at), realPath(home)) ? folder : at;
    if (at === path.dirname(at)) return folder;
  }
}
