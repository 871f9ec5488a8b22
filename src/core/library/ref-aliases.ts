import type { Database } from '../base/sqlite.ts';

/** An SQL expression for the ref that the first parameter stands for. */
export const CURRENT_REF = 'coalesce((SELECT ref FROM ref_aliases WHERE former = ?1), ?1)';

/** When copies of a session part, each gets a new ref. On this device, its former refs still name it. */
export class RefAliases {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Current refs by former ones. */
  all(): Map<string, string> {
    return this.#db.map('former, ref', 'ref_aliases');
  }

  current(ref: string): string {
    return this.#db.value<string>(`SELECT ${CURRENT_REF}`, ref) ?? ref;
  }

  /** Oldest first. */
  formerRefs(ref: string): string[] {
    const sql = `SELECT former FROM ref_aliases WHERE ref = ${CURRENT_REF} ORDER BY rowid`;
    return this.#db.all<{ former: string }>(sql, ref).map(({ former }) => former);
  }

  /** A session's files stay under the ref that it had first, so that a running chat or terminal is not disturbed. */
  first(ref: string): string {
    return this.formerRefs(ref)[0] ?? ref;
  }

  add(former: string, ref: string): void {
    this.#db.run('INSERT INTO ref_aliases VALUES (?, ?)', former, ref);
    for (const table of ['ref_aliases', 'evictions', 'excluded_sessions', 'session_folders'])
      this.#db.run(`UPDATE OR REPLACE ${table} SET ref = ?2 WHERE ref = ?1`, former, ref);
    this.#db.run('UPDATE evictions SET root = ?2 WHERE root = ?1', former, ref);
  }
}
