// Tells other devices where this one's projects are, and finds theirs here. docs/sync.md has the rules.
import path from 'node:path';
import { isWithin, movedPath, PORTABLE_PATH, realPath } from '../../base/paths.ts';
import type { Env } from '../../base/places.ts';
import { sha256 } from '../../base/sha256.ts';
import type { SourceRow } from '../../index/source-table.ts';
import { surveyProjects, withRegister } from '../../ingest/projects.ts';
import type { Storage } from '../../ingest/storage.ts';
import type { Workplace } from '../../library/sync/streams.ts';
import { type FolderRegister, isOnDisk, locationOf } from '../../project/folder-register.ts';
import { askGit } from '../../project/git.ts';
import { isLocalAddress } from '../../project/identity.ts';
import type { RootRecord } from '../../project/records.ts';

/** A project's root on one device, as a journal event under the root's first key. */
interface ProjectPlace {
  readonly path: string;
  readonly home: string;
  /** What its notes are stored under there. */
  readonly keys: readonly string[];
  readonly rootCommit: string | null;
  /** Null if it has none, or one that is only a path there. */
  readonly origin: string | null;
}

const homeOf = ({ config }: Storage) => realPath(path.resolve(config.places.home));

const originOf = ({ remotes: [origin] }: RootRecord) => (origin && !isLocalAddress(origin) ? origin : null);

const placeOf = ({ library }: Storage, key: string) =>
  library.journal.fields('project', key).place as ProjectPlace | undefined;

const surveyWith = (storage: Storage, env: Env, folders: readonly string[]) =>
  surveyProjects(storage.library, env, (register) => {
    register.seeAll();
    register.seeAround(folders.filter((folder) => !storage.isExcluded(folder)));
  });

/** Says where sessions work. Make one for each sync: it asks git at most once about each repository. */
export class Workplaces {
  readonly #storage: Storage;
  readonly #env: Env;
  readonly #tips = new Map<string, Map<string, string>>();
  #register?: FolderRegister;

  constructor(storage: Storage, env: Env) {
    this.#storage = storage;
    this.#env = env;
  }

  get #surveyed(): FolderRegister {
    return (this.#register ??= surveyProjects(this.#storage.library, this.#env));
  }

  /** Records the roots that are new or have changed. */
  publish(): void {
    const storage = this.#storage;
    const { roots } = this.#surveyed;
    storage.library.write(() => {
      for (const root of roots.filter((one) => one.kind !== 'unseen' && !storage.isExcluded(one.path))) {
        const { keys, rootCommit } = root;
        const place: ProjectPlace = {
          path: root.path,
          home: homeOf(storage),
          keys,
          rootCommit,
          origin: originOf(root),
        };
        const known = placeOf(storage, keys[0]);
        // A library that was copied has the same keys as the one that it came from, which keeps the say.
        if (known && (known.home !== place.home || JSON.stringify(known) === JSON.stringify(place))) continue;
        storage.library.journal.record('project', keys[0], { place });
      }
    });
  }

  #tipOf({ path: root, kind }: RootRecord, branch: string): string | undefined {
    if (!this.#tips.has(root)) {
      const format = '--format=%(refname:strip=2) %(objectname)';
      const listed =
        kind === 'repository' &&
        isOnDisk(root) &&
        askGit(root, this.#env, 'for-each-ref', format, 'refs/heads');
      this.#tips.set(
        root,
        new Map((listed || '').split('\n').map((line) => line.split(' ') as [string, string])),
      );
    }
    return this.#tips.get(root)?.get(branch);
  }

  of(row: SourceRow): Workplace | undefined {
    const { index, library } = this.#storage;
    const { cwd, branch } = index.sources.summary(row.id)?.facts ?? {};
    if (!cwd) return undefined;
    const register = this.#surveyed;
    const chosen = library.marks.get(library.refOf(row.name, `${row.agent}:${row.sessionId}`)).cwd;
    const folder = register.see(locationOf(register.see(chosen ?? cwd)));
    const root = register.rootOf(folder);
    const subfolder = folder.subfolder.replaceAll(path.sep, '/');
    const commit = branch ? this.#tipOf(root, branch) : undefined;
    return { cwd, project: root.keys[0], subfolder: PORTABLE_PATH.test(subfolder) ? subfolder : '', commit };
  }
}

/** Where a project would be here if this machine were laid out like the other. */
const sameSpot = (place: ProjectPlace, home: string) =>
  isWithin(place.path, place.home) ? movedPath(place.path, place.home, home) : place.path;

/** Homes may lie on one shared disk, and the other's folders are still not this device's. */
const isOthers = (folder: string, place: ProjectPlace, home: string) =>
  isWithin(folder, place.home) && !isWithin(folder, home);

/** Best first. A repository must hold the same first commit, which a folder cannot merely claim. */
function rootsLike(place: ProjectPlace, { roots }: FolderRegister, home: string): RootRecord[] {
  const spot = sameSpot(place, home);
  const isClone = (root: RootRecord) =>
    place.rootCommit !== null &&
    root.rootCommit === place.rootCommit &&
    (!place.origin || !originOf(root) || root.remotes.includes(place.origin));
  const isAtSpot = (root: RootRecord) => root.path === spot && (!place.rootCommit || !root.rootCommit);
  const name = place.path.split(/[\\/]/).at(-1);
  const rank = (root: RootRecord) =>
    Number(root.path === spot) * 2 + Number(path.basename(root.path) === name);
  const present = roots.filter(
    (root) => root.isCurrent && (isClone(root) || isAtSpot(root)) && isOnDisk(root.path),
  );
  const found = present.filter((root) => !isOthers(root.path, place, home)).sort((a, b) => rank(b) - rank(a));
  // Without a remote to tell them apart, several may be different projects that began from one template.
  const isClear = (root: RootRecord) =>
    found.length === 1 || rank(root) > 0 || (place.origin && originOf(root));
  return found.filter(isClear);
}

function folderIn(root: RootRecord, { subfolder }: Workplace): string {
  const folder = path.join(root.path, subfolder);
  return isOnDisk(folder) ? folder : root.path;
}

/** Joins other devices' projects to their clones here, so that sessions and notes follow. It does nothing while neither side changes. */
export function matchProjects(storage: Storage, env: Env, hasReceived: boolean): void {
  const { library } = storage;
  const home = homeOf(storage);
  const own = () => library.projects.roots().filter(({ kind }) => kind !== 'unseen');
  const ownKeys = new Set(own().map(({ keys }) => keys[0]));
  const keys = library.journal.keys('project').filter((key) => !ownKeys.has(key));
  const places = new Map(
    keys.flatMap((key) => (placeOf(storage, key) ? [[key, placeOf(storage, key)!]] : [])),
  );
  const spots = [...places.values()].map((place) => sameSpot(place, home)).filter(isOnDisk);
  const signature = () => sha256(JSON.stringify([[...places], spots, own()]));
  if (places.size === 0 || (!hasReceived && library.sync.value('matched') === signature())) return;
  surveyWith(storage, env, spots);
  const workplaces = library.sync.streams.workplaces();
  withRegister(library, (register) => {
    const found = new Map([...places].map(([key, place]) => [key, rootsLike(place, register, home)[0]]));
    const taken = new Set(register.roots.flatMap((root) => (root.kind === 'unseen' ? [] : root.keys)));
    for (const [key, root] of found)
      root?.keys.push(...(places.get(key)?.keys ?? []).filter((one) => !taken.has(one) && taken.add(one)));
    for (const workplace of workplaces) {
      const root = found.get(workplace.project);
      const folder = root && !isOnDisk(workplace.cwd) && register.see(workplace.cwd);
      if (folder && register.rootOf(folder).kind === 'unseen' && !isOnDisk(locationOf(folder)))
        Object.assign(folder, { movedTo: folderIn(root, workplace), root: root.id });
    }
  });
  library.sync.setValue('matched', signature());
}

/** Where another device's session is to be carried on, if not at `known`. The clone that the user is in comes first. */
export function folderForMirror(
  storage: Storage,
  env: Env,
  name: string,
  known: string,
  current: string,
): string | undefined {
  const workplace = storage.library.sync.streams.named(name)?.description?.workplace;
  const place = workplace && placeOf(storage, workplace.project);
  if (!workplace || !place) return undefined;
  const home = homeOf(storage);
  const folders = [current, sameSpot(place, home), known].filter(isOnDisk);
  const register = surveyWith(storage, env, folders);
  const roots = rootsLike(place, register, home);
  const rootAt = (folder: string) =>
    roots.find((root) => isOnDisk(folder) && root.id === register.see(folder).root);
  const root = rootAt(current) ?? rootAt(known) ?? roots[0];
  return root && root !== rootAt(known) ? folderIn(root, workplace) : undefined;
}
