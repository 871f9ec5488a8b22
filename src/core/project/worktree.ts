import fs from 'node:fs';
import path from 'node:path';

/** The git worktree that a folder lies in, or else the folder itself. Runs no program. */
export function worktreeOf(folder: string): string {
  for (let at = folder; ; at = path.dirname(at)) {
    if (fs.existsSync(path.join(at, '.git'))) return at;
    if (at === path.dirname(at)) return folder;
  }
}
