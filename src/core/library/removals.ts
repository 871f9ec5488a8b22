import type { Database } from '../base/sqlite.ts';

export interface RemovedSource {
  readonly agent: string;
  readonly name: string;
  /** As it was when it was removed. */
  readonly stamp: string;
}

/** A session that left the history. It holds no text. */
export interface Removal {
  readonly ref: string;
  /** The session that it went with, if it is a subagent. Else its own ref. */
  readonly root: string;
  readonly sources: readonly RemovedSource[];
  /** An evicted session returns when a source changes; a deleted one only on request. */
  readonly cause: 'deleted' | 'evicted';
  /** `marked`: its content is still there. `removed`: traces may remain in the databases. */
  readonly state: 'marked' | 'removed' | 'purged';
}

const SELECT = `SELECT json_group_array(
  json_object('ref', ref, 'root', root, 'sources', json(sources), 'cause', cause, 'state', state)) FROM removals`;

export class RemovalBook {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  withCause(cause: Removal['cause']): Removal[] {
    return this.#db.json(`${SELECT} WHERE cause = ?`, cause);
  }

  inState(state: Removal['state']): Removal[] {
    return this.#db.json(`${SELECT} WHERE state = ?`, state);
  }

  has(column: 'state' | 'cause', value: Removal['state' | 'cause']): boolean {
    return this.#db.get(`SELECT 1 FROM removals WHERE ${column} = ?`, value) !== undefined;
  }

  put({ ref, root, sources, cause, state }: Removal): void {
    const sql = 'INSERT OR REPLACE INTO removals VALUES (?, ?, ?, ?, ?)';
    this.#db.run(sql, ref, root, JSON.stringify(sources), cause, state);
  }

  /** Leaves alone any that another process has changed since they were read. */
  advance(removals: readonly Removal[], next: (removal: Removal) => Removal['state']): void {
    const sql = 'UPDATE removals SET state = ? WHERE ref = ? AND state = ? AND cause = ?';
    this.#db.write(() => {
      for (const one of removals) this.#db.run(sql, next(one), one.ref, one.state, one.cause);
    });
  }

  forget(ref: string): void {
    this.#db.run('DELETE FROM removals WHERE ref = ?', ref);
  }
}
