import type { Database } from '../base/sqlite.ts';

/** A session that `session.maxSessions` took out of the history. Times are epoch milliseconds. */
export interface Eviction {
  readonly ref: string;
  /** The session that it went with, if it is a subagent. Else its own ref. */
  readonly root: string;
  readonly evictedAt: number;
  /** The session's last activity when it was evicted. */
  readonly activeAt: number;
  /** The limit that it was last found to be beyond. */
  readonly maxSessions: number;
}

export class EvictionBook {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): Eviction[] {
    return this.#db.all(
      `SELECT ref, root, evicted_at AS evictedAt, active_at AS activeAt, max_sessions AS maxSessions FROM evictions`,
    );
  }

  /** Of those whose copies have not been dropped yet. */
  refs(): string[] {
    return this.#db.json(
      'SELECT json_group_array(ref) FROM evictions WHERE ref NOT IN (SELECT ref FROM removals)',
    );
  }

  get isEmpty(): boolean {
    return this.#db.get('SELECT 1 FROM evictions') === undefined;
  }

  put({ ref, root, evictedAt, activeAt, maxSessions }: Eviction): void {
    const sql = 'INSERT OR REPLACE INTO evictions VALUES (?, ?, ?, ?, ?)';
    this.#db.run(sql, ref, root, evictedAt, activeAt, maxSessions);
  }

  /** With the subagents that went with it. */
  forget(ref: string): void {
    this.#db.run('DELETE FROM evictions WHERE ref = ?1 OR root = ?1', ref);
  }
}
