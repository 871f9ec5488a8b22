import type { Database } from '../base/sqlite.ts';
import { IS_CONTINUATION, LISTED } from './schema.ts';
import type { Listing } from './source-table.ts';

export type ListedSource = readonly [id: number, ref: string, agent: string, gone: number, listing: Listing];

const ROW = `'[' || id || ',' || json_quote(ref) || ',"' || agent || '",' || gone || ',' || listing || ']'`;
const ROWS = `SELECT '[' || group_concat(${ROW}) || ']' FROM sources`;
const LATEST = `FROM sources WHERE ref IS NOT NULL ORDER BY ${LISTED.updatedAt} DESC, ref`;

/** What lists show of the sources that stand for sessions. */
export class ListingTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #rows(condition: string, ...values: string[]): ListedSource[] {
    return this.#db.json<ListedSource[] | null>(`${ROWS} ${condition}`, ...values) ?? [];
  }

  all(): ListedSource[] {
    return this.#rows('NOT INDEXED WHERE ref IS NOT NULL');
  }

  withIds(ids: readonly number[]): ListedSource[] {
    const condition = 'NOT INDEXED WHERE ref IS NOT NULL AND id IN (SELECT value FROM json_each(?))';
    return this.#rows(condition, JSON.stringify(ids));
  }

  withRefs(refs: readonly string[]): ListedSource[] {
    return this.#rows('WHERE ref IN (SELECT value FROM json_each(?))', JSON.stringify(refs));
  }

  continuationsOf(agent: string, id: string): ListedSource[] {
    const condition = `WHERE ${IS_CONTINUATION} AND listing ->> 5 = ? AND agent = ? AND ref IS NOT NULL`;
    return this.#rows(`INDEXED BY sources_continuing ${condition}`, id, agent);
  }

  /** The refs that start with a text. */
  refsFrom(start: string): string[] {
    const sql = 'SELECT json_group_array(ref) FROM sources WHERE ref BETWEEN ?1 AND ?1 || char(0x10ffff)';
    return this.#db.json(sql, start);
  }

  folders(): string[] {
    return this.#db.json(
      `SELECT json_group_array(cwd) FROM (SELECT DISTINCT ${LISTED.cwd} AS cwd FROM sources INDEXED BY sources_by_folder
       WHERE ref IS NOT NULL AND ${LISTED.cwd} IS NOT NULL)`,
    );
  }

  /** Latest first. */
  columns(): [ids: number[], updatedAt: number[], states: number[]] {
    return this.#db.json(
      `SELECT '[' || json_group_array(id) || ',' || json_group_array(time) || ',' || json_group_array(state) || ']'
       FROM (SELECT id, ${LISTED.updatedAt} AS time, ${LISTED.state} AS state ${LATEST})`,
    );
  }

  /** The titles that may have a folded stem: those that do by ASCII's rules, and all that have other letters. */
  titles(stem: string): [ids: number[], titles: string[]] {
    const { titleJson } = LISTED;
    const hasOtherLetters = `octet_length(${titleJson}) - length(${titleJson}) > 2 * (instr(${titleJson}, '…') > 0)`;
    return this.#db.json(
      `SELECT '[' || json_group_array(id) || ',[' || coalesce(group_concat(${titleJson}), '') || ']]'
       FROM sources INDEXED BY sources_latest WHERE ref IS NOT NULL AND (${titleJson} LIKE ? OR ${hasOtherLetters})`,
      `%${stem}%`,
    );
  }

  /** Goes up with each change to what `all` gives. */
  turn(): number {
    return this.#db.value<number>('SELECT max(turn) FROM relisted') ?? 0;
  }

  foldersChangedAfter(turn: number): [ref: string, folder: string][] {
    return this.#db.json(
      `SELECT json_group_array(json_array(ref, ${LISTED.cwd})) FROM relisted CROSS JOIN sources ON id = source
       WHERE turn > ? AND ref IS NOT NULL AND ${LISTED.cwd} IS NOT NULL`,
      turn,
    );
  }

  changedAfter(turn: number): number[] {
    return this.#db.json('SELECT json_group_array(source) FROM relisted WHERE turn > ?', turn);
  }
}
