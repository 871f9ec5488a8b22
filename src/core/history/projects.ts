// Which project a folder or a session belongs to.
import path from 'node:path';
import { RethreadError } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import { readOnlyError } from '../base/sqlite.ts';
import { surveyProjects, withRegister } from '../ingest/projects.ts';
import type { Library } from '../library/library.ts';
import { fingerprintOf, remotesOf } from '../project/fingerprints.ts';
import { FolderRegister, isOnDisk, locationOf } from '../project/folder-register.ts';
import { mayBeClone, type Project, projectFinder } from '../project/identity.ts';
import { isRepository, liesIn } from '../project/project.ts';
import type { FolderPlace, FolderRecord, RootRecord } from '../project/records.ts';
import { worktreeOf } from '../project/worktree.ts';

/** Enough of a session to tell its project. */
interface Placed {
  readonly ref: string;
  readonly cwd: string | null;
}

/** The linked worktree that a session ran in. */
interface FormerWorktree {
  readonly path: string;
  readonly branch: string | null;
}

/** The projects as they were when it was made. Make one for each list, search or call. */
export class ProjectSurvey {
  readonly #register: FolderRegister;
  readonly #displaced: ReadonlyMap<string, number>;
  readonly #projectOf: ReturnType<typeof projectFinder>;

  constructor(library: Library, register: FolderRegister) {
    this.#register = register;
    this.#displaced = library.projects.displacedSessions();
    this.#projectOf = projectFinder(register);
  }

  ofFolder(folder: string): Project {
    return this.#projectOf(this.#register.rootOf(this.#register.find(folder)));
  }

  folderOf({ ref, cwd }: Placed): FolderRecord | undefined {
    const own = this.#register.folders[(this.#displaced.get(ref) ?? 0) - 1];
    return own && locationOf(own) === cwd ? own : cwd === null ? undefined : this.#register.find(cwd);
  }

  /** Undefined for a session that recorded no folder. */
  ofSession(session: Placed): Project | undefined {
    const folder = this.folderOf(session);
    return folder && this.#projectOf(this.#register.rootOf(folder));
  }

  belongsTo({ id }: Project): (session: Placed) => boolean {
    return (session) => this.ofSession(session)?.id === id;
  }

  /** Whether a session is known to have run in a repository that shares no history with a folder's. */
  isInOtherRepository(session: Placed, folder: string): boolean {
    const register = this.#register;
    const [ran, own] = [this.folderOf(session), register.rootOf(register.see(folder))];
    const root = ran && register.rootOf(ran);
    if (root?.kind !== 'repository' || this.#projectOf(root).id === this.#projectOf(own).id) return false;
    return root.rootCommit === null || root.rootCommit !== own.rootCommit;
  }

  /**
   * Whether a session's project has this id or name. A clone's name counts, and so does `work/shop` for one of two
   * that are called `shop`. A former name counts if no project has it now.
   */
  isNamed(name: string): (session: Placed) => boolean {
    const comparable = (text: string) =>
      `/${text
        .normalize()
        .toLowerCase()
        .replaceAll('\\', '/')
        .replace(/\.git$/, '')}`;
    const hasName = (folder: string) => comparable(folder).endsWith(comparable(name));
    const { roots } = this.#register;
    const current = roots.filter((root) => hasName(root.path));
    const named = current.length > 0 ? current : roots.filter(({ keys }) => keys.some(hasName));
    const ids = new Set([name, ...named.map((root) => this.#projectOf(root).id)]);
    return (session) => ids.has(this.ofSession(session)?.id ?? '');
  }

  /** Set if the session's folder lay in a linked worktree that is gone. */
  formerWorktreeOf(session: Placed): FormerWorktree | undefined {
    const folder = this.folderOf(session);
    const root = folder && this.#register.rootOf(folder);
    if (!folder || root?.kind !== 'repository' || folder.worktree === root.path) return undefined;
    const worktree = path.resolve(locationOf(folder), path.relative(folder.subfolder, '.'));
    return isOnDisk(worktree) ? undefined : { path: worktree, branch: folder.branch };
  }

  /** Each root, with the path of the root that stands for its project now. */
  presentRoots(): RootRecord[] {
    return this.#register.roots.map((root) => ({ ...root, path: this.#projectOf(root).root }));
  }

  /** For a backup: those of the sessions' folders that have moved, or are not the root of their project. */
  placesOf(sessions: readonly Placed[]): FolderPlace[] {
    const refsByFolder = new Map<FolderRecord, string[]>();
    for (const session of sessions) {
      const folder = this.folderOf(session);
      if (folder && !refsByFolder.get(folder)?.push(session.ref)) refsByFolder.set(folder, [session.ref]);
    }
    return [...refsByFolder].flatMap(([folder, refs]) => {
      const { path: recorded, worktree, subfolder, branch, movedTo } = folder;
      const { root } = this.#projectOf(this.#register.rootOf(folder));
      return movedTo || root !== recorded
        ? { path: recorded, worktree, subfolder, branch, movedTo, root, refs }
        : [];
    });
  }

  /** Where a folder that is missing has moved to. Otherwise the folder itself. */
  whereNow(folder: string): string {
    const location = isOnDisk(folder) ? folder : locationOf(this.#register.find(folder));
    return isOnDisk(location) ? location : folder;
  }
}

export class Projects {
  readonly #library: Library;
  readonly #env: Env;

  constructor(library: Library, env: Env) {
    this.#library = library;
    this.#env = env;
  }

  #survey(look: (register: FolderRegister) => void, own?: string): ProjectSurvey {
    const register = surveyProjects(
      this.#library,
      this.#env,
      look,
      (root, surveyed) =>
        (own !== undefined && root.id === surveyed.see(own).root) || mayBeClone(root, surveyed.roots),
    );
    return new ProjectSurvey(this.#library, register);
  }

  /** The projects on record, after a look at these folders. It runs git only for what may be a new clone. */
  survey(folders: readonly string[] = []): ProjectSurvey {
    return this.#survey((register) => register.seeAround(folders));
  }

  /** As `survey`, after a look at every project on record too. */
  surveyAll(folders: readonly string[] = []): ProjectSurvey {
    return this.#survey((register) => {
      register.seeAll();
      register.seeAround(folders);
    });
  }

  of(folder: string): Project {
    return this.#survey((register) => register.seeAround([folder]), folder).ofFolder(folder);
  }

  /** Brings a moved worktree's sessions to it. For one that has not moved, this costs a few lookups. */
  followMoveTo(folder: string): void {
    if (!isOnDisk(folder)) return;
    const { projects } = this.#library;
    const worktree = worktreeOf(realPath(folder));
    const known = projects.withFingerprint(fingerprintOf(worktree) ?? '');
    const hasMoved = known.some((one) => !isWithin(one.movedTo ?? one.worktree, worktree));
    const mayBeCopy = () => {
      const [origin] = remotesOf(worktree);
      return projects
        .roots()
        .some((root) => root.rootCommit && root.remotes[0] === origin && !isOnDisk(root.path));
    };
    if (hasMoved || (known.length === 0 && isRepository(worktree) && mayBeCopy())) this.survey([worktree]);
  }

  /** A test for the folders of sessions. A main worktree also has those of its worktrees that were removed. */
  within(worktree: string): (folder: string | null | undefined) => boolean {
    const [isInside, real] = [liesIn(worktree), realPath(worktree)];
    const removed = this.#library.projects
      .inLinkedWorktrees()
      .filter((folder) => folder.root === real && !isOnDisk(folder.worktree));
    const adopted = new Set<unknown>(removed.map((folder) => folder.path));
    return (folder) => isInside(folder) || adopted.has(folder);
  }

  /** Takes over what a backup says of folders. A session whose folder is known here to have moved stays there. */
  restore(places: readonly FolderPlace[]): void {
    const library = this.#library;
    library.write(() => {
      const displaced = library.projects.displacedSessions();
      const unplaced = places
        .map((place) => ({ ...place, refs: place.refs.filter((ref) => !displaced.has(ref)) }))
        .filter(({ refs }) => refs.length > 0);
      const sessions = withRegister(library, (register) => {
        register.seeEach(unplaced.map(({ root }) => root));
        return unplaced.flatMap((place) => {
          const apart = register.restore(place);
          return apart ? place.refs.map((ref) => [ref, apart.id] as const) : [];
        });
      });
      library.projects.recordSessions(sessions);
    });
  }

  /** Says that what ran in one folder, or below it, now belongs in another. Returns the refs of those of `sessions`. */
  move(from: string, to: string, sessions: readonly Placed[], { dryRun = false } = {}): string[] {
    const library = this.#library;
    if (library.isReadOnly && !dryRun) throw readOnlyError(library.folder);
    const moveIn = (register: FolderRegister) => {
      register.seeAll();
      register.seeEach(sessions.flatMap(({ cwd }) => cwd ?? []));
      const known = [
        ...register.folders.flatMap((folder) => [folder.path, locationOf(folder), folder.worktree]),
        ...library.notes.all(register.roots).map(({ project }) => project),
        ...library.local.workspaces<{ worktree: string }>().workspaces.map(({ worktree }) => worktree),
      ];
      if (!known.some((folder) => isWithin(folder, from)))
        throw new RethreadError('not-found', `No session, note or tab is of ${from}. Nothing was moved.`);
      const survey = new ProjectSurvey(library, register);
      const folders = sessions.map((session) => survey.folderOf(session));
      const moved = register.move(from, to);
      return sessions.filter((_, at) => moved.has(folders[at]!)).map(({ ref }) => ref);
    };
    return dryRun ? moveIn(new FolderRegister(library.projects.read())) : withRegister(library, moveIn);
  }
}
