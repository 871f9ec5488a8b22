import path from 'node:path';
import { isWithin, type Places } from '../base/places.ts';
import type { Settings } from '../base/settings.ts';
import { damagedFile } from '../base/sqlite.ts';
import { Library } from '../library/library.ts';
import { SearchIndex } from '../search/index/search-index.ts';

/** Plain data, from which another thread can open the same storage. */
export interface StorageConfig {
  readonly places: Places;
  readonly settings: Settings;
}

type Stage = 'conversation' | 'keeping';

export const lockFileIn = (folder: string, stage: Stage): string => path.join(folder, `${stage}.lock`);

/** The library and its index, with the settings that govern them. */
export class Storage {
  config: StorageConfig;
  readonly library: Library;
  readonly index: SearchIndex;

  constructor(config: StorageConfig) {
    const { storePath } = config.settings.session;
    this.config = config;
    this.library = new Library(storePath);
    // Beside the library, so that an index never describes another library's originals.
    this.index = new SearchIndex(storePath);
  }

  /** `conversation` guards the first stage of a refresh and `keeping` the second. Take them in that order. */
  lockFile(stage: Stage): string {
    return lockFileIn(this.library.folder, stage);
  }

  /** Whether an error is damage in the index or the library, rather than in an agent's database. */
  isOwnDamage(error: unknown): boolean {
    return [this.index.file, this.library.db.file].includes(damagedFile(error) ?? '');
  }

  isExcluded(cwd: string | null | undefined): boolean {
    return this.config.settings.exclude.some((folder) => cwd && isWithin(cwd, folder));
  }

  close(): void {
    this.index.close();
    this.library.close();
  }
}
