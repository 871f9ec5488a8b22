// What tells one folder or repository from another, and cannot be had by merely claiming it.
import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import { gitCommand } from './git.ts';
import { attempt, gitFolderOf, ownGitFolder, readText } from './project.ts';

/** Walking the history of the largest repositories takes about a third of this. */
const GIT_TIMEOUT_MS = 30_000;

/** A folder's inode and time of birth, which a rename keeps. Null if it is gone, or its disk records no such time. */
export function fingerprintOf(folder: string): string | null {
  const stats = attempt(() => fs.statSync(folder, { bigint: true, throwIfNoEntry: false }));
  return stats?.isDirectory() && stats.birthtimeNs > 0 ? `${stats.ino}:${stats.birthtimeNs}` : null;
}

/** A path or `host/path`, the same for every way to write one remote. It keeps no user name or password. */
export function addressOf(url: string, root: string): string {
  const [, host, rest] =
    /^(?!file:)[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/(.*)$/i.exec(url) ??
    /^(?!file:)(?:[^/@]*@)?([^/:\\]{2,}):\/?(.*)$/.exec(url) ??
    [];
  const address = host
    ? `${host}/${rest}`.toLowerCase()
    : realPath(path.resolve(root, url.replace(/^file:\/\//, '')));
  return address.replace(/[\\/]*(?:\.git)?[\\/]*$/, '');
}

/** `origin` first. Only a hint: a repository says of itself what it likes. */
export function remotesOf(root: string): string[] {
  const config = readText(gitFolderOf(root), 'config') ?? '';
  return [...config.matchAll(/^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*"?(.*?)"?\s*$/gm)]
    .sort(([, a], [, b]) => Number(b === 'origin') - Number(a === 'origin'))
    .map(([, , url = '']) => addressOf(url, root));
}

/** Changes when a repository that had no root commit may have got one. */
export function historyStateOf(root: string): string {
  const gitFolder = gitFolderOf(root);
  const changedAt = (name: string) =>
    attempt(() => fs.statSync(path.join(gitFolder, name), { throwIfNoEntry: false })?.mtimeMs);
  return ['logs/HEAD', 'refs/heads', 'shallow'].map(changedAt).join();
}

/** Whether git would read some of the repository's objects from elsewhere. */
function borrowsObjects(gitFolder: string, commit: string): boolean {
  const objects = path.join(gitFolder, 'objects');
  const hasLinks = (folder: string) =>
    attempt(() => fs.readdirSync(folder, { withFileTypes: true }))?.some((entry) => entry.isSymbolicLink());
  return (
    realPath(objects) !== objects ||
    ['commondir', 'objects/info/alternates'].some((name) => fs.existsSync(path.join(gitFolder, name))) ||
    ['', 'pack', commit.slice(0, 2)].some((name) => hasLinks(path.join(objects, name)))
  );
}

/**
 * The first commit of a repository, if it really holds that commit. Its name alone proves nothing, since a repository
 * can file any object under any name, so the object is hashed again. Null for an empty or shallow repository.
 */
export function rootCommitOf(root: string, env: Env): string | null {
  const gitFolder = ownGitFolder(root);
  if (!gitFolder || fs.existsSync(path.join(gitFolder, 'shallow'))) return null;
  const git = (...given: string[]) => {
    const { program, args, env: own } = gitCommand(env, 'Recognising a clone', given);
    const { status, stdout } = process.getBuiltinModule('node:child_process').spawnSync(program, args, {
      cwd: root,
      // A partial clone would otherwise fetch what it lacks, with whatever program its settings name.
      env: {
        ...own,
        GIT_ALLOW_PROTOCOL: 'none',
        GIT_NO_REPLACE_OBJECTS: '1',
        GIT_CEILING_DIRECTORIES: path.dirname(root),
      },
      timeout: GIT_TIMEOUT_MS,
      windowsHide: true,
    });
    return status === 0 ? stdout : undefined;
  };
  const firstOf = (tip: string) =>
    git('rev-list', '--first-parent', '--max-parents=0', tip, '--')?.toString().trim();
  // The checked-out branch may have a root of its own, as one for web pages often does.
  const hasDefault = fs.existsSync(path.join(gitFolder, 'refs/remotes/origin/HEAD'));
  const commit = (hasDefault && firstOf('refs/remotes/origin/HEAD')) || firstOf('HEAD');
  const object = commit && !borrowsObjects(gitFolder, commit) && git('cat-file', 'commit', commit);
  if (!commit || !object) return null;
  const hash = process.getBuiltinModule('node:crypto').createHash(commit.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`commit ${object.length}\0`).update(object).digest('hex') === commit ? commit : null;
}
