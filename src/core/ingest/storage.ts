import type { Places } from '../base/places.ts';
import type { Settings } from '../base/settings.ts';
import { damagedFile, readOnlyError } from '../base/sqlite.ts';
import { SearchIndex } from '../index/search-index.ts';
import { Library } from '../library/library.ts';
import { ExcludedFolders } from '../project/excluded-folders.ts';
import { Locks } from './locks.ts';
import type { ReadOnlyAccess } from './read-only.ts';

/** Plain data, from which another thread can open the same storage. */
export interface StorageConfig {
  readonly places: Places;
  readonly settings: Settings;
  readonly readOnly?: ReadOnlyAccess;
}

/** The library and its index, with the settings that govern them. */
export class Storage {
  config: StorageConfig;
  readonly library: Library;
  readonly index: SearchIndex;
  #isClosed = false;
  #excluded?: { readonly rules: readonly string[]; readonly folders: ExcludedFolders };

  constructor(config: StorageConfig) {
    const { storePath } = config.settings.session;
    this.config = config;
    const { readOnly } = config;
    this.library = new Library(storePath, config.places, readOnly);
    // Beside the library, so that an index never describes another library's originals.
    this.index = new SearchIndex(readOnly?.scratch ?? storePath, {
      immutable: readOnly && !readOnly.scratch,
    });
  }

  readonly locks = new Locks(
    () => {
      // Whoever takes a lock means to write.
      if (this.library.isReadOnly) throw readOnlyError(this.library.folder);
      return this.library.folder;
    },
    () => this.followRepair(),
  );

  /** After a repair, here or in another process, goes over to the files that took the damaged ones' place. */
  followRepair(): void {
    if (this.#isClosed) return;
    this.library.followRepair();
    this.index.followRepair();
  }

  /** Whether an error is damage in the index or the library, rather than in an agent's database. */
  isOwnDamage(error: unknown): boolean {
    return [this.index.file, this.library.file].includes(damagedFile(error) ?? '');
  }

  get excludedFolders(): ExcludedFolders {
    const rules = this.config.settings.exclude;
    if (this.#excluded?.rules !== rules)
      this.#excluded = {
        rules,
        folders: new ExcludedFolders(rules, () => this.library.projects.inLinkedWorktrees()),
      };
    return this.#excluded.folders;
  }

  /** Has `excludedFolders` look at the disk again, where worktrees and links may have come or gone. */
  forgetFolders(): void {
    this.#excluded = undefined;
  }

  isExcluded(cwd: string | null | undefined): boolean {
    return this.excludedFolders.match(cwd) !== undefined;
  }

  close(): void {
    this.#isClosed = true;
    this.index.close();
    this.library.close();
  }
}
