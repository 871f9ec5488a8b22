// A store that has moved keeps the name that it had, so its sources and originals stay what they were.
import fs from 'node:fs';
import path from 'node:path';
import { formatOf } from '../agents/agents.ts';
import { chatLogFormat } from '../agents/chat-log.ts';
import type { Profile } from '../agents/profiles.ts';
import { type Store, storeKey } from '../agents/stores.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { isWithin, movedPath, realPath } from '../base/paths.ts';
import { sourceName } from '../library/library.ts';
import { withRegister } from './projects.ts';
import type { Storage } from './storage.ts';

export const isMissingOrEmpty = (folder: string): boolean =>
  !fs.existsSync(folder) || fs.readdirSync(folder).length === 0;

const isSameKind = (a: Store, b: Store) => a.agent === b.agent && a.format === b.format;

export const isSamePlace = (known: Store, found: Store): boolean =>
  isSameKind(known, found) && known.root === found.root && !known.isForgotten;

/** Whether a folder is no longer there, or has left only a link to its new place. */
const hasLeftFor = (folder: string, place: string) => realPath(folder) === place || isMissingOrEmpty(folder);

/** Records where a store is now. The index comes first, since the move is noticed again until the library has it. */
export function relocateStore(
  { index, library }: Storage,
  old: Store,
  now: Omit<Store, 'agent' | 'format'>,
): void {
  const store = { ...now, agent: old.agent, format: old.format, namedAs: old.namedAs ?? old.root };
  index.sources.relocate(store);
  library.rememberStore(store);
}

function sharesSession({ index, library }: Storage, old: Store, found: Store): boolean {
  try {
    for (const { key } of formatOf(found).discover(new StoreScan(found.root))) {
      const name = sourceName(old, key);
      if (library.kept(name) ?? index.sources.named(name)) return true;
    }
  } catch {
    // The scan that follows reports a store that cannot be read.
  }
  return false;
}

/** The home folder that `old` was in, if that has become the present one and taken the store along to `found`. */
function formerHome(home: string, old: Store, found: Store): string | undefined {
  const below = found.root.slice(home.length);
  if (!isWithin(found.root, home) || !old.root.endsWith(below)) return undefined;
  const former = old.root.slice(0, old.root.length - below.length);
  return former && former !== home && (realPath(former) === home || !fs.existsSync(former))
    ? former
    : undefined;
}

function followHome(storage: Storage, from: string, to: string): void {
  const { library } = storage;
  const known = library.stores();
  const moved = (folder: string) => (isWithin(folder, from) ? movedPath(folder, from, to) : folder);
  if (!fs.existsSync(from)) withRegister(library, (register) => register.move(from, to));
  // Format 1 of the library did not record its own stores of chat logs.
  const chats = library
    .chatStores()
    .filter((store) => isWithin(store.root, to) && !known.some((one) => isSameKind(one, store)))
    .map((store) => ({ ...store, root: movedPath(store.root, to, from) }));
  for (const store of [...known, ...chats].filter(({ root }) => isWithin(root, from))) {
    const env = Object.fromEntries(
      Object.entries(store.env).map(([name, value]) => [name, value && moved(value)]),
    );
    relocateStore(storage, store, { ...store, env, root: moved(store.root) });
  }
}

/** For a store at a place that the library does not know. If it is a known one that has moved, records that. */
export function recogniseMove(storage: Storage, found: Store, profiles: readonly Profile[]): void {
  const { library, config } = storage;
  const home = realPath(path.resolve(config.places.home));
  const candidates = library.stores().filter((old) => isSameKind(old, found));
  // Another profile's missing folder may be a backup on a disk that is not plugged in.
  const isOwnProfile = ({ profile }: Store) =>
    profile === found.profile || !profiles.some(({ name }) => name === profile);
  for (const old of candidates) {
    const hasReturned = old.isForgotten && old.namedAs === found.root;
    if (hasReturned || found.format === chatLogFormat.name) return relocateStore(storage, old, found);
    if (old.isForgotten || !isOwnProfile(old) || !hasLeftFor(old.root, found.root)) continue;
    const former = formerHome(home, old, found);
    const hasLibraryMoved = former !== undefined && isWithin(realPath(library.folder), home);
    if (!hasLibraryMoved && !sharesSession(storage, old, found)) continue;
    if (former) return followHome(storage, former, home);
    // The folder's other formats have moved too, even those that have no session left to show it.
    const together = library
      .stores()
      .filter((one) => one.agent === old.agent && one.root === old.root && !one.isForgotten);
    return together.forEach((one) => relocateStore(storage, one, found));
  }
}

/** A name for a new store. A store that has moved away from its place may still have that place as its name. */
export function unusedName(found: Store, known: readonly Store[]): string | undefined {
  return known.some((store) => storeKey(store) === storeKey(found))
    ? `${found.root}#${known.length}`
    : undefined;
}
