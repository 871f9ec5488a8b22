// What the library records of projects on this device. docs/projects.md has the rules.

/** One clone of a repository, or one plain folder. A project is a group of these. */
export interface RootRecord {
  readonly id: number;
  /** Where it is, or was last seen: the main worktree, the bare repository or the plain folder. */
  path: string;
  /** What its notes and switches are stored under: a random key, then each path that it was the first to have. */
  keys: [string, ...string[]];
  /** Tells the folder from another at the same path, and survives a rename. */
  fingerprint: string | null;
  /** `unseen`: the folder was gone before Rethread first looked. */
  kind: 'repository' | 'plain' | 'unseen';
  /** The addresses of its remotes, `origin` first. */
  remotes: string[];
  rootCommit: string | null;
  /** The state of the repository when git was last asked for the root commit. */
  askedAt: string | null;
  /** The id of a root that it is one project with, whatever their commits and remotes say. */
  joinedTo: number | null;
  /** False once something else has taken its path. */
  isCurrent: boolean;
}

/** A folder that a session or a command ran in. */
export interface FolderRecord {
  readonly id: number;
  /** As the agent recorded it. */
  readonly path: string;
  readonly seenAt: number;
  /** The worktree that it lay in, with links resolved. */
  worktree: string;
  /** Its place within that worktree. */
  subfolder: string;
  /** Of the worktree. */
  fingerprint: string | null;
  branch: string | null;
  root: number;
  movedTo: string | null;
  /** False once something else has taken its path. */
  isCurrent: boolean;
}

export interface ProjectRecords {
  readonly roots: RootRecord[];
  readonly folders: FolderRecord[];
}

/** What a backup says of a folder whose project or present place its path does not tell. */
export interface FolderPlace extends Pick<
  FolderRecord,
  'path' | 'worktree' | 'subfolder' | 'branch' | 'movedTo'
> {
  /** The path of its project's root. */
  readonly root: string;
  /** The sessions that ran in it. */
  readonly refs: readonly string[];
}
