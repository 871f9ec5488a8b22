// Which roots are one project. docs/projects.md has the rules.
import { ancestorsOf, movedPath } from '../base/paths.ts';
import { sha256 } from '../base/sha256.ts';
import { historyStateOf } from './fingerprints.ts';
import { type FolderRegister, isOnDisk } from './folder-register.ts';
import { projectName } from './project.ts';
import type { RootRecord } from './records.ts';

/** The clones of one repository with all their worktrees, or one plain folder. */
export interface Project {
  /** The same on every device for a repository with a commit and a remote. Otherwise random. */
  readonly id: string;
  readonly name: string;
  /** The main worktree, bare repository or plain folder. Of several clones, the one that was asked about. */
  readonly root: string;
  /** Those of all its clones that are on disk. */
  readonly roots: readonly string[];
  /** Notes and switches are read under all of these, and written under the first. */
  readonly keys: readonly [string, ...string[]];
}

const isPresent = (root: RootRecord) => root.isCurrent && isOnDisk(root.path);

export const isLocalAddress = (address: string): boolean => /^(?:[\\/]|\w:)/.test(address);

/** Whether it has no origin, or is called as its origin is. Of several clones, such a one names the project. */
const isNamesake = ({ path, remotes: [origin = path] }: RootRecord) =>
  projectName(origin).toLowerCase() === projectName(path).toLowerCase();

/** Whether one's origin is the other, or one of the other's remotes. Two starts from one template are neither. */
function shareRemote(a: RootRecord, b: RootRecord): boolean {
  const names = ({ remotes: [origin] }: RootRecord, { remotes, path, keys }: RootRecord) =>
    origin !== undefined &&
    [...remotes, path, ...keys].some((one) => one === origin || one === `${origin}.git`);
  return names(a, b) || names(b, a);
}

/** The repository that a new root may be a copy of, made to move it or to start afresh. */
const predecessorsOf = (root: RootRecord, roots: readonly RootRecord[]) =>
  roots.filter(
    (other) =>
      other.rootCommit && other !== root && other.remotes[0] === root.remotes[0] && !isPresent(other),
  );

/** Whether its root commit could make it one project with another root. */
export const mayBeClone = (root: RootRecord, roots: readonly RootRecord[]): boolean =>
  roots.some((other) => other !== root && other.kind === 'repository' && shareRemote(root, other)) ||
  predecessorsOf(root, roots).length > 0;

/** For a repository without a root commit on record: whether git may give another answer than last time. */
export const hasNewHistory = (root: RootRecord): boolean =>
  isPresent(root) && root.askedAt !== historyStateOf(root.path);

/** Takes git's answer. A repository that appears where its only clone has gone is that clone, moved. */
export function learnRootCommit(register: FolderRegister, root: RootRecord, rootCommit: string | null): void {
  Object.assign(root, { rootCommit, askedAt: historyStateOf(root.path) });
  const lost = predecessorsOf(root, register.roots).filter(
    (other) => other.rootCommit === rootCommit && other.id < root.id && other.joinedTo === null,
  );
  const hasTwin = register.roots.some(
    (other) =>
      other !== root && other.rootCommit === rootCommit && isPresent(other) && shareRemote(root, other),
  );
  for (const other of lost) other.joinedTo = root.id;
  const [only] = lost;
  if (only?.isCurrent && lost.length === 1 && !hasTwin) register.moveLost(only.path, root.path);
}

/** By the id of each root, the roots of its project, oldest first. */
function groupRoots(roots: readonly RootRecord[]): Map<number, RootRecord[]> {
  const groups = new Map(roots.map((root) => [root.id, [root]]));
  const join = (a: number, b: number) => {
    const members = [...new Set([...(groups.get(a) ?? []), ...(groups.get(b) ?? [])])].sort(
      (x, y) => x.id - y.id,
    );
    for (const { id } of members) groups.set(id, members);
  };
  const byCommit = new Map<string, RootRecord[]>();
  for (const root of roots) {
    if (root.joinedTo !== null) join(root.id, root.joinedTo);
    if (root.rootCommit === null) continue;
    const related = byCommit.get(root.rootCommit) ?? [];
    for (const other of related)
      if (groups.get(root.id) !== groups.get(other.id) && shareRemote(root, other)) join(root.id, other.id);
    byCommit.set(root.rootCommit, [...related, root]);
  }
  return groups;
}

/** The project of each root, as the register has them now. */
export function projectFinder(register: FolderRegister): (root: RootRecord) => Project {
  const groups = groupRoots(register.roots);
  const claimed = new Set(register.roots.flatMap(({ keys }) => keys));
  const moves = new Map(register.folders.map(({ path, movedTo }) => [movedTo, path]));
  // Format 1 of the library kept notes under a path, which may have been left before it was ever on record.
  const formerPaths = ({ path }: RootRecord) =>
    ancestorsOf(path)
      .flatMap((above) => (moves.has(above) ? movedPath(path, above, moves.get(above)!) : []))
      .filter((former) => !claimed.has(former));
  const known = new Map<RootRecord, Project>();
  return (asked) => {
    if (known.has(asked)) return known.get(asked)!;
    const members = groups.get(asked.id) ?? [asked];
    const present = members.filter(isPresent).sort((a, b) => Number(isNamesake(b)) - Number(isNamesake(a)));
    const [published] = members
      .flatMap(({ rootCommit, remotes: [origin] }) =>
        rootCommit && origin && !isLocalAddress(origin) ? `${rootCommit} ${origin}` : [],
      )
      .sort();
    const first = present[0] ?? members[0] ?? asked;
    const project: Project = {
      id: published ? sha256(published).slice(0, 32) : (members[0]?.keys[0] ?? ''),
      name: projectName(first.path),
      root: (present.includes(asked) ? asked : first).path,
      roots: present.map(({ path }) => path),
      keys: [asked.keys[0], ...members.flatMap((root) => [...root.keys, ...formerPaths(root)])],
    };
    known.set(asked, project);
    return project;
  };
}
