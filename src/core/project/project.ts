// What git's own files say of a folder now. Runs no program.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath } from '../base/paths.ts';
import { folderName } from '../session/labels.ts';
import { hasGit, worktreeOf } from './worktree.ts';

export interface Worktree {
  readonly path: string;
  /** Null for a detached head and for a plain folder. */
  readonly branch: string | null;
  readonly isMain: boolean;
  /** Git still lists it, but its folder is not there. */
  readonly isGone: boolean;
}

/** A folder that is gone or closed to the user just tells nothing. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Asks first, since most of these files are absent and an exception costs more than the question. */
export function readText(...parts: string[]): string | undefined {
  const file = path.join(...parts);
  return attempt(() =>
    fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8').trim() : undefined,
  );
}

function pathIn(folder: string, file: string, pattern = /^(.+)$/): string | undefined {
  const target = pattern.exec(readText(folder, file) ?? '')?.[1];
  return target && realPath(path.resolve(folder, target));
}

const isBare = (root: string) =>
  !fs.existsSync(path.join(root, '.git')) &&
  ['HEAD', 'objects/info'].every((name) => fs.existsSync(path.join(root, name)));

export const isRepository = (folder: string): boolean => hasGit(folder) || isBare(folder);

export const gitFolderOf = (worktree: string): string =>
  pathIn(worktree, '.git', /^gitdir: (.+)$/) ??
  (isBare(worktree) ? worktree : realPath(path.join(worktree, '.git')));

const NAMED_WORKTREE = /^\s*worktree = (.+)$/m;

/** A root's git folder, unless it only points at one that does not point back. */
export function ownGitFolder(root: string): string | undefined {
  const gitFolder = gitFolderOf(root);
  const isOwn =
    [root, path.join(root, '.git')].includes(gitFolder) ||
    pathIn(gitFolder, 'config', NAMED_WORKTREE) === root;
  return isOwn ? gitFolder : undefined;
}

function rootOf(worktree: string): string {
  const gitFolder = gitFolderOf(worktree);
  const common = pathIn(gitFolder, 'commondir');
  // The repository must name the worktree too, or any folder could claim a project and read its history.
  const isLinked =
    common &&
    path.dirname(gitFolder) === path.join(common, 'worktrees') &&
    pathIn(gitFolder, 'gitdir') === path.join(worktree, '.git');
  if (!isLinked) return worktree;
  const main = pathIn(common, 'config', NAMED_WORKTREE) ?? path.dirname(common);
  return gitFolderOf(main) === common ? main : common;
}

/** The main worktree, bare repository or plain folder, with links resolved. A path of another system is its own. */
export const projectRootOf = (folder: string): string =>
  path.isAbsolute(folder) ? rootOf(worktreeOf(realPath(path.resolve(folder)))) : folder;

export const projectName = (root: string): string => folderName(root).replace(/(?<=.)\.git$/, '');

const branchIn = (gitFolder: string) =>
  /^ref: refs\/heads\/(?!\.invalid$)(.+)$/.exec(readText(gitFolder, 'HEAD') ?? '')?.[1] ?? null;

export const branchOf = (worktree: string): string | null => branchIn(gitFolderOf(worktree));

function linkedWorktrees(root: string): { worktree: Worktree; listing: string }[] {
  const folder = path.join(gitFolderOf(root), 'worktrees');
  return (attempt(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
    const gitFolder = path.join(folder, name);
    const link = pathIn(gitFolder, 'gitdir');
    if (!link) return [];
    const worktree = {
      path: path.dirname(link),
      branch: branchIn(gitFolder),
      isMain: false,
      isGone: !fs.existsSync(link),
    };
    return [{ worktree, listing: path.join(gitFolder, 'gitdir') }];
  });
}

/** The main one first, then by path. A bare repository has no main one. */
export function worktreesOf(root: string): Worktree[] {
  if (!path.isAbsolute(root)) return [{ path: root, branch: null, isMain: true, isGone: true }];
  const main = { path: root, branch: branchOf(root), isMain: true, isGone: !fs.existsSync(root) };
  const linked = linkedWorktrees(root).map(({ worktree }) => worktree);
  return [...(isBare(root) ? [] : [main]), ...linked.sort((a, b) => (a.path < b.path ? -1 : 1))];
}

/** Those that git still lists, though their folders are gone. `listedAt` is by a clock that no archive can set. */
export const deletedWorktrees = (root: string): (Worktree & { listedAt: number })[] =>
  linkedWorktrees(root)
    .filter(({ worktree }) => !fs.existsSync(worktree.path))
    .map(({ worktree, listing }) => ({
      ...worktree,
      listedAt: Math.floor(attempt(() => fs.statSync(listing).ctimeMs) ?? Infinity),
    }));

export function hasBranch(root: string, branch: string): boolean {
  const gitFolder = gitFolderOf(root);
  const ref = `refs/heads/${branch}`;
  return (
    !branch.includes('..') &&
    (readText(gitFolder, ref) !== undefined ||
      `${readText(gitFolder, 'packed-refs')}\n`.includes(` ${ref}\n`))
  );
}

/** A test for the folders of sessions. A worktree that lies inside another, as in `.worktrees/`, is not part of it. */
export function liesIn(worktree: string): (folder: string | null | undefined) => boolean {
  const real = realPath(worktree);
  const inner = worktreesOf(projectRootOf(worktree))
    .filter((other) => other.path !== real && isWithin(other.path, real))
    .map((other) => path.join(worktree, path.relative(real, other.path)));
  return (folder) =>
    !!folder && isWithin(folder, worktree) && !inner.some((other) => isWithin(folder, other));
}
