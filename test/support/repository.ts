import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { writeFiles } from './scratch.ts';

/** For the environment of anything that has to find git. */
export const WITH_GIT = { PATH: '/usr/bin:/bin:/usr/local/bin' };

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: { ...WITH_GIT, HOME: cwd },
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** A repository with these files in its first commit. */
export function makeRepository(folder, files = {}) {
  fs.mkdirSync(folder, { recursive: true });
  writeFiles(folder, files);
  git(folder, 'init', '--initial-branch=main');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message=Start');
  return folder;
}
