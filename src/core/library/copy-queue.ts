import type { Database } from '../base/sqlite.ts';

export interface WantedCopy {
  readonly name: string;
  /** Of the source as it was found. Empty if any state will do. */
  readonly stamp: string;
}

/** The sources whose originals are still to be copied. */
export class CopyQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get isEmpty(): boolean {
    return this.#db.get('SELECT 1 FROM copy_queue') === undefined;
  }

  names(): string[] {
    return this.#db.json('SELECT json_group_array(name) FROM copy_queue');
  }

  get(name: string): WantedCopy | undefined {
    return this.#db.get('SELECT * FROM copy_queue WHERE name = ?', name);
  }

  /** A command is waiting, so this does not wait for the disk. After a power cut, a whole refresh finds them again. */
  add(copies: readonly WantedCopy[]): void {
    if (copies.length === 0) return;
    this.#db.exec('PRAGMA synchronous = NORMAL');
    try {
      this.#each('REPLACE INTO copy_queue VALUES (?, ?)', copies);
    } finally {
      this.#db.exec('PRAGMA synchronous = FULL');
    }
  }

  /** One that has been asked for again since, in a later state, stays. */
  remove(copies: readonly WantedCopy[]): void {
    this.#each('DELETE FROM copy_queue WHERE name = ? AND stamp = ?', copies);
  }

  #each(sql: string, copies: readonly WantedCopy[]): void {
    if (copies.length > 0)
      this.#db.write(() => copies.forEach(({ name, stamp }) => this.#db.run(sql, name, stamp)));
  }
}
