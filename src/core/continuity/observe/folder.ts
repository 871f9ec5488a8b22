// A session's folder as it is now.
import fs from 'node:fs';
import path from 'node:path';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { RethreadError } from '../../base/errors.ts';
import { isSamePath, isWithin } from '../../base/paths.ts';
import { currentFolder } from '../../base/places.ts';
import type { History, Located } from '../../history/history.ts';
import { type Project, projectOf, worktreesOf } from '../../project/project.ts';
import { worktreeOf } from '../../project/worktree.ts';
import type { Folder, Situation } from '../situation.ts';

const KNOWN_FOLDERS = 200;
const ALTERNATIVES = 6;
const USUAL_BRANCHES = new Set(['main', 'master', 'HEAD']);
/** A message is stamped before its tool call has written. */
const WRITE_DELAY_MS = 2000;

const statOf = (file: string) => new StoreScan(file).stat('');
const isFolder = (folder: string) => statOf(folder)?.isDirectory() === true;

function branchOf(folder: string): string | undefined {
  const own = worktreeOf(fs.realpathSync.native(folder));
  return worktreesOf(projectOf(folder)).find((worktree) => worktree.path === own)?.branch ?? undefined;
}

/** Removing a worktree erases git's record of it, but leaves its branch. */
function hasBranch({ root }: Project, branch: string | null): boolean {
  if (branch === null || USUAL_BRANCHES.has(branch)) return false;
  const git = new StoreScan(path.join(root, '.git'));
  return !!git.stat(`refs/heads/${branch}`) || !!git.text('packed-refs')?.includes(` refs/heads/${branch}\n`);
}

/** The worktrees of the repository at `folder`, if there is a sign that the lost folder was one of them. */
function siblingWorktrees(folder: string, lost: string, branch: string | null): string[] {
  const project = projectOf(folder);
  const worktrees = worktreesOf(project);
  const wasOne = worktrees.some((one) => (one.branch !== null || !one.isMain) && isWithin(lost, one.path));
  return wasOne || hasBranch(project, branch) ? worktrees.map((one) => one.path) : [];
}

function alternativesTo(lost: string, history: History, { session }: Located): Folder['alternatives'] {
  const recent = [...new Set(history.catalog.rows.flatMap(({ cwd }) => cwd ?? []))].slice(0, KNOWN_FOLDERS);
  const above = path.dirname(lost);
  const beside = new StoreScan(above)
    .list('')
    .folders.slice(0, KNOWN_FOLDERS)
    .map((name) => path.join(above, name));
  const here = history.cwd ?? currentFolder();
  const known = [...new Set([here, ...recent, ...beside])].filter(isFolder);
  const offer = (why: string) => (folder: string) => ({ path: folder, why });
  const found = [
    ...[above, ...known]
      .flatMap((folder) => siblingWorktrees(folder, lost, session.branch))
      .map(offer('a worktree of the same repository')),
    ...known.filter((folder) => path.basename(folder) === path.basename(lost)).map(offer('the same name')),
  ].filter((one) => isFolder(one.path));
  const distinct = (one: { path: string }, at: number, all: { path: string }[]) =>
    all.findIndex((other) => other.path === one.path) === at;
  return [
    ...found.filter(distinct).slice(0, ALTERNATIVES),
    ...[here].filter(isFolder).map(offer('this folder')),
  ].filter(distinct);
}

export function chosenFolder(folder: string): string {
  if (!isFolder(folder)) throw new RethreadError('not-found', `There is no folder ${folder}`);
  return fs.realpathSync.native(folder);
}

export function observeFolder(history: History, located: Located, chosen?: string): Folder {
  const { cwd: known } = located.session;
  const { cwd: recorded } = located.summary.facts;
  const folder = chosen ?? known ?? history.cwd ?? currentFolder();
  const exists = isFolder(folder);
  return {
    path: folder,
    exists,
    isMoved: recorded !== undefined && !isSamePath(recorded, folder),
    wasLost: known !== null && !isFolder(known),
    branch: exists ? branchOf(folder) : undefined,
    alternatives: exists ? [] : alternativesTo(folder, history, located),
  };
}

/** The files in the session's worktree that it read or edited, and that have changed since. Edited ones first. */
export function changedFiles(
  history: History,
  located: Located,
  folder: Folder,
  since: number,
): Situation['changedFiles'] {
  if (!folder.exists) return [];
  const recorded = located.summary.facts.cwd ?? folder.path;
  const worktree = worktreeOf(folder.path);
  const uses = history.usedFiles(located.source.id);
  const files = uses
    .toSorted((a, b) => Number(a.action === 'read') - Number(b.action === 'read'))
    .map((use) => path.resolve(folder.path, path.relative(recorded, path.resolve(recorded, use.path))));
  return [...new Set(files)].flatMap((file) => {
    const stats = statOf(file);
    const isChanged = stats
      ? stats.isFile() && stats.mtimeMs > since + WRITE_DELAY_MS
      : isWithin(file, worktree);
    const shown = isWithin(file, folder.path) ? path.relative(folder.path, file) : file;
    return isChanged ? [{ path: shown, isGone: !stats }] : [];
  });
}
