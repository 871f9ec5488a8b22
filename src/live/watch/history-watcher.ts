import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/base/errors.ts';
import { createPrivateFolder } from '../../core/base/private-files.ts';
import { loadSettings, settingsFile } from '../../core/base/settings.ts';
import type { History } from '../../core/history/history.ts';
import { INDEX_REPAIRED, repair, repairing } from '../../core/history/repairing.ts';
import type { Problem } from '../../core/ingest/stores.ts';
import type { Progress } from '../../core/ingest/threads.ts';
import { storePathProblem } from '../../core/library/location.ts';
import { Changes } from '../changes.ts';
import { UNKNOWN_STATE } from './file-poller.ts';
import { FolderWatcher } from './folder-watcher.ts';
import { storeFolders } from './store-folders.ts';

/** An agent writes one message in several steps. */
const SETTLE_MS = 40;
/** A run is followed by a rest as long, up to this, so that a busy agent does not keep a core busy too. */
const MAX_REST_MS = 250;
/** Another process's commit shows a moment after its last write. */
const LOOK_AGAIN_MS = 1000;
/** For what no watch reports: network drives, and folders beyond the limit. */
const PERIODIC_MS = 5 * 60_000;
const PURGE_POLL_MS = 100;

export interface Indexing {
  readonly isComplete: boolean;
  readonly progress?: Progress;
  readonly problems: readonly Problem[];
}

/** Keeps a history up to date as agents, other commands and the settings change it. It does nothing while they rest. */
export class HistoryWatcher {
  /** Of sessions, marks, settings and the state of indexing. */
  readonly changes = new Changes();
  /** The settings now name another library. */
  isLibraryMoved = false;
  readonly #history: History;
  readonly #stores = new FolderWatcher((isAboutFolder) => void this.catchUp(isAboutFolder));
  readonly #library = new FolderWatcher(() => this.#lookSoon());
  readonly #settings = new FolderWatcher(() => this.reloadSettings());
  readonly #periodic = setInterval(() => void this.catchUp(true), PERIODIC_MS);
  #soon?: NodeJS.Timeout;
  #later?: NodeJS.Timeout;
  #running: Promise<void> = Promise.resolve();
  #queued?: Promise<void>;
  #foldersMayDiffer = false;
  #restUntil = 0;
  #isClosed = false;
  #progress?: Progress;
  #problems: readonly Problem[] = [];
  /** Of the library, which may have cost recent marks. They stay on show for as long as the server runs. */
  readonly #repairs: Problem[] = [];
  #settingsProblem?: string;

  constructor(history: History) {
    this.#history = history;
    const { places, folder } = history;
    createPrivateFolder(places.config);
    this.#settings.watch(new Map([[places.config, new Set([path.basename(settingsFile(places))])]]));
    // Another process that stays open, such as the picker, commits to a write-ahead log.
    const logs = fs
      .readdirSync(folder)
      .flatMap((name) => (name.endsWith('-wal') ? path.join(folder, name) : []));
    this.#library.watch(new Map([[folder, null]]), new Map(logs.map((log) => [log, UNKNOWN_STATE])));
    void this.catchUp(true);
  }

  get indexing(): Indexing {
    return {
      isComplete: this.#history.refresher.isComplete,
      progress: this.#progress,
      problems: [...this.#repairs, ...this.#problems],
    };
  }

  /** Why the settings file, or its `storePath`, is not in use. The last good settings stay. */
  get settingsProblem(): string | undefined {
    return this.#settingsProblem;
  }

  reloadSettings(): void {
    try {
      this.#history.reloadSettings();
      const { places, folder } = this.#history;
      const { storePath } = loadSettings(places).session;
      this.#settingsProblem = storePathProblem(places, storePath);
      this.isLibraryMoved = storePath !== folder && !this.#settingsProblem;
    } catch (error) {
      this.#settingsProblem = messageOf(error);
    }
    this.#notify();
    void this.catchUp(true);
  }

  /** Resolves when what the agents had written by now is in the history. Calls made meanwhile share one run. */
  catchUp(foldersMayDiffer = false): Promise<void> {
    this.#foldersMayDiffer ||= foldersMayDiffer;
    return (this.#queued ??= this.#running =
      this.#running.then(async () => {
        await sleep(Math.max(SETTLE_MS, this.#restUntil - performance.now()));
        this.#queued = undefined;
        const startedAt = performance.now();
        if (!this.#isClosed) await this.#run();
        this.#restUntil = performance.now() + Math.min(MAX_REST_MS, performance.now() - startedAt);
      }));
  }

  /** If the error is damage in the index or the library, repairs that and resolves once the history is whole again. */
  async mend(error: unknown): Promise<boolean> {
    if (!(await repair(error, { history: this.#history, onRepair: (notice) => this.#noteRepair(notice) })))
      return false;
    await this.catchUp(true);
    return true;
  }

  #noteRepair(message: string): void {
    console.error(message);
    if (message !== INDEX_REPAIRED) this.#repairs.push({ where: this.#history.folder, message });
  }

  /** Listeners read the history, and what they find there must not end the server with all that runs in it. */
  #notify(): void {
    try {
      this.changes.notify();
    } catch (error) {
      void this.mend(error).then((isMended) => isMended || console.error(error));
    }
  }

  async #run(): Promise<void> {
    const onProgress = (progress: Progress) => {
      this.#progress = progress;
      this.#notify();
    };
    const refresh = async () => {
      if (this.#foldersMayDiffer) {
        this.#foldersMayDiffer = false;
        const { folders, files } = await storeFolders(this.#history);
        if (this.#isClosed) return;
        // A folder made between the listing and its parent's watch shows only in another listing.
        if (this.#stores.watch(folders, files)) void this.catchUp(true);
      }
      // Waiting for a purge inside SQLite would freeze the whole server, terminals included.
      const { refresher } = this.#history;
      while (!this.#isClosed) {
        this.#problems = (await refresher.catchUp({ onProgress, mayFallBehind: true })).problems;
        if (!refresher.isBehind) break;
        await sleep(PURGE_POLL_MS);
      }
    };
    try {
      await repairing(refresh, {
        history: this.#history,
        onRepair: (notice) => this.#noteRepair(notice),
      });
    } catch (error) {
      this.#problems = [{ where: this.#history.folder, message: messageOf(error) }];
    }
    this.#progress = undefined;
    if (!this.#isClosed) this.#notify();
  }

  #lookSoon(): void {
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      this.#notify();
      clearTimeout(this.#later);
      this.#later = setTimeout(() => this.#notify(), LOOK_AGAIN_MS);
    }, SETTLE_MS * 4);
  }

  /** Does not wait for a refresh under way: one that is cut short loses nothing. */
  close(): void {
    this.#isClosed = true;
    for (const watcher of [this.#stores, this.#library, this.#settings]) watcher.close();
    for (const timer of [this.#periodic, this.#soon, this.#later]) clearTimeout(timer);
  }
}
