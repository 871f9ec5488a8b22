// Keeps the library's record of projects up to date. Only `surveyProjects` ever runs git.
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import type { Library } from '../library/library.ts';
import { rootCommitOf } from '../project/fingerprints.ts';
import { FolderRegister } from '../project/folder-register.ts';
import { learnRootCommit, hasNewHistory } from '../project/identity.ts';
import type { RootRecord } from '../project/records.ts';
import type { Storage } from './storage.ts';

/** The turn of the listings up to which sessions are on record. */
const RECORDED_KEY = 'sessions with projects';

/** Stores what `work` changes, unless the library is read-only. `work` may run twice. */
export function withRegister<T>(library: Library, work: (register: FolderRegister) => T): T {
  if (library.isReadOnly) return work(new FolderRegister(library.projects.read()));
  return library.projects.update((records) => work(new FolderRegister(records)));
}

/** After reading: ties each new session to the folder that is at its path now. */
export function recordSessionFolders({ index, library }: Storage): void {
  const [recorded, turn] = [Number(index.meta(RECORDED_KEY) ?? 0), index.listings.turn()];
  if (recorded === turn || library.isReadOnly) return;
  const sessions = library.projects.unrecorded(index.listings.foldersChangedAfter(recorded));
  if (sessions.length > 0) {
    library.write(() => {
      const pairs = withRegister(library, (register) => {
        register.seeEach(sessions.map(([, folder]) => folder));
        return sessions.map(([ref, folder]) => [ref, register.see(folder).id] as const);
      });
      library.projects.recordSessions(pairs);
    });
  }
  index.setMeta(RECORDED_KEY, String(turn));
}

/**
 * Looks at the disk as `look` says. Git is then asked for the root commit of each chosen repository that has none on
 * record: once for a repository, and never while the library is locked.
 */
export function surveyProjects(
  library: Library,
  env: Env,
  look: (register: FolderRegister) => void = (register) => register.seeAll(),
  isChosen: (root: RootRecord, register: FolderRegister) => boolean = () => true,
): FolderRegister {
  const survey = (register: FolderRegister) => {
    look(register);
    return register;
  };
  const surveyed = withRegister(library, survey);
  const asked = surveyed.roots.filter(
    (root) =>
      !root.rootCommit && root.kind === 'repository' && isChosen(root, surveyed) && hasNewHistory(root),
  );
  if (asked.length === 0 || !findProgram('git', env)) return surveyed;
  const commits = new Map(asked.map(({ path }) => [path, rootCommitOf(path, env)]));
  return withRegister(library, (register) => {
    for (const root of survey(register).roots) {
      const commit = root.isCurrent ? commits.get(root.path) : undefined;
      if (commit !== undefined) learnRootCommit(register, root, commit);
    }
    return register;
  });
}
