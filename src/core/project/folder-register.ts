// Keeps the records of folders and roots in step with the disk. It runs no program.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, isWithin, movedPath, realPath } from '../base/paths.ts';
import { fingerprintOf, remotesOf } from './fingerprints.ts';
import { attempt, branchOf, deletedWorktrees, isRepository, projectRootOf } from './project.ts';
import type { FolderPlace, FolderRecord, ProjectRecords, RootRecord } from './records.ts';
import { worktreeOf } from './worktree.ts';

/** A renamed folder is looked for among at most this many neighbours. */
const MOST_NEIGHBOURS = 1000;

/** The usual places for worktrees inside their repository. For a folder of another machine, only its path tells. */
const NESTED_WORKTREE = /^(.+?)[\\/]\.(?:claude[\\/])?worktrees[\\/]./;

type Placement = Pick<FolderRecord, 'worktree' | 'subfolder' | 'fingerprint' | 'branch' | 'root' | 'movedTo'>;

export const isOnDisk = (folder: string): boolean => path.isAbsolute(folder) && fs.existsSync(folder);

/** Where the folder's sessions are now. */
export const locationOf = (folder: FolderRecord): string => folder.movedTo ?? folder.path;

/** Where the folder's worktree is now, or would be if it had not been removed. */
export const worktreeLocationOf = ({ movedTo, subfolder, worktree }: FolderRecord): string =>
  movedTo === null ? worktree : path.resolve(movedTo, path.relative(subfolder, '.'));

function memoized<T>(read: (folder: string) => T): (folder: string) => T {
  const known = new Map<string, T>();
  return (folder) => {
    if (!known.has(folder)) known.set(folder, read(folder));
    return known.get(folder) as T;
  };
}

/** Changes the records that it is given. It looks at each folder once, so make one for each task. */
export class FolderRegister {
  readonly roots: RootRecord[];
  readonly folders: FolderRecord[];
  readonly #byPath = new Map<string, FolderRecord>();
  readonly #byWorktree = new Map<string, FolderRecord>();
  readonly #rootsByPath = new Map<string, RootRecord>();
  #deletedWorktrees?: Map<string, { root: RootRecord; branch: string | null; listedAt: number }>;

  constructor({ roots, folders }: ProjectRecords) {
    this.roots = roots;
    this.folders = folders;
    for (const root of roots) if (root.isCurrent) this.#rootsByPath.set(root.path, root);
    for (const folder of folders) if (folder.isCurrent) this.#enter(folder);
  }

  #enter(folder: FolderRecord): void {
    this.#byPath.set(folder.path, folder);
    if (folder.movedTo || this.rootOf(folder).kind === 'repository')
      this.#byWorktree.set(folder.worktree, folder);
  }

  readonly #fingerprintOf = memoized(fingerprintOf);
  readonly #realPath = memoized(realPath);

  /** Whether a folder is still at its path, and not merely reached from there by a link. */
  #isStillAt(folder: string, fingerprint: string | null): boolean {
    return this.#fingerprintOf(folder) === fingerprint && this.#realPath(folder) === folder;
  }

  /** Ids count from 1, and no record is ever removed. */
  rootOf({ root }: Pick<FolderRecord, 'root'>): RootRecord {
    return this.roots[root - 1]!;
  }

  /** The record of a folder, made or brought up to date. */
  readonly see = memoized((folder): FolderRecord => {
    const known = this.#byPath.get(folder);
    if (isOnDisk(folder)) return this.#seePresent(folder, known);
    return known ?? this.#record(folder, this.#placeGone(folder, Date.now()));
  });

  /** As `see`, but a folder that is on record is not looked at again. */
  find(folder: string): FolderRecord {
    return this.#byPath.get(folder) ?? this.see(folder);
  }

  /** Those that are there come first, since they tell of the others. */
  seeEach(folders: readonly string[]): void {
    const distinct = [...new Set(folders)];
    const known = this.roots.length;
    distinct.filter(isOnDisk).forEach(this.see);
    if (this.roots.slice(known).some(({ kind }) => kind === 'repository')) this.#placeUnseenAgain();
    distinct.forEach(this.see);
  }

  /** A repository that is new on record may know of folders that were gone before they were first seen. */
  #placeUnseenAgain(): void {
    for (const folder of this.#byPath.values())
      if (!folder.movedTo && this.rootOf(folder).kind === 'unseen' && !isOnDisk(folder.path))
        this.#record(folder.path, this.#placeGone(folder.path, folder.seenAt), folder);
  }

  /** Looks at some folders, at those on record in their worktrees, and at their repositories' other clones. */
  seeAround(folders: readonly string[]): void {
    this.seeEach(folders);
    const records = folders.map(this.see);
    const worktrees = new Set(
      records.filter((one) => this.rootOf(one).kind === 'repository').map((one) => one.worktree),
    );
    const commits = new Set(records.map((one) => this.rootOf(one).rootCommit));
    // They were folders of their own until `git init` was run above them.
    const inside = this.roots.filter(
      (root) => root.kind === 'plain' && [...worktrees].some((one) => isWithin(root.path, one)),
    );
    const clones = this.roots.filter(({ rootCommit }) => rootCommit !== null && commits.has(rootCommit));
    this.#seeRoots([...inside, ...clones]);
  }

  /** Looks at every root on record again, and so finds those that were renamed. */
  seeAll(): void {
    this.#seeRoots(this.roots.filter(({ kind }) => kind !== 'unseen'));
  }

  #seeRoots(roots: readonly RootRecord[]): void {
    for (const root of roots) if (root.isCurrent) this.#followRename(root);
    this.seeEach(roots.filter((root) => root.isCurrent && isOnDisk(root.path)).map((root) => root.path));
  }

  #record(folder: string, placement: Placement, known?: FolderRecord): FolderRecord {
    const record = known
      ? Object.assign(known, placement)
      : { id: this.folders.length + 1, path: folder, seenAt: Date.now(), isCurrent: true, ...placement };
    if (!known) this.folders.push(record);
    this.#enter(record);
    return record;
  }

  readonly #describe = memoized((worktree) => {
    const root = this.#rootAt(projectRootOf(worktree));
    this.#followMove(worktree);
    // The main worktree's branch would change the record at every checkout, and is never needed.
    const branch = root.path === worktree ? null : branchOf(worktree);
    return { worktree, fingerprint: this.#fingerprintOf(worktree), branch, root: root.id };
  });

  #placeIn(worktree: string, folder: string): Placement {
    return { ...this.#describe(worktree), subfolder: path.relative(worktree, folder), movedTo: null };
  }

  #seePresent(folder: string, known?: FolderRecord): FolderRecord {
    const real = this.#realPath(folder);
    const placement = this.#placeIn(worktreeOf(real), real);
    if (!known) return this.#record(folder, placement);
    const isSameFolder = known.fingerprint !== null && this.#isStillAt(known.worktree, known.fingerprint);
    const wasLinked = known.worktree !== this.rootOf(known).path;
    // A worktree loses sight of a repository that has moved, until `git worktree repair` is run.
    if (isSameFolder && wasLinked && !known.movedTo && this.rootOf(placement).path === known.worktree)
      return known;
    const fits = placement.root === known.root || this.rootOf(known).kind === 'unseen';
    if (isSameFolder || (fits && !known.movedTo)) return this.#record(folder, placement, known);
    known.isCurrent = false;
    return this.#record(folder, placement);
  }

  /** For a folder that was gone before it was first seen: the nearest folder above it that is known tells. */
  #placeGone(folder: string, seenAt: number): Placement {
    const real = path.isAbsolute(folder) ? realPath(folder) : folder;
    const unknown = { worktree: real, subfolder: '', fingerprint: null, branch: null, movedTo: null };
    for (const worktree of path.isAbsolute(real) ? ancestorsOf(real) : []) {
      const subfolder = path.relative(worktree, real);
      const above = this.#byWorktree.get(worktree);
      if (above?.movedTo && above.isCurrent) {
        const movedTo = path.resolve(above.movedTo, path.relative(above.subfolder, subfolder));
        const isRepository = this.rootOf(above).kind === 'repository';
        return {
          ...unknown,
          movedTo,
          root: isRepository || movedTo === folder ? above.root : this.see(movedTo).root,
        };
      }
      if (isOnDisk(worktree)) {
        if (isRepository(worktree) && worktreeOf(real) === worktree) return this.#placeIn(worktree, real);
        continue;
      }
      if (above) return { ...unknown, worktree, subfolder, branch: above.branch, root: above.root };
      const listed = this.#listedAsDeleted().get(worktree);
      // Any repository can list any path, so one that came later than the folder's sessions is not believed.
      if (listed && listed.listedAt <= seenAt)
        return { ...unknown, worktree, subfolder, branch: listed.branch, root: listed.root.id };
    }
    const repository = NESTED_WORKTREE.exec(real)?.[1];
    const root = repository && !isOnDisk(repository) ? repository : real;
    return { ...unknown, root: (this.#rootsByPath.get(root) ?? this.#addRoot(root)).id };
  }

  #listedAsDeleted() {
    return (this.#deletedWorktrees ??= new Map(
      [...this.#rootsByPath.values()]
        .filter(({ kind }) => kind === 'repository')
        .flatMap((root) => deletedWorktrees(root.path).map((one) => [one.path, { ...one, root }] as const)),
    ));
  }

  #addRoot(folder: string): RootRecord {
    const root: RootRecord = {
      id: this.roots.length + 1,
      path: folder,
      keys: [crypto.randomUUID()],
      fingerprint: null,
      kind: 'unseen',
      remotes: [],
      rootCommit: null,
      askedAt: null,
      joinedTo: null,
      isCurrent: true,
    };
    this.roots.push(root);
    this.#putAt(root, folder);
    return root;
  }

  #putAt(root: RootRecord, folder: string): void {
    const before = this.#rootsByPath.get(folder);
    if (before && before !== root) {
      before.isCurrent = false;
      if (before.kind === 'unseen') before.joinedTo ??= root.id;
    }
    if (this.#rootsByPath.get(root.path) === root) this.#rootsByPath.delete(root.path);
    this.#rootsByPath.set(folder, Object.assign(root, { path: folder, isCurrent: true }));
    const hasMovedAway =
      path.isAbsolute(folder) && ancestorsOf(folder).some((one) => this.#byWorktree.get(one)?.movedTo);
    if (!hasMovedAway && !this.roots.some(({ keys }) => keys.includes(folder))) root.keys.push(folder);
  }

  /** For a root that is on disk. */
  readonly #rootAt = memoized((folder): RootRecord => {
    const [fingerprint, remotes] = [this.#fingerprintOf(folder), remotesOf(folder)];
    this.#followMove(folder);
    const earlier = this.#rootsByPath.get(folder);
    if (earlier) this.#followRename(earlier);
    const known = this.#rootsByPath.get(folder);
    // Another repository at the same path starts apart, and joins the old one only if its root commit is the same.
    const isReplaced =
      known?.kind === 'repository' &&
      known.fingerprint !== fingerprint &&
      (known.rootCommit !== null || known.remotes[0] !== remotes[0]);
    const root = known && !isReplaced ? known : this.#addRoot(folder);
    if (root.remotes[0] !== remotes[0]) this.#keepLostClones(root);
    return Object.assign(root, { fingerprint, remotes, kind: isRepository(folder) ? 'repository' : 'plain' });
  });

  /** Before a root's remote changes. Its clones that are gone cannot follow, and would leave the project. */
  #keepLostClones({ id, rootCommit, remotes: [origin] }: RootRecord): void {
    for (const other of rootCommit && origin ? this.roots : [])
      if (
        other.rootCommit === rootCommit &&
        other.remotes[0] === origin &&
        !(other.isCurrent && isOnDisk(other.path))
      )
        other.joinedTo ??= id;
  }

  /** Finds a root that was renamed, among the folders beside it, without anyone going there. */
  #followRename({ path: folder, fingerprint }: RootRecord): void {
    if (fingerprint === null || this.#fingerprintOf(folder) === fingerprint) return;
    const renamed = this.#foldersIn(path.dirname(folder)).get(fingerprint);
    if (renamed) this.#followMove(renamed);
  }

  /** By fingerprint. */
  readonly #foldersIn = memoized((parent) => {
    const entries = attempt(() => fs.readdirSync(parent, { withFileTypes: true })) ?? [];
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(parent, name));
    return new Map(folders.slice(0, MOST_NEIGHBOURS).map((folder) => [this.#fingerprintOf(folder), folder]));
  });

  /** If this worktree is on record under another path, takes its sessions and its root along. */
  readonly #followMove = memoized((worktree) => {
    const fingerprint = this.#fingerprintOf(worktree);
    if (fingerprint === null) return;
    const hasLeft = (earlier: string) => earlier !== worktree && !this.#isStillAt(earlier, fingerprint);
    for (const folder of this.folders) {
      const movedTo = folder.fingerprint === fingerprint && path.join(worktree, folder.subfolder);
      if (!movedTo || folder.movedTo === movedTo || !hasLeft(folder.worktree)) continue;
      folder.movedTo = movedTo;
      this.#byWorktree.set(folder.worktree, folder);
      this.moveLost(folder.worktree, worktree);
    }
    for (const root of this.roots)
      if (root.fingerprint === fingerprint && hasLeft(root.path)) this.#putAt(root, worktree);
  });

  /** For what lay in a folder that has moved, and is missing from there. */
  moveLost(from: string, to: string): void {
    for (const folder of this.folders) {
      const location = locationOf(folder);
      if ((folder.isCurrent || folder.movedTo) && isWithin(location, from) && !isOnDisk(location))
        folder.movedTo = movedPath(location, from, to);
    }
  }

  /**
   * Takes a backup's word for a folder that is gone, unless the disk or this record tells more. If its path is in use,
   * it gets a record apart, which is returned, since only the backup's sessions belong to that.
   */
  restore({
    path: folder,
    worktree,
    subfolder,
    branch,
    movedTo,
    root,
  }: FolderPlace): FolderRecord | undefined {
    const placement = { worktree, subfolder, branch, movedTo, fingerprint: null, root: this.see(root).root };
    const known = this.see(folder);
    if (!isOnDisk(folder) && !known.movedTo) {
      if (movedTo || this.rootOf(known).kind === 'unseen') this.#record(folder, placement, known);
      return undefined;
    }
    if (!movedTo || movedTo === known.movedTo || !isOnDisk(movedTo)) return undefined;
    const apart = {
      id: this.folders.length + 1,
      path: folder,
      seenAt: Date.now(),
      isCurrent: false,
      ...placement,
    };
    this.folders.push(apart);
    return apart;
  }

  /** The user's word that all which ran in one folder, or below it, belongs in another. Returns those folders. */
  move(from: string, to: string): Set<FolderRecord> {
    const own = this.see(from);
    const placeIn = (folder: FolderRecord) =>
      [locationOf(folder), folder.path, path.join(folder.worktree, folder.subfolder)].find((one) =>
        isWithin(one, from),
      );
    const moving = this.folders.filter(
      (folder) => (folder.isCurrent || folder.movedTo || from === to) && placeIn(folder),
    );
    const roots = this.roots.filter((root) => isWithin(root.path, from) && (root.isCurrent || from === to));
    for (const folder of moving) {
      const destination = movedPath(placeIn(folder) ?? from, from, to);
      const there = isOnDisk(destination) ? this.see(destination) : undefined;
      if (there === folder) continue;
      // Without its fingerprint, a folder that is still there does not take its sessions back.
      if (isOnDisk(folder.path)) folder.fingerprint = null;
      Object.assign(folder, { movedTo: destination, root: there?.root ?? folder.root });
    }
    if (own.movedTo && own.subfolder)
      Object.assign(own, { worktree: from, subfolder: '', fingerprint: null });
    this.#enter(own);
    for (const root of roots) {
      const destination = movedPath(root.path, from, to);
      const joined = this.see(isOnDisk(destination) || root.kind === 'unseen' ? destination : root.path).root;
      root.joinedTo = joined === root.id ? null : joined;
    }
    return new Set(moving);
  }
}
