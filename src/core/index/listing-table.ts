import type { Database, SqlValue } from '../base/sqlite.ts';
import type { Summary } from '../session/summary.ts';
import { type SessionColumns, type SessionRow, STATE, type TitleColumns } from './session-rows.ts';

/** The SQL for each field of a row. The user's marks are not applied yet. */
const FIELDS: Record<Exclude<keyof SessionRow, 'favorite'>, string> = {
  source: 'id',
  ref: 'ref',
  agent: 'agent',
  title: 'title',
  cwd: 'cwd',
  branch: 'branch',
  createdAt: 'created_at',
  updatedAt: 'updated_at',
  parent: "agent || ':' || parent_id",
  relation: 'relation',
  scripted: 'scripted',
  archived: 'archived',
  gone: 'gone',
};

/** An array for each field, in which a flag is 0 or 1. Thousands of rows are read several times quicker so. */
export type Listings = {
  [Name in keyof typeof FIELDS]: (SessionRow[Name] extends boolean ? number : SessionRow[Name])[];
};

export interface ActiveSession extends Pick<SessionRow, 'ref' | 'agent' | 'cwd' | 'updatedAt'> {
  readonly id: string;
  /** Its store's key. */
  readonly store: string;
}

const SHOWN = 'WHERE ref IS NOT NULL';

/** Links a continuation to a parent that it does not name: see `Facts.handsOver`. Either may be read first. */
const LINK = `
  UPDATE sources AS later SET parent_id = earlier.session_id, relation = 'continuation' FROM sources AS earlier
  WHERE earlier.agent = later.agent AND earlier.session_id <> later.session_id AND earlier.created_at <= later.created_at
    AND coalesce(later.parent_id, earlier.session_id) = earlier.session_id AND later.relation IS NOT 'subagent'
    AND earlier.title IS NOT NULL AND later.title IS NOT NULL`;

/** What lists show of the sources that stand for sessions. */
export class ListingTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Without a title, the source is not listed. */
  put(id: number, title: string | null, { facts, ...times }: Summary, modifiedAt: number): void {
    const { cwd = null, branch = null, parent = null, handsOver = null, takesOver = null } = facts;
    const updatedAt = times.updatedAt ?? Math.round(modifiedAt);
    // A subagent need not name its parent.
    const relation = parent || facts.relation === 'subagent' ? (facts.relation ?? 'fork') : null;
    const columns = {
      title,
      cwd,
      branch,
      created_at: times.createdAt ?? updatedAt,
      updated_at: updatedAt,
      parent_id: parent,
      relation,
      scripted: Number(facts.scripted ?? false),
      archived: Number(facts.archived ?? false),
      fork_of: relation === 'fork' ? parent : null,
      hands_over: handsOver,
      takes_over: takesOver,
    };
    const values = Object.keys(columns).map((name, at) => `${name} = ?${at + 2}`);
    this.#db.run(
      `UPDATE sources SET ${values.join()}, ref = iif(?2 IS NULL, NULL, ref) WHERE id = ?1`,
      id,
      ...Object.values(columns),
    );
    this.#db.run(
      `${LINK} AND later.id = ? AND earlier.hands_over IN (later.takes_over, later.session_id)`,
      id,
    );
    if (handsOver)
      this.#db.run(
        `${LINK} AND earlier.id = ?1 AND (later.takes_over = ?2 OR later.session_id = ?2)`,
        id,
        handsOver,
      );
  }

  #columns<T>(fields: Record<string, string>, from: string, ...values: SqlValue[]): T {
    const columns = Object.entries(fields).map(([name, sql]) => `'${name}', json_group_array(${sql})`);
    return this.#db.json(`SELECT json_object(${columns.join()}) FROM ${from}`, ...values);
  }

  all(): Listings {
    return this.#columns(FIELDS, `sources NOT INDEXED ${SHOWN}`);
  }

  withIds(ids: readonly number[]): Listings {
    return this.#columns(
      FIELDS,
      `sources NOT INDEXED ${SHOWN} AND id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(ids),
    );
  }

  withRefs(refs: readonly string[]): Listings {
    return this.#columns(
      FIELDS,
      'sources WHERE ref IN (SELECT value FROM json_each(?))',
      JSON.stringify(refs),
    );
  }

  continuationsOf(agent: string, id: string): Listings {
    const from = `sources INDEXED BY sources_continuing ${SHOWN} AND relation = 'continuation' AND parent_id = ? AND agent = ?`;
    return this.#columns(FIELDS, from, id, agent);
  }

  /** The sessions of these agents that are in their stores and were active after a time, latest first. No subagents. */
  activeSince(time: number, agents: readonly string[]): ActiveSession[] {
    if (agents.length === 0) return [];
    return this.#db.all(
      `SELECT ref, agent, session_id AS id, store, cwd, updated_at AS updatedAt FROM sources INDEXED BY sources_latest
       ${SHOWN} AND updated_at > ? AND relation IS NOT 'subagent' AND NOT gone AND agent IN (SELECT value FROM json_each(?))
       ORDER BY updated_at DESC`,
      time,
      JSON.stringify(agents),
    );
  }

  /** The refs that start with a text. */
  refsFrom(start: string): string[] {
    const sql = 'SELECT json_group_array(ref) FROM sources WHERE ref BETWEEN ?1 AND ?1 || char(0x10ffff)';
    return this.#db.json(sql, start);
  }

  folders(): string[] {
    return this.#db.json(
      `SELECT json_group_array(cwd) FROM (SELECT DISTINCT cwd FROM sources INDEXED BY sources_by_folder ${SHOWN} AND cwd IS NOT NULL)`,
    );
  }

  /** Latest first. */
  order(): Record<keyof Pick<SessionColumns, 'sources' | 'updatedAt' | 'states'>, number[]> {
    const states = `(relation IS 'subagent') * ${STATE.subagent} + archived * ${STATE.archived}`;
    const latest = `(SELECT id, updated_at, relation, archived FROM sources ${SHOWN} ORDER BY updated_at DESC, ref)`;
    return this.#columns({ sources: 'id', updatedAt: 'updated_at', states }, latest);
  }

  /** The titles that may have a folded stem: those that do by ASCII's rules, and all that have other letters. */
  titles(stem: string): TitleColumns {
    const hasOtherLetters = `octet_length(title) - length(title) > 2 * (instr(title, '…') > 0)`;
    const from = `sources INDEXED BY sources_latest ${SHOWN} AND (title LIKE ? OR ${hasOtherLetters})`;
    const { ids, titles } = this.#columns<{ ids: number[]; titles: string[] }>(
      { ids: 'id', titles: 'title' },
      from,
      `%${stem}%`,
    );
    return [ids, titles];
  }

  /** Goes up with each change to what `all` gives. */
  turn(): number {
    return this.#db.value<number>('SELECT max(turn) FROM relisted') ?? 0;
  }

  foldersChangedAfter(turn: number): [ref: string, folder: string][] {
    return this.#db.json(
      `SELECT json_group_array(json_array(ref, cwd)) FROM relisted CROSS JOIN sources ON id = source
       WHERE turn > ? AND ref IS NOT NULL AND cwd IS NOT NULL`,
      turn,
    );
  }

  changedAfter(turn: number): number[] {
    return this.#db.json('SELECT json_group_array(source) FROM relisted WHERE turn > ?', turn);
  }
}
