// Which folders belong together, from git's own files. Runs no program.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath } from '../base/paths.ts';
import { folderName } from '../session/labels.ts';
import { worktreeOf } from './worktree.ts';

/** The worktrees of one repository, or one plain folder. */
export interface Project {
  /** Identifies it: the main worktree, a bare repository or the plain folder, with links resolved. */
  readonly root: string;
  readonly name: string;
}

export interface Worktree {
  readonly path: string;
  /** Null for a detached head and for a plain folder. */
  readonly branch: string | null;
  readonly isMain: boolean;
  /** Git still lists it, but its folder is not there. */
  readonly isGone: boolean;
}

/** A folder that is gone or closed to the user just tells nothing. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const readText = (...parts: string[]) => attempt(() => fs.readFileSync(path.join(...parts), 'utf8').trim());

function pathIn(folder: string, file: string, pattern = /^(.+)$/): string | undefined {
  const target = pattern.exec(readText(folder, file) ?? '')?.[1];
  return target && realPath(path.resolve(folder, target));
}

const gitFolderOf = (worktree: string) =>
  pathIn(worktree, '.git', /^gitdir: (.+)$/) ?? realPath(path.join(worktree, '.git'));

function rootOf(worktree: string): string {
  const gitFolder = gitFolderOf(worktree);
  const common = pathIn(gitFolder, 'commondir');
  // The repository must name the worktree too, or any folder could claim a project and read its history.
  const isLinked =
    common &&
    path.dirname(gitFolder) === path.join(common, 'worktrees') &&
    pathIn(gitFolder, 'gitdir') === path.join(worktree, '.git');
  if (!isLinked) return worktree;
  const main = pathIn(common, 'config', /^\s*worktree = (.+)$/m) ?? path.dirname(common);
  return gitFolderOf(main) === common ? main : common;
}

/** A path recorded on another kind of system is a project of its own. */
export function projectOf(folder: string): Project {
  const root = path.isAbsolute(folder) ? rootOf(worktreeOf(realPath(path.resolve(folder)))) : folder;
  return { root, name: folderName(root).replace(/(?<=.)\.git$/, '') };
}

const branchIn = (gitFolder: string) =>
  /^ref: refs\/heads\/(?!\.invalid$)(.+)$/.exec(readText(gitFolder, 'HEAD') ?? '')?.[1] ?? null;

/** The main one first, then by path. A bare repository has no main one. */
export function worktreesOf({ root }: Project): Worktree[] {
  if (!path.isAbsolute(root)) return [{ path: root, branch: null, isMain: true, isGone: true }];
  const isBare = !fs.existsSync(path.join(root, '.git')) && fs.existsSync(path.join(root, 'objects/info'));
  const common = isBare ? root : gitFolderOf(root);
  const linked = (attempt(() => fs.readdirSync(path.join(common, 'worktrees'))) ?? []).flatMap((name) => {
    const gitFolder = path.join(common, 'worktrees', name);
    const link = pathIn(gitFolder, 'gitdir');
    if (!link) return [];
    const isGone = !fs.existsSync(link);
    return [{ path: path.dirname(link), branch: branchIn(gitFolder), isMain: false, isGone }];
  });
  const main = { path: root, branch: branchIn(common), isMain: true, isGone: !fs.existsSync(root) };
  return [...(isBare ? [] : [main]), ...linked.sort((a, b) => (a.path < b.path ? -1 : 1))];
}

const goneWorktrees = (project: Project) =>
  worktreesOf(project).filter(({ isGone, isMain }) => isGone && !isMain);

/** The project of each folder. A deleted worktree that git still lists goes with its repository. */
export function projectsOf(folders: Iterable<string>): Map<string, Project> {
  const found = Array.from(new Set(folders), (folder) => [folder, projectOf(folder)] as const);
  const distinct = new Map(found.map(([, project]) => [project.root, project]));
  const gone = [...distinct.values()].flatMap((project) =>
    goneWorktrees(project).map((worktree) => ({ folder: worktree.path, project })),
  );
  return new Map(
    found.map(([folder, own]) => [
      folder,
      gone.find((one) => isWithin(own.root, one.folder))?.project ?? own,
    ]),
  );
}

/** A test for the folders of sessions. It remembers its answers, so make one for each list or search. */
export function belongsTo(project: Project): (folder: string | null) => boolean {
  const gone = goneWorktrees(project);
  const answers = new Map<string | null, boolean>([[null, false]]);
  return (folder) => {
    let answer = answers.get(folder);
    if (answer === undefined && folder !== null) {
      const { root } = projectOf(folder);
      answer = root === project.root || gone.some((worktree) => isWithin(root, worktree.path));
      answers.set(folder, answer);
    }
    return answer === true;
  };
}

/** A test for the folders of sessions. A worktree that lies inside another, as in `.worktrees/`, is not part of it. */
export function liesIn(worktree: string): (folder: string | null | undefined) => boolean {
  const real = realPath(worktree);
  const inner = worktreesOf(projectOf(worktree))
    .filter((other) => other.path !== real && isWithin(other.path, real))
    .map((other) => path.join(worktree, path.relative(real, other.path)));
  return (folder) =>
    !!folder && isWithin(folder, worktree) && !inner.some((other) => isWithin(folder, other));
}
