import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Profile } from '../agents/profiles.ts';
import type { Store } from '../agents/stores.ts';
import { SELF_COMMAND } from '../base/build.ts';
import { codeOf } from '../base/errors.ts';
import { type Env, placeVariables } from '../base/places.ts';
import { FULL_SEGMENT } from '../index/words/segment-table.ts';
import type { WantedCopy } from '../library/copy-queue.ts';
import {
  awaitsComparison,
  changedSources,
  markOutdated,
  readmitExcluded,
  unindexedOriginals,
} from './changes.ts';
import { conversationStage, type ReadJob } from './conversation.ts';
import { revisionStage } from './earlier-text.ts';
import { readParentsFirst } from './exclusion.ts';
import { keepingStage, lackOfRoom } from './keeping.ts';
import { recordSessionFolders, surveyProjects } from './projects.ts';
import { retitle } from './retitle.ts';
import { settleSources } from './settle.ts';
import type { Storage } from './storage.ts';
import {
  knownStores,
  type Problem,
  type ScannedStore,
  scanStore,
  signatureKey,
  STATE_KEY,
} from './stores.ts';
import { runStage, type StageOptions, Threads } from './threads.ts';
import { queueUnkept } from './unkept.ts';
import { findUnstampedChanges } from './unstamped-changes.ts';
import {
  applyRetention,
  finishInterrupted,
  isScrubDue,
  liftOutdatedDeletions,
  scrubIfDue,
} from './upkeep.ts';

export interface RefreshResult {
  /** How many sources were new or changed. */
  readonly changed: number;
  readonly problems: readonly Problem[];
}

/** Keeping this much takes less time than starting a process to do it. */
const KEEP_AT_ONCE_BYTES = 2 * 1024 * 1024;
const QUICK_MERGE_WORDS = 300_000;
const QUICK_BACKUP_MS = 3_600_000;

/** Brings the index and the library up to date with the agents' stores: conversation first, newest first. */
export class Refresher {
  readonly #storage: Storage;
  readonly #profiles: readonly Profile[];
  readonly #env: Env;
  #isBehind = false;

  constructor(storage: Storage, profiles: readonly Profile[], env: Env) {
    this.#storage = storage;
    this.#profiles = profiles;
    this.#env = env;
  }

  /** Whether everything found so far is indexed and kept. */
  get isComplete(): boolean {
    return !this.#isBehind && !this.isReading && this.#waitingBytes() === 0;
  }

  /** Whether the last `catchUp` read nothing, because a purge was rewriting the index. */
  get isBehind(): boolean {
    return this.#isBehind;
  }

  /** Roughly, for the second stage. */
  #waitingBytes(): number {
    const { index, library } = this.#storage;
    return index.sources.pendingBytes() + Number(!library.copyQueue.isEmpty && !library.isReadOnly);
  }

  /** Whether sessions may be missing from the index, as while another process rebuilds it. `catchUp` waits for that. */
  get isReading(): boolean {
    return this.#storage.index.meta(STATE_KEY) !== 'read';
  }

  /** Runs the work again if it did not find a session while those were still being read. */
  async despiteRebuild<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (codeOf(error) !== 'not-found' || !this.isReading) throw error;
      await this.catchUp();
      return work();
    }
  }

  /** Every store that is there now or ever was. One that only `env` leads to is remembered from now on. */
  stores(env = this.#env): Store[] {
    return knownStores(this.#storage, this.#profiles, env);
  }

  /** Returns when originals and index are complete. */
  async refresh({
    rebuild = false,
    ...options
  }: StageOptions & { rebuild?: boolean } = {}): Promise<RefreshResult> {
    const threads = new Threads();
    return this.#refreshWhole(rebuild, { ...options, threads }).finally(() => threads.end());
  }

  async #refreshWhole(rebuild: boolean, options: StageOptions): Promise<RefreshResult> {
    const storage = this.#storage;
    const { locks } = storage;
    const read = await storage.locks.conversation(async () => {
      if (rebuild) await locks.keeping(() => storage.index.clear());
      return this.#readConversation(options, true);
    });
    const problems = await locks.keeping(async () => {
      await scrubIfDue(storage);
      queueUnkept(storage, read.scans);
      return this.#keep(options);
    });
    return { changed: read.changed, problems: [...read.problems, ...problems] };
  }

  /**
   * Indexes new conversation, and leaves any more than a little copying to a process that ends by itself.
   * A purge can block writes to a large index for many seconds. With `mayFallBehind`, nothing is read meanwhile.
   */
  async catchUp({
    mayFallBehind = false,
    ...options
  }: StageOptions & { mayFallBehind?: boolean } = {}): Promise<RefreshResult> {
    const storage = this.#storage;
    if (storage.library.isReadOnly) return this.#catchUpReadOnly(options);
    const givesWay = () => mayFallBehind && isScrubDue(storage) && storage.locks.isScrubbing;
    // Asked twice, since the purge may begin while this waits for the lock.
    const read = givesWay()
      ? undefined
      : await storage.locks.conversation(() =>
          givesWay() ? undefined : this.#readConversation(options, false),
        );
    if (!read) {
      this.#isBehind = true;
      return { changed: 0, problems: [] };
    }
    const { changed, problems, isComparisonDue } = read;
    if (isComparisonDue || isScrubDue(storage))
      return this.refreshInBackground().then(() => ({ changed, problems }));
    const pending = this.#waitingBytes();
    if (pending === 0) return { changed, problems };
    const unkept =
      pending <= KEEP_AT_ONCE_BYTES &&
      (await storage.locks.keepingIf(false, () => this.#keep(options, true)));
    if (unkept) return { changed, problems: [...problems, ...unkept] };
    await this.refreshInBackground();
    // That process has nobody to tell.
    const { folder } = storage.library;
    const pause = storage.config.settings.session.autoSave && lackOfRoom(folder, 0);
    return { changed, problems: pause ? [...problems, { where: folder, message: pause }] : problems };
  }

  /** Only temporary copies of the databases can be brought up to date, and no other process has those. */
  async #catchUpReadOnly(options: StageOptions): Promise<RefreshResult> {
    const { library, config } = this.#storage;
    const warning = { where: library.folder, message: 'The library is read-only, so nothing new is kept.' };
    if (!config.readOnly?.scratch) return { changed: 0, problems: [warning] };
    return library.whileThawed(async () => {
      const { changed, problems } = await this.#readConversation(options, true);
      return { changed, problems: [warning, ...problems, ...(await this.#keep(options, true))] };
    });
  }

  /** Starts a whole refresh in a process that outlives this one. Resolves when that has been started. */
  async refreshInBackground(onExit?: () => void): Promise<void> {
    if (this.#storage.library.isReadOnly) {
      await this.#catchUpReadOnly({}).finally(onExit);
      return;
    }
    const { spawn } = await import('node:child_process');
    const [program, script] = SELF_COMMAND;
    const options = {
      env: { ...this.#env, ...placeVariables(this.#env) },
      cwd: this.#storage.library.folder,
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    } as const;
    const child = spawn(program, [script, 'refresh', '--background'], options);
    child
      .once('error', () => onExit?.())
      .once('exit', () => onExit?.())
      .unref();
  }

  /** What a background process runs. At most one waits behind the one at work; any more have nothing to add. */
  async refreshUnlessQueued(): Promise<void> {
    const storage = this.#storage;
    const hasDeletions = () => storage.library.removals.has('state', 'marked');
    // Waiting for a long copy or an earlier purge with the other lock in hand would hold up every command.
    if (hasDeletions()) await storage.locks.keeping(() => {});
    await storage.locks.conversation(async () => {
      await finishInterrupted(storage, hasDeletions());
      await this.#readConversation({ mayBlock: true }, false, true);
    });
    await storage.locks.keepingUnlessQueued(async () => {
      await scrubIfDue(storage);
      return this.#keep({ mayBlock: true });
    });
  }

  /** Without `comparesWhole`, a large log that grew is taken as appended to. */
  async #readConversation(
    options: StageOptions,
    isThorough: boolean,
    comparesWhole = isThorough,
  ): Promise<RefreshResult & { scans: ScannedStore[]; isComparisonDue: boolean }> {
    const storage = this.#storage;
    const { index } = storage;
    this.#isBehind = false;
    await finishInterrupted(storage, isThorough);
    const stores = this.stores();
    markOutdated(storage);
    readmitExcluded(storage, stores);
    const scans: ScannedStore[] = [];
    let isComparisonDue = false;
    // With 20,000 sessions each step here takes a tenth of a second, and a server has calls to answer.
    for (const store of stores) {
      if (findUnstampedChanges(storage, store, comparesWhole)) isComparisonDue = true;
      scans.push(scanStore(storage, store, isThorough));
      await nextTurn();
    }
    const problems = scans.flatMap((scan) => scan.problems);
    let jobs = scans.flatMap((scan) => changedSources(storage, scan, comparesWhole));
    const isWhole = isThorough || this.isReading;
    if (isWhole) jobs = jobs.concat(unindexedOriginals(storage, scans, jobs, problems));
    await liftOutdatedDeletions(storage, jobs);

    const seenAt = Date.now();
    const newBytes = this.#unread(jobs);
    // The caller is going to wait for the second stage in either case.
    const withToolText = isThorough || newBytes <= KEEP_AT_ONCE_BYTES;
    const ordered = jobs
      .map((job) => ({ ...job, seenAt, withToolText }))
      .sort((a, b) => b.source.modifiedAt - a.source.modifiedAt);
    if (newBytes > KEEP_AT_ONCE_BYTES) index.setMeta(STATE_KEY, 'reading');
    const { copyQueue } = storage.library;
    const found = jobs.flatMap(({ name, source, from }) =>
      from === 'store' ? { name, stamp: source.stamp } : [],
    );
    copyQueue.add(found);
    await nextTurn();
    const unreadable = await readParentsFirst(storage, ordered, (some) =>
      runStage(conversationStage, storage, some, some === ordered ? newBytes : this.#unread(some), options),
    );
    // What turned out to be excluded, deleted or unreadable is not copied.
    const isRead = ({ name, stamp }: WantedCopy) => {
      const row = index.sources.named(name);
      return row?.sessionId && row.stamp.endsWith(stamp) && (stamp === '' || row.pending > 0);
    };
    const queued = isWhole ? copyQueue.names().flatMap((name) => copyQueue.get(name) ?? []) : found;
    copyQueue.remove(queued.filter((copy) => !isRead(copy) && copyQueue.get(copy.name)));
    settleSources(storage);
    recordSessionFolders(storage);
    retitle(storage);
    for (const { store, signature, sources = [], problems: own } of scans) {
      const isClean = own.length === 0 && !unreadable.some(({ where }) => where.startsWith(store.root));
      if (signature === undefined || !isClean) continue;
      // Without its signature, the store is looked through again by the process that compares.
      if (!comparesWhole && sources.some((source) => awaitsComparison(storage, store, source)))
        isComparisonDue = true;
      else index.setMeta(signatureKey(store), signature);
    }
    index.setMeta(STATE_KEY, 'read');
    if (await applyRetention(storage, isThorough || jobs.length > 0, isThorough))
      return this.#readConversation(options, isThorough, comparesWhole);
    const distinct = new Map(
      [...problems, ...unreadable.filter(({ isPassing }) => !isPassing)].map((problem) => [
        problem.where + problem.message,
        problem,
      ]),
    );
    return { changed: jobs.length, problems: [...distinct.values()], scans, isComparisonDue };
  }

  /** Assumes that a file which grew was appended to. */
  #unread(jobs: readonly ReadJob[]): number {
    const { sources } = this.#storage.index;
    return jobs.reduce((sum, { name, source }) => {
      const known = sources.named(name);
      const read = (known && !known.outdated && sources.origin(known.id)?.source.size) || 0;
      return sum + (source.size >= read ? source.size - read : source.size);
    }, 0);
  }

  /** `isQuick`: a command is waiting to answer, so only a little tidying is done. */
  async #keep(options: StageOptions, isQuick = false): Promise<Problem[]> {
    const { sources, segments } = this.#storage.index;
    const rows = new Map(sources.pending().map((row) => [row.name, row]));
    for (const name of this.#storage.library.copyQueue.names()) {
      const row = rows.get(name) ?? sources.named(name);
      if (row) rows.set(name, row);
    }
    const problems = await runStage(
      keepingStage,
      this.#storage,
      [...rows.values()],
      sources.pendingBytes(),
      options,
    );
    const revised = sources.revised();
    problems.push(...(await runStage(revisionStage, this.#storage, revised, 0, options)));
    segments.compact(isQuick || options.alwaysInThreads ? QUICK_MERGE_WORDS : FULL_SEGMENT);
    if (!isQuick) surveyProjects(this.#storage.library, this.#env);
    this.#storage.library.backUpIfDue(isQuick ? QUICK_BACKUP_MS : 0);
    return problems;
  }
}
