// Setting sync up, looking at it and turning it off.
import fs from 'node:fs';
import { RethreadError } from '../../base/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { currentFolder } from '../../base/places.ts';
import { isSyncOn, syncFile } from '../../base/sync-file.ts';
import { type History, storageOf } from '../../history/history.ts';
import { CONDITION } from '../../library/sync/packs.ts';
import { lastRunFile, readConfig, readLastRun, writeConfig } from './config.ts';
import { checkDeviceName, type DeviceStatus, listDevices, renameDevice, retireDevice } from './devices.ts';
import { isSeriesId, KEYS_FOLDER } from './format.ts';
import { holdsKey, newKey, parseKey } from './key.ts';
import { eventFilter, outgoingOriginals } from './outgoing.ts';
import { awaitedStreams } from './receive.ts';
import { isSyncing, openStore, withSyncLock } from './sync.ts';
import { describePlace, openTransport, parsePlace, type Place } from './transports/places.ts';

export interface SetupRequest {
  readonly place: string;
  /** As it was typed or saved. Without it, the store must be new, unless this device has its key already. */
  readonly key?: string;
  readonly name?: string;
  readonly mayAsk?: boolean;
}

export type SetupOutcome =
  | { readonly needsKey: true; readonly place: string }
  | {
      readonly needsKey: false;
      readonly place: string;
      readonly isNewKey: boolean;
      readonly savesCredentials: boolean;
    };

async function isInUse({ env }: History, place: Place, mayAsk?: boolean): Promise<boolean> {
  const transport = openTransport(place, env, { mayAsk });
  try {
    return (await transport.list(KEYS_FOLDER)).length > 0 || (await transport.list('')).some(isSeriesId);
  } finally {
    await transport.close();
  }
}

/** Checks the place and the key, and saves them. No session leaves before the first sync. */
export async function setUpSync(history: History, request: SetupRequest): Promise<SetupOutcome> {
  const { places, env, cwd = currentFolder() } = history;
  const { library } = storageOf(history);
  if ([request.place, request.name].some(holdsKey))
    throw new RethreadError('usage', 'That is the sync key, where a place or a name should be.');
  const place = parsePlace(request.place, { env, cwd });
  const described = describePlace(place);
  if (place.kind === 'folder' && isWithin(realPath(place.path), realPath(history.folder)))
    throw new RethreadError(
      'usage',
      `${described} lies in the library. Choose a folder that other machines can reach.`,
    );
  if (request.name !== undefined) checkDeviceName(request.name);
  const given = request.key === undefined ? undefined : await parseKey(request.key);
  return withSyncLock(history, async () => {
    const before = isSyncOn(places) ? readConfig(places) : undefined;
    const known = given ?? before?.key;
    if (!known && (await isInUse(history, place, request.mayAsk)))
      return { needsKey: true, place: described };
    const config = {
      place,
      key: known ?? (await newKey()),
      sshAgent: place.kind === 'ssh' ? env.SSH_AUTH_SOCK : undefined,
    };
    const store = openStore(history, config, request);
    try {
      const { hasMarker } = await store.open();
      await (hasMarker ? store.checkMarker() : store.putMarker());
      if (before?.key !== config.key || describePlace(before.place) !== described) {
        library.sync.forgetStore();
        fs.rmSync(lastRunFile(places), { force: true });
      }
      writeConfig(places, config);
      // Only a device that knows of its retirement can take it back.
      const { id } = library.device;
      if (library.journal.fields('device', id).retired)
        library.journal.record('device', id, { retired: null });
      if (request.name !== undefined) renameDevice(library, id, request.name);
    } finally {
      await store.transport.close();
    }
    return {
      needsKey: false,
      place: described,
      isNewKey: !known,
      savesCredentials: 'credentials' in place && !!place.credentials,
    };
  });
}

/** Forgets the place and the key. Every session stays, here and in the store. */
export const turnSyncOff = (history: History): Promise<void> =>
  withSyncLock(history, () => {
    for (const file of [syncFile(history.places), lastRunFile(history.places)])
      fs.rmSync(file, { force: true });
  });

export const renameMachine = (history: History, machine: string, name: string): void =>
  renameDevice(storageOf(history).library, machine, name);

export const retireMachine = (history: History, machine: string): string =>
  retireDevice(storageOf(history).library, machine);

interface Waiting {
  readonly sessions: number;
  readonly bytes: number;
}

export interface SyncStatus {
  readonly isOn: boolean;
  readonly place: string | null;
  /** In ISO 8601. */
  readonly lastSync: string | null;
  /** Of the last sync. */
  readonly problems: readonly string[];
  /** Set while a sync runs. */
  readonly progress: string | null;
  /** For this one what is still to be sent, and for the others what is still to be fetched. */
  readonly devices: readonly (DeviceStatus & { readonly waiting: Waiting })[];
  /** Titles, marks and notes that are still to be sent. */
  readonly waitingChanges: number;
}

/** As of the last sync: it opens no connection. */
export function syncStatus(history: History): SyncStatus {
  const { places } = history;
  if (!isSyncOn(places))
    return {
      isOn: false,
      place: null,
      lastSync: null,
      problems: [],
      progress: null,
      devices: [],
      waitingChanges: 0,
    };
  const storage = storageOf(history);
  const { library } = storage;
  const { at = null, problems = [], progress = 'Syncing' } = readLastRun(places) ?? {};
  const waiting = [
    ...outgoingOriginals(storage).map(({ name, size, row }) => ({
      device: library.device.id,
      session: row?.sessionId ?? name,
      bytes: size - (library.sync.streams.named(name)?.stored ?? 0),
    })),
    ...awaitedStreams(storage)
      .filter(({ id, held }) =>
        library.sync.packs
          .piecesOf(id)
          .some(({ end, condition }) => end > held && condition < CONDITION.lost),
      )
      .map(({ device, id, held, description }) => ({ device, session: id, bytes: description.size - held })),
  ].filter(({ bytes }) => bytes > 0);
  const waitingOf = (id: string): Waiting => {
    const own = waiting.filter(({ device }) => device === id);
    return {
      sessions: new Set(own.map(({ session }) => session)).size,
      bytes: own.reduce((sum, { bytes }) => sum + bytes, 0),
    };
  };
  const changes = library.sync
    .unsentEvents()
    .filter(eventFilter(storage))
    .filter(({ kind }) => ['session', 'note', 'device'].includes(kind));
  return {
    isOn: true,
    place: describePlace(readConfig(places).place),
    lastSync: at,
    problems,
    progress: isSyncing(history) ? progress : null,
    devices: listDevices(library).map((device) => ({ ...device, waiting: waitingOf(device.id) })),
    waitingChanges: new Set(changes.map(({ key }) => key)).size,
  };
}
