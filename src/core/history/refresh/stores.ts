import fs from 'node:fs';
import path from 'node:path';
import type { Source, StoreFormat } from '../../agents/agent.ts';
import { findFormat } from '../../agents/agents.ts';
import { chatLogFormat } from '../../agents/chat-log.ts';
import type { Profile } from '../../agents/profiles.ts';
import { expectedStores, type Store, storeKey } from '../../agents/stores.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { messageOf } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import type { Env } from '../../base/places.ts';
import { chatStores } from '../../library/chat-log.ts';
import type { Storage } from '../storage.ts';

export interface Problem {
  /** A store's folder, or a source within it. */
  readonly where: string;
  readonly message: string;
}

/** Every store that is there now or ever was. Those found for the first time are remembered. */
export function knownStores({ library }: Storage, profiles: readonly Profile[], env: Env): Store[] {
  const known = new Map(library.stores().map((store) => [storeKey(store), store]));
  const seen = new Set<string>();
  for (const expected of expectedStores(profiles, env)) {
    if (!fs.existsSync(expected.root)) continue;
    const store = { ...expected, root: fs.realpathSync.native(expected.root) };
    const key = storeKey(store);
    const before = known.get(key);
    // A profile that names a store keeps it, even when the caller's environment points a built-in agent there.
    const isClaimed =
      before && before.profile !== store.profile && profiles.some(({ name }) => name === before.profile);
    const isBetter = isClaimed
      ? before.profile === before.agent && Object.keys(before.env).length > 0
      : !seen.has(key);
    seen.add(key);
    if (!isBetter || JSON.stringify(before) === JSON.stringify(store)) continue;
    library.rememberStore(store);
    known.set(key, store);
  }
  return [...known.values(), ...chatStores(library)].filter((store) => findFormat(store));
}

/** An agent's usual folder that is missing was deleted. Any other may be on a disk that is not plugged in. */
function isUnplugged(store: Store, home: string): boolean {
  const isBare = !fs.existsSync(store.root) || fs.readdirSync(store.root).length === 0;
  if (!isBare) return false;
  const isLink = fs.lstatSync(store.root, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const isUsual = store.profile === store.agent && Object.keys(store.env).length === 0;
  return isLink || !isUsual || !isWithin(store.root, fs.realpathSync.native(path.resolve(home)));
}

export const unpluggedProblem = (store: Store, home: string): Problem | undefined =>
  isUnplugged(store, home)
    ? { where: store.root, message: 'The folder is missing or empty. Its sessions stay as they were.' }
    : undefined;

export interface ScannedStore {
  readonly store: Store;
  /** Absent if the store was not looked through, because it is unchanged or cannot be read. */
  readonly sources?: readonly Source[];
  /** Of the format's watched files. */
  readonly stamp?: string;
  readonly problems: readonly Problem[];
}

/** Until it says `read`, a refresh also looks for originals that the index lacks. */
export const STATE_NOTE = 'conversation';

export const stampNote = (store: Store): string => `stamp ${storeKey(store)}`;

/** Has the next refresh look through every store, changed or not. */
export function rescanStores({ index, library }: Storage): void {
  for (const store of library.stores()) index.setNote(stampNote(store), '');
}

export function scanStore(storage: Storage, store: Store, format: StoreFormat): ScannedStore {
  const { index, config } = storage;
  const scan = new StoreScan(store.root);
  const report = (messages: readonly string[]) => messages.map((message) => ({ where: store.root, message }));
  try {
    const watched = format.watched?.(scan);
    const stamp = watched && scan.measure(watched).stamp;
    if (stamp !== undefined && stamp === index.note(stampNote(store)))
      return { store, problems: report(scan.problems) };
    const sources = [...format.discover(scan)];
    const unplugged =
      sources.length === 0 &&
      format !== chatLogFormat &&
      index.sources.stamps(store).length > 0 &&
      unpluggedProblem(store, config.places.home);
    if (unplugged) return { store, problems: [unplugged] };
    return { store, sources, stamp, problems: report(scan.problems) };
  } catch (error) {
    if (storage.isOwnDamage(error)) throw error;
    return { store, problems: report([messageOf(error)]) };
  }
}
