import type { Database } from '../base/sqlite.ts';
import type { TitleSources } from '../session/title/clues.ts';
import { openingOf } from '../session/title/shared.ts';

/** Sessions are sorted by this many characters of their openings, and count as alike if the first few agree. */
const LENGTH = { sorted: 200, alike: 10 };
/** How many sessions on either side are compared. It bounds the work, however many share a template. */
const REACH = 5;

/** What each source's title is chosen from, sorted so that sessions which begin alike stand together. */
export class TitleTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the title that the rest of the history gave it, which holds until `settle` is called again. */
  put(id: number, createdAt: number, sources: TitleSources): string | undefined {
    const head = openingOf(sources.clues, 2 * LENGTH.sorted)
      .slice(0, LENGTH.sorted)
      .toWellFormed();
    const sql = `INSERT INTO titles (source, head, created_at, sources) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
      stale = max(stale, 1 + (sources <> excluded.sources)), head = excluded.head, created_at = excluded.created_at, sources = excluded.sources`;
    this.#db.run(sql, id, head, createdAt, JSON.stringify(sources));
    return this.#db.value<string | null>('SELECT adjusted FROM titles WHERE source = ?', id) ?? undefined;
  }

  sources(id: number): TitleSources | undefined {
    return this.#db.json<TitleSources | null>('SELECT sources FROM titles WHERE source = ?', id) ?? undefined;
  }

  /** Those that were read since they were last settled. `isChanged` if that can affect their neighbours' titles. */
  stale(): { id: number; isChanged: number }[] {
    return this.#db.all(
      'SELECT source AS id, stale = 2 AS isChanged FROM titles INDEXED BY titles_stale WHERE stale > 0 ORDER BY head',
    );
  }

  /** The listed sessions that begin most like this one. */
  neighbours(id: number): { id: number; ref: string; isFork: number }[] {
    const side = (comparison: string, order: string) =>
      `SELECT * FROM (SELECT id, ref, fork_of IS NOT NULL AS isFork FROM titles INDEXED BY titles_alike CROSS JOIN sources ON id = source
       WHERE (head, titles.created_at, source) ${comparison} (?1, ?2, ?3) AND ref IS NOT NULL
       AND ${order === 'ASC' ? `head < substr(?1, 1, ${LENGTH.alike}) || char(0x10ffff)` : `head >= substr(?1, 1, ${LENGTH.alike})`}
       ORDER BY head ${order}, titles.created_at ${order}, source ${order} LIMIT ${REACH})`;
    const own = this.#db.get<{ head: string; time: number }>(
      'SELECT head, created_at AS time FROM titles WHERE source = ?',
      id,
    );
    return own?.head
      ? this.#db.all(`${side('<', 'DESC')} UNION ALL ${side('>', 'ASC')}`, own.head, own.time, id)
      : [];
  }

  markChanged(id: number): void {
    this.#db.run('UPDATE titles SET stale = 2 WHERE source = ?', id);
  }

  /** `adjusted` is null where the session's own title stands. */
  settle(id: number, adjusted: string | null): void {
    const title = "coalesce(?2, (SELECT summary ->> 'title' FROM details WHERE source = ?1))";
    this.#db.run(`UPDATE sources SET title = ${title} WHERE id = ?1 AND title <> ${title}`, id, adjusted);
    this.#db.run('UPDATE titles SET stale = 0, adjusted = ? WHERE source = ?', adjusted, id);
  }
}
