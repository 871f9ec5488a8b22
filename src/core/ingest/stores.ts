import fs from 'node:fs';
import path from 'node:path';
import type { Source } from '../agents/agent.ts';
import { findFormat, formatOf } from '../agents/agents.ts';
import { chatLogFormat } from '../agents/chat-log.ts';
import type { Profile } from '../agents/profiles.ts';
import { presentStores, type Store, storeKey } from '../agents/stores.ts';
import { type Found, stillHolds, type Trace, TracingScan } from '../agents/toolkit/tracing-scan.ts';
import { messageOf } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import { shellQuote } from '../base/programs.ts';
import { isMissingOrEmpty, isSamePlace, recogniseMove, unusedName } from './moved-stores.ts';
import type { Storage } from './storage.ts';

export interface Problem {
  /** A store's folder, or a source within it. */
  readonly where: string;
  readonly message: string;
  /** The next scan deals with it, so the user is not told. */
  readonly isPassing?: boolean;
}

/** Where a source's problem is said to be. */
export const placeOf = ({ store, source }: { store: Store; source: Source }): string =>
  path.join(store.root, source.paths[0] ?? '');

/** Every store that is there now or ever was. Those found for the first time are remembered. */
export function knownStores(storage: Storage, profiles: readonly Profile[], env: Env): Store[] {
  const { library } = storage;
  const present = presentStores(profiles, env).map((store) => ({
    ...store,
    root: fs.realpathSync.native(store.root),
  }));
  let known = library.stores();
  const seen = new Set<string>();
  for (const found of [...present, ...library.chatStores()]) {
    if (!library.isReadOnly && !known.some((one) => isSamePlace(one, found))) {
      recogniseMove(storage, found, profiles);
      known = library.stores();
    }
    const before = known.find((one) => isSamePlace(one, found));
    const store = { ...found, namedAs: before ? before.namedAs : unusedName(found, known) };
    const key = storeKey(store);
    // A profile that names a store keeps it, even when the caller's environment points a built-in agent there.
    const isClaimed =
      before && before.profile !== store.profile && profiles.some(({ name }) => name === before.profile);
    const isBetter = isClaimed
      ? before.profile === before.agent && Object.keys(before.env).length > 0
      : !seen.has(key);
    seen.add(key);
    if (
      !isBetter ||
      (before && before.profile === store.profile && JSON.stringify(before.env) === JSON.stringify(store.env))
    )
      continue;
    if (!library.isReadOnly) library.rememberStore(store);
    known = [...known.filter((one) => one !== before), store];
  }
  return known.filter((store) => findFormat(store));
}

/** An agent's usual folder that is missing was deleted. Any other may be on a disk that is not plugged in. */
function isUnplugged(store: Store, home: string): boolean {
  if (store.isForgotten || !isMissingOrEmpty(store.root)) return false;
  const isLink = fs.lstatSync(store.root, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const isUsual = store.profile === store.agent && Object.keys(store.env).length === 0;
  return isLink || !isUsual || !isWithin(store.root, fs.realpathSync.native(path.resolve(home)));
}

export const unpluggedProblem = (store: Store, home: string): Problem | undefined =>
  isUnplugged(store, home)
    ? {
        where: store.root,
        message: `The folder is missing or empty. Its sessions stay as they were. If it is gone for good: ${shellQuote(['rethread', 'forget', store.root])}`,
      }
    : undefined;

export interface ScannedStore {
  readonly store: Store;
  /** Absent if the store was not looked through, because it is unchanged or cannot be read. */
  readonly sources?: readonly Source[];
  /** By which a later scan can tell that nothing has changed: the stamp of the format's watched files, or a trace. */
  readonly signature?: string;
  readonly problems: readonly Problem[];
  /** Whether a source that was not found may still be there, behind one of the problems. */
  readonly mayHide: (source: Source) => boolean;
}

/** In the index. Until its value is `read`, sessions may be missing, and a refresh also looks for originals that the index lacks. */
export const STATE_KEY = 'conversation';

/** A store counts as at rest after this. Before that no trace of it is saved, since a trace is long and would soon be stale. */
export const AT_REST_MS = 60_000;

export const signatureKey = (store: Store): string => `stamp ${storeKey(store)}`;

/** Has the next refresh look through every store, changed or not. */
export function rescanStores({ index, library }: Storage): void {
  for (const store of library.stores()) index.setMeta(signatureKey(store), '');
}

/** Undefined if the store is as it was when its signature was noted. A thorough scan trusts no trace. */
function discover(
  { index }: Storage,
  store: Store,
  scan: TracingScan,
  isThorough: boolean,
): Pick<ScannedStore, 'sources' | 'signature'> | undefined {
  const format = formatOf(store);
  const noted = index.meta(signatureKey(store));
  if (format.watched) {
    const { stamp } = scan.measure(format.watched(scan));
    if (stamp === noted) return undefined;
    const foundKey = `found ${storeKey(store)}`;
    const found = index.meta(foundKey);
    if (found && !isThorough) scan.foundBefore = index.db.decode(() => JSON.parse(found) as Found);
    const sources = [...format.discover(scan)];
    if (Object.keys(scan.found).length > 0) index.setMeta(foundKey, JSON.stringify(scan.found));
    return { sources, signature: stamp };
  }
  const trace = noted && !isThorough && index.db.decode(() => JSON.parse(noted) as Trace);
  if (trace && stillHolds(store.root, trace)) return undefined;
  const sources = [...format.discover(scan)];
  const restingSince = Date.now() - AT_REST_MS;
  const isAtRest = sources.every(({ modifiedAt }) => modifiedAt < restingSince);
  const signature = isAtRest ? JSON.stringify(scan.trace) : undefined;
  // A file that comes and goes would make the old trace true again.
  if (noted && signature !== noted) index.setMeta(signatureKey(store), '');
  return { sources, signature };
}

export function scanStore(storage: Storage, store: Store, isThorough: boolean): ScannedStore {
  if (store.isForgotten) return { store, sources: [], problems: [], mayHide: () => false };
  const scan = new TracingScan(store.root);
  const report = (messages: readonly string[]) => messages.map((message) => ({ where: store.root, message }));
  try {
    const found = discover(storage, store, scan, isThorough);
    const unplugged =
      found?.sources?.length === 0 &&
      formatOf(store) !== chatLogFormat &&
      storage.index.sources.stamps(store).length > 0 &&
      unpluggedProblem(store, storage.config.places.home);
    return unplugged
      ? { store, problems: [unplugged], mayHide: () => true }
      : { store, ...found, problems: report(scan.problems), mayHide: ({ paths }) => scan.mayHide(paths) };
  } catch (error) {
    if (storage.isOwnDamage(error)) throw error;
    return { store, problems: report([messageOf(error)]), mayHide: () => true };
  }
}
