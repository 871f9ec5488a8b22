// One sync: read the log, fetch, carry out deletions, send.
import path from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { collectGarbage } from '../../base/heap.ts';
import { tryLock, withLock } from '../../base/lock.ts';
import { readOnlyError } from '../../base/sqlite.ts';
import { type History, storageOf } from '../../history/history.ts';
import { findHolders } from '../../history/states/holders.ts';
import { excludedFolderOf } from '../../ingest/exclusion.ts';
import type { Storage } from '../../ingest/storage.ts';
import type { Progress } from '../../ingest/threads.ts';
import { isScrubDue } from '../../ingest/upkeep.ts';
import { CONDITION } from '../../library/sync/packs.ts';
import { readConfig, readLastRun, type SyncConfig, writeLastRun } from './config.ts';
import { introduceDevice } from './devices.ts';
import { batchKey, type News } from './format.ts';
import { StoreKey } from './key.ts';
import { type Finding, LogWriter, readLog } from './log.ts';
import { claimStreams, eventFilter, outgoingOriginals } from './outgoing.ts';
import { matchProjects, Workplaces } from './projects.ts';
import { Receiver } from './receive.ts';
import { reconcile } from './reconcile.ts';
import { packsToDrop, Sender } from './send.ts';
import { type BadObject, SyncStore } from './store.ts';
import { describePlace, openTransport } from './transports/places.ts';
import type { Transport } from './transports/transport.ts';

export interface SyncResult {
  /** Counts of sessions. */
  readonly sent: number;
  readonly received: number;
  readonly deleted: number;
  /** What happened besides, for the user. */
  readonly notices: readonly string[];
  /** Each names an object that could not be used. Everything else was synced. */
  readonly problems: readonly string[];
}

export interface SyncOptions {
  /** Gets a line to show. */
  readonly onProgress?: (line: string) => void;
  /** Whether ssh may ask on the terminal. */
  readonly mayAsk?: boolean;
  /** The caller has nothing to answer meanwhile, so its thread may index what was received. That saves a thread's memory. */
  readonly mayBlock?: boolean;
  /** Stands between the engine and the store, as to count requests. */
  readonly through?: (transport: Transport) => Transport;
}

const HOUR_MS = 3_600_000;
/** With nothing else to say, a device still writes a batch this often, so that the others know when it was last on. */
const HEARTBEAT_MS = 12 * HOUR_MS;
/** During a long download, what has come is indexed after this long, and then after twice as long each time. */
const FIRST_INDEX_MS = 5000;
const COLLECTED_BYTES = 2_000_000;

const progressLine = (doing: string, doneBytes: number, totalBytes: number) =>
  `${doing}: ${Math.floor((100 * doneBytes) / (totalBytes || 1))}% (${Math.round(doneBytes / 1e6)} of ${Math.round(totalBytes / 1e6)} MB)`;

export function openStore(
  history: History,
  { place, key, sshAgent }: SyncConfig,
  options: SyncOptions,
): SyncStore {
  const env = { ...(sshAgent && { SSH_AUTH_SOCK: sshAgent }), ...history.env };
  const transport = openTransport(place, env, { mayAsk: options.mayAsk });
  return new SyncStore(options.through?.(transport) ?? transport, new StoreKey(key), describePlace(place));
}

class Run {
  readonly #history: History;
  readonly #storage: Storage;
  readonly #store: SyncStore;
  readonly #show: (line: string) => void;
  /** A folder that another program fills may get an object long after the batch that names it. */
  readonly #patienceMs: number;
  readonly #notices: string[] = [];
  readonly #problems: string[] = [];

  constructor(history: History, store: SyncStore, { place }: SyncConfig, show: (line: string) => void) {
    this.#history = history;
    this.#storage = storageOf(history);
    this.#store = store;
    this.#show = show;
    this.#patienceMs = place.kind === 'folder' ? HOUR_MS : 0;
  }

  /** A whole refresh takes twice as long as all the rest of a sync with nothing new, so it is made only when needed. */
  async #refresh(mayBlock = false): Promise<void> {
    const { refresher } = this.#history;
    const onProgress = ({ doneBytes, totalBytes }: Progress) =>
      this.#show(progressLine('Indexing', doneBytes, totalBytes));
    if (refresher.isComplete && !isScrubDue(this.#storage)) await refresher.catchUp({ onProgress, mayBlock });
    if (!refresher.isComplete || isScrubDue(this.#storage)) await refresher.refresh({ onProgress, mayBlock });
  }

  #sessionsOf(names: Iterable<string>): number {
    const rows = [...names].flatMap((name) => this.#storage.index.sources.named(name) ?? []);
    return new Set(rows.map(({ agent, sessionId }) => `${agent}:${sessionId}`)).size;
  }

  async run(mayBlock?: boolean): Promise<SyncResult> {
    const [storage, store] = [this.#storage, this.#store];
    // Both take a while, and neither needs the other. No event is merged before the index has what was done here.
    const opening = store.open();
    opening.catch(() => {});
    await this.#refresh();
    const { series, hasMarker, hasOtherKey } = await opening;
    const findings = await readLog(storage.library, store, series);
    if (hasOtherKey && findings.some(({ bad }) => bad?.number === 1 && bad.object.fault === 'damaged'))
      this.#problems.push(
        `${store.name} was set up twice, with different keys. Give every machine the same key with "rethread sync setup", and then empty the store: it is filled again.`,
      );
    introduceDevice(storage.library);
    claimStreams(storage);
    const receiver = new Receiver(storage, store);
    await this.#receive(receiver);
    // Only here is no request under way, which a blocked thread would let time out.
    if (receiver.grown.size > 0) await this.#refresh(mayBlock);
    const { deleted, hasRestored } = await reconcile(storage);
    if (hasRestored) {
      await this.#refresh();
      claimStreams(storage);
      await this.#receive(receiver);
    }
    if (hasRestored || deleted.length > 0) await this.#refresh();
    matchProjects(storage, this.#history.env, receiver.grown.size > 0);
    if (!hasMarker) await store.putMarker();
    const sent = await this.#send(findings, receiver.faults);
    return {
      sent: this.#sessionsOf(sent),
      received: this.#sessionsOf(receiver.grown),
      deleted: deleted.length,
      notices: this.#notices,
      problems: this.#problems,
    };
  }

  async #receive(receiver: Receiver): Promise<void> {
    let [indexedAt, waitMs, collectedAt] = [performance.now(), FIRST_INDEX_MS, 0];
    await receiver.receive(async ({ doneBytes, totalBytes }) => {
      this.#show(progressLine('Receiving', doneBytes, totalBytes));
      // Indexing takes most of the memory that a sync may have, and what this process has once held it keeps.
      if (doneBytes - collectedAt > COLLECTED_BYTES) {
        collectGarbage();
        collectedAt = doneBytes;
      }
      if (performance.now() - indexedAt < waitMs) return;
      await this.#refresh();
      [indexedAt, waitMs] = [performance.now(), waitMs * 2];
    });
  }

  /** Names the objects, and gives the keys of those that are to be asked for again. */
  #complain(objects: readonly BadObject[]): Set<string> {
    const { sync } = this.#storage.library;
    const [before, now] = [sync.value('missingSince') ?? {}, Date.now()];
    const missingSince = Object.fromEntries(
      objects.flatMap(({ key, fault }) => (fault === 'missing' ? [[key, before[key] ?? now]] : [])),
    );
    sync.setValue('missingSince', missingSince);
    this.#problems.push(...objects.map(({ message }) => message));
    const isHopeless = ({ key, fault }: BadObject) =>
      fault === 'damaged' || now - (missingSince[key] ?? Infinity) >= this.#patienceMs;
    return new Set(objects.filter(isHopeless).map(({ key }) => key));
  }

  /** Whether batches are lost or unreadable that this device can say again. */
  #needsCheckpoint(findings: readonly Finding[]): boolean {
    const { sync, device } = this.#storage.library;
    if (findings.some(({ gone }) => gone === 'all'))
      this.#notices.push('The store was emptied. Nothing was deleted here, and it is filled again.');
    for (const { series } of findings.filter(({ gone }) => gone === 'some'))
      this.#problems.push(
        `${batchKey(series, sync.series(series).number)} is missing, as if an older copy of the store was put back. What it said is sent again.`,
      );
    return (
      findings.some(({ series, gone }) => gone ?? sync.series(series).device === device.id) ||
      sync.allSeries().some(({ doubted, restated, number }) => doubted > restated && number >= doubted)
    );
  }

  #running(): string[] {
    const open = [...findHolders(this.#storage, Date.now()).keys()];
    return open.filter((ref) => !excludedFolderOf(this.#storage, ref)).sort();
  }

  async #send(findings: readonly Finding[], faults: readonly BadObject[]): Promise<Set<string>> {
    const storage = this.#storage;
    const { sync } = storage.library;
    const asked = this.#complain([...findings.flatMap(({ bad }) => bad?.object ?? []), ...faults]);
    const running = this.#running();
    const log = new LogWriter(storage.library, this.#store, running);
    const maySend = eventFilter(storage);
    if (this.#needsCheckpoint(findings)) await log.writeCheckpoint(maySend);

    const doubts = findings.flatMap(({ series, bad }) => {
      const { doubted, isClosed } = sync.series(series);
      return bad && asked.has(bad.object.key) && doubted < bad.number && !isClosed
        ? [[series, bad.number] as const]
        : [];
    });
    const doubted = [...asked].filter((key) => sync.packs.conditionOf(key) === CONDITION.sound);
    const dropped = packsToDrop(storage);
    // From here on, what else those packs hold counts as unsent.
    if (dropped.length > 0) storage.library.write(() => sync.packs.learn([], { doubted: dropped }));

    const outgoing = outgoingOriginals(storage);
    const workplaces = new Workplaces(storage, this.#history.env);
    const unsentEvents = () => sync.unsentEvents().filter(maySend);
    let events = unsentEvents();
    if (outgoing.length > 0 || events.some(({ kind }) => kind === 'note')) {
      workplaces.publish();
      events = unsentEvents();
    }
    const head = sync.series(log.series);
    const last: News = { doubts, conditions: { doubted, dropped } };
    const mustWrite =
      doubts.length + doubted.length + dropped.length > 0 ||
      String(head.running) !== String(running) ||
      Math.abs(Date.now() - head.time) > HEARTBEAT_MS;
    const sender = new Sender(storage, this.#store, log, workplaces);
    const totalBytes = outgoing.reduce(
      (sum, { name, size }) => sum + size - (sync.streams.named(name)?.stored ?? 0),
      0,
    );
    let doneBytes = 0;
    await sender.sweep();
    await sender.send(outgoing, events, { last, mustWrite }, (bytes) =>
      this.#show(progressLine('Sending', (doneBytes += bytes), totalBytes)),
    );
    await sender.sweep();
    return sender.sent;
  }
}

const lockOf = ({ folder }: History) => path.join(folder, 'sync.lock');

/** Keeps any sync of this library from running meanwhile. */
export function withSyncLock<T>(history: History, work: () => T | Promise<T>): Promise<T> {
  if (storageOf(history).library.isReadOnly) throw readOnlyError(history.folder);
  return withLock(lockOf(history), work);
}

export function isSyncing(history: History): boolean {
  const release = storageOf(history).library.isReadOnly ? () => {} : tryLock(lockOf(history));
  release?.();
  return !release;
}

const PROGRESS_SAVED_MS = 500;

/** Waits for a sync that is under way, and then runs one. */
export function sync(history: History, options: SyncOptions = {}): Promise<SyncResult> {
  const { places } = history;
  return withSyncLock(history, async () => {
    const config = readConfig(places);
    const store = openStore(history, config, options);
    const finish = (problems: readonly string[]) =>
      writeLastRun(places, { at: new Date().toISOString(), problems });
    let savedAt = performance.now();
    const show = (progress: string) => {
      options.onProgress?.(progress);
      if (performance.now() - savedAt < PROGRESS_SAVED_MS) return;
      savedAt = performance.now();
      writeLastRun(places, { ...readLastRun(places), progress });
    };
    try {
      const result = await new Run(history, store, config, show).run(options.mayBlock);
      finish(result.problems);
      return result;
    } catch (error) {
      finish([messageOf(error)]);
      throw error;
    } finally {
      await store.transport.close();
    }
  });
}
