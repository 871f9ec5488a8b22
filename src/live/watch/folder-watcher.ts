import fs from 'node:fs';
import path from 'node:path';
import { FilePoller, type FileState } from './file-poller.ts';
import type { WatchList } from './store-folders.ts';

/** `isAboutFolder`: one came or went, so the folders to watch may be others now. */
type Listener = (isAboutFolder: boolean) => void;

/** With a separator at its end, a path exists only if it is a folder. */
const isFolder = (file: string) => fs.existsSync(file + path.sep);

/** Watches a list of folders, each without its subfolders. */
export class FolderWatcher {
  readonly #watchers = new Map<string, fs.FSWatcher>();
  readonly #listener: Listener;
  readonly #poller = process.platform === 'linux' ? undefined : new FilePoller(() => this.#listener(false));
  #list: WatchList = new Map();

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  /** Replaces the list. `files` are those in them that a writer may keep open. Returns whether a folder is newly watched. */
  watch(list: WatchList, files: ReadonlyMap<string, FileState> = new Map()): boolean {
    this.#list = list;
    this.#poller?.watch(files);
    for (const folder of this.#watchers.keys()) if (!list.has(folder)) this.#drop(folder);
    return [...list.keys()].filter((folder) => !this.#watchers.has(folder) && this.#add(folder)).length > 0;
  }

  #add(folder: string): boolean {
    const onEvent = (event: string, name: string | null) => {
      // A watch stays with a removed folder, and would miss a new one of that name.
      const isItself = event === 'rename' && name === path.basename(folder);
      if (isItself) this.#drop(folder);
      // Reading a database touches its shared memory, which must not ask for another reading.
      const matters = !name?.endsWith('-shm') && (this.#list.get(folder)?.has(name ?? '') ?? true);
      if (matters && name) this.#poller?.add(path.join(folder, name));
      if (isItself || matters)
        this.#listener(isItself || (event === 'rename' && isFolder(path.join(folder, name ?? ''))));
    };
    try {
      this.#watchers.set(
        folder,
        fs.watch(folder, onEvent).on('error', () => this.#drop(folder)),
      );
      return true;
    } catch {
      // Gone again, or the system has no watch left. The periodic look covers it.
      return false;
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  close(): void {
    this.watch(new Map());
  }
}
