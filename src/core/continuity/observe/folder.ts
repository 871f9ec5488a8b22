// A session's folder as it is now.
import fs from 'node:fs';
import path from 'node:path';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { RethreadError } from '../../base/errors.ts';
import { isSamePath, isWithin } from '../../base/paths.ts';
import { currentFolder } from '../../base/places.ts';
import type { History, Located } from '../../history/history.ts';
import type { ProjectSurvey } from '../../history/projects.ts';
import { branchOf, hasBranch, projectRootOf, type Worktree, worktreesOf } from '../../project/project.ts';
import { worktreeOf } from '../../project/worktree.ts';
import type { Session } from '../../session/model.ts';
import type { Folder, Situation } from '../situation.ts';

const KNOWN_FOLDERS = 200;
const ALTERNATIVES = 6;
const USUAL_BRANCHES = new Set(['main', 'master', 'HEAD']);
/** A message is stamped before its tool call has written. */
export const WRITE_DELAY_MS = 2000;

const statOf = (file: string) => new StoreScan(file).stat('');
const isFolder = (folder: string) => statOf(folder)?.isDirectory() === true;

/** The worktrees of the repository at `folder`, if it has the branch of a session whose folder Rethread never saw. */
function worktreesWithBranch(folder: string, branch: string | null): string[] {
  const root = projectRootOf(folder);
  const isTelling = branch !== null && !USUAL_BRANCHES.has(branch);
  return isTelling && hasBranch(root, branch) ? worktreesOf(root).map((one) => one.path) : [];
}

/** How to make a session's worktree again: from its branch, unless another worktree has that checked out. */
function remakeOf(survey: ProjectSurvey, session: Session): Folder['remake'] {
  const former = survey.formerWorktreeOf(session);
  for (const root of former ? (survey.ofSession(session)?.roots ?? []) : []) {
    const taken = worktreesOf(root).flatMap(({ branch, isGone }) => (isGone ? [] : branch));
    const branch = [session.branch, former?.branch].find(
      (one) => one && !taken.includes(one) && hasBranch(root, one),
    );
    if (former && branch) return { root, worktree: former.path, branch };
  }
  return undefined;
}

function waysOn(
  lost: string,
  history: History,
  { session }: Located,
): Pick<Folder, 'alternatives' | 'remake' | 'home'> {
  const recent = [...new Set(history.catalog.rows.flatMap(({ cwd }) => cwd ?? []))].slice(0, KNOWN_FOLDERS);
  const above = path.dirname(lost);
  const beside = new StoreScan(above)
    .list('')
    .folders.slice(0, KNOWN_FOLDERS)
    .map((name) => path.join(above, name));
  const here = history.cwd ?? currentFolder();
  const known = [...new Set([here, ...recent, ...beside])].filter(isFolder);
  const offer = (why: string) => (folder: string) => ({ path: folder, why });
  const survey = history.projects.survey([here, above].filter(isFolder));
  const own = survey.ofSession(session)?.roots.flatMap(worktreesOf) ?? [];
  const pathsOf = (isWanted: (one: Worktree) => boolean) => own.filter(isWanted).map((one) => one.path);
  const found = [
    ...pathsOf(({ isMain }) => isMain).map(offer('the main worktree')),
    ...pathsOf(({ branch }) => branch !== null && branch === session.branch).map(offer('on its branch')),
    ...pathsOf(() => true).map(offer('a worktree of the same repository')),
    ...[above, ...known]
      .flatMap((folder) => worktreesWithBranch(folder, session.branch))
      .map(offer('a worktree of the same repository')),
    ...known.filter((folder) => path.basename(folder) === path.basename(lost)).map(offer('the same name')),
  ].filter((one) => isFolder(one.path));
  const distinct = (one: { path: string }, at: number, all: { path: string }[]) =>
    all.findIndex((other) => other.path === one.path) === at;
  const isAtHome = isSamePath(here, history.places.home);
  const alternatives = [
    ...found.filter(distinct).slice(0, ALTERNATIVES),
    ...(isAtHome ? [] : [here]).filter(isFolder).map(offer('this folder')),
  ].filter(distinct);
  return { alternatives, remake: remakeOf(survey, session), home: isAtHome ? here : undefined };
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
    branch: (exists && branchOf(worktreeOf(fs.realpathSync.native(folder)))) || undefined,
    ...(exists ? { alternatives: [] } : waysOn(folder, history, located)),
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
