import fs from 'node:fs';
import path from 'node:path';
import { whileReplacing } from '../base/lock.ts';
import { createPrivateFile } from '../base/private-files.ts';
import { Database } from '../base/sqlite.ts';
import { ChunkTable } from './chunk-table.ts';
import type { ListingTable } from './listing-table.ts';
import { PROJECTIONS, resetOutdatedProjections } from './projections/projections.ts';
import { INDEX_VERSION, SCHEMA } from './schema.ts';
import { SourceTable } from './source-table.ts';
import { SegmentTable } from './words/segment-table.ts';

/** NaN for a file that is no part of an index. */
export const indexVersionOf = (file: string): number =>
  Number(/^index-(\d+)\.db/.exec(path.basename(file))?.[1]);

export function removeIndexes(folder: string, isUnwanted: (version: number) => boolean): void {
  for (const name of fs.readdirSync(folder).sort())
    if (indexVersionOf(name) >= 0 && isUnwanted(indexVersionOf(name)))
      fs.rmSync(path.join(folder, name), { force: true });
}

/** What can be rebuilt from the agents' stores and the library: session rows, conversation text and full-text search. */
export class SearchIndex {
  readonly file: string;
  readonly db: Database;
  readonly sources: SourceTable;
  readonly listings: ListingTable;
  readonly chunks: ChunkTable;
  readonly segments: SegmentTable;

  constructor(folder: string, { immutable = false } = {}) {
    this.file = path.join(folder, `index-${INDEX_VERSION}.db`);
    this.#ensureFile();
    this.db = new Database(this.file, { immutable });
    this.db.setUp(() => this.#setUp());
    this.sources = new SourceTable(this.db);
    this.listings = this.sources.listings;
    this.chunks = new ChunkTable(this.db);
    this.segments = new SegmentTable(this.db);
  }

  /** A repair that has removed it may still be removing its WAL. */
  #ensureFile(): void {
    if (!fs.existsSync(this.file))
      whileReplacing(path.dirname(this.file), () => createPrivateFile(this.file));
  }

  #setUp(): void {
    this.db.exec('PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608');
    const isEmpty = () => this.db.value('PRAGMA user_version') === 0;
    if (isEmpty()) {
      this.db.exec('PRAGMA page_size = 4096');
      this.db.useWal();
      this.db.write(() => isEmpty() && this.#create());
      removeIndexes(path.dirname(this.file), (version) => version < INDEX_VERSION);
    }
    resetOutdatedProjections(this.db);
  }

  /** Goes over to the file that a repair has put in the place of this one, if it has. */
  followRepair(): void {
    if (!this.db.isReplaced) return;
    this.#ensureFile();
    this.db.reconnect();
    this.db.setUp(() => this.#setUp());
  }

  #create(): void {
    this.db.exec(`${SCHEMA} PRAGMA user_version = ${INDEX_VERSION}`);
    resetOutdatedProjections(this.db);
  }

  /** Empties it in place, so that other processes' connections stay valid. */
  clear(): void {
    this.db.write(() => {
      const tables = this.db.all<{ name: string }>(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
      );
      for (const { name } of tables) this.db.exec(`DROP TABLE ${name}`);
      this.#create();
    });
  }

  removeSource(id: number): void {
    this.db.write(() => {
      this.chunks.removeAll(id);
      this.sources.remove(id);
    });
  }

  /** Leaves no word of the sources that were removed, here or in another version's index. False if a reader held it. */
  scrub(): boolean {
    removeIndexes(path.dirname(this.file), (version) => version !== INDEX_VERSION);
    for (const projection of PROJECTIONS) projection.scrub?.(this.db);
    return this.db.compact();
  }

  /** A small value that a refresh leaves for the next. */
  meta(key: string): string | undefined {
    return this.db.value<string>('SELECT value FROM meta WHERE key = ?', key);
  }

  setMeta(key: string, value: string): void {
    if (this.meta(key) !== value) this.db.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, value);
  }

  close(): void {
    this.db.close();
  }
}
