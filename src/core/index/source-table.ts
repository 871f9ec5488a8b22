import type { LogInfo, Source } from '../agents/agent.ts';
import { type Store, storeKey } from '../agents/stores.ts';
import type { FileVersion } from '../base/bytes.ts';
import type { Database } from '../base/sqlite.ts';
import type { Facts } from '../session/entries.ts';
import type { FileUse } from '../session/model.ts';
import type { LogEnd } from '../session/state.ts';
import type { PromptMark, Summary } from '../session/summary.ts';
import { ListingTable } from './listing-table.ts';
import { ENDS_IN_ERROR, HAS_OTHER_FOLDERS, HAS_OUTPUT_FILES } from './schema.ts';
import { TitleTable } from './title-table.ts';

export interface SourceRow {
  readonly id: number;
  /** Its name in the library. */
  readonly name: string;
  readonly agent: string;
  readonly stamp: string;
  readonly gone: number;
  readonly pending: number;
  /** 1 while its revisions are waiting to be compared. */
  readonly revised: number;
  readonly outdated: number;
  readonly revision: number;
  readonly firstSeen: number;
  readonly sessionId: string | null;
  readonly ref: string | null;
}

export interface IndexedLog extends LogInfo {
  readonly version?: FileVersion;
  /** Its content is not simply that of the file at `path`. */
  readonly isGenerated?: boolean;
}

/** Where a source was read from. */
export interface Origin {
  readonly store: Store;
  readonly source: Source;
  readonly logs: readonly IndexedLog[];
  /** From outside the logs. */
  readonly facts: Facts;
  /** A large log grew and was taken as appended to. A whole refresh compares all of it once it is at rest. */
  readonly isUnverified?: boolean;
}

export type StoredSummary = Omit<Summary, 'files' | 'prompts' | 'titleSources' | 'ownActivity'>;

/** What statistics need of a summary: where a fork's own turns start, when they were active, and the session's model. */
export interface OwnPart {
  readonly ownFrom: number;
  readonly activity: readonly number[];
  readonly model?: string;
}

/** What a session's state is judged by, besides its process. */
export interface SourceEnd {
  readonly source: number;
  readonly ref: string;
  readonly updatedAt: number;
  readonly end?: LogEnd;
  readonly isSubagent: boolean;
  /** Whether the agent went on in another session. */
  readonly isContinued: boolean;
}

const ROW =
  'SELECT id, name, agent, stamp, gone, pending, outdated, revised, revision, first_seen AS firstSeen, session_id AS sessionId, ref FROM sources';

/** One string for a source and its state, so that thousands compare quickly. */
export const stampLine = ({ stamp, key }: Source): string => `${stamp} ${key}`;

/** A row for each source that was ever found, and its summary. */
export class SourceTable {
  readonly titles: TitleTable;
  readonly listings: ListingTable;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
    this.listings = new ListingTable(db);
    this.titles = new TitleTable(db);
  }

  get(id: number): SourceRow | undefined {
    return this.#db.get(`${ROW} WHERE id = ?`, id);
  }

  named(name: string): SourceRow | undefined {
    return this.#db.get(`${ROW} WHERE name = ?`, name);
  }

  /** Every source that holds a session with this id: the one shown, and its copies. */
  copies(agent: string, sessionId: string): SourceRow[] {
    return this.#db.all(`${ROW} WHERE session_id = ? AND agent = ? AND title IS NOT NULL`, sessionId, agent);
  }

  hasOtherCopy({ id, agent, sessionId }: SourceRow): boolean {
    const sql = 'SELECT 1 FROM sources WHERE session_id = ? AND agent = ? AND title IS NOT NULL AND id <> ?';
    return this.#db.get(sql, sessionId, agent, id) !== undefined;
  }

  shown(ref: string): SourceRow | undefined {
    return this.#db.get(`${ROW} WHERE ref = ?`, ref);
  }

  /** The ref of the session that the agent records it as a fork of. */
  forkedFrom(id: number): string | undefined {
    return (
      this.#db.value<string | null>("SELECT agent || ':' || fork_of FROM sources WHERE id = ?", id) ??
      undefined
    );
  }

  unsettled(): SourceRow[] {
    return this.#db.all(`${ROW} WHERE NOT settled`);
  }

  /** Newest first, as they were added. */
  pending(): SourceRow[] {
    return this.#db.all(`${ROW} INDEXED BY sources_pending WHERE pending > 0 ORDER BY id`);
  }

  pendingBytes(): number {
    const sql =
      'SELECT total(pending) + EXISTS (SELECT 1 FROM sources WHERE revised) FROM sources WHERE pending > 0';
    return this.#db.value<number>(sql) ?? 0;
  }

  /** Those whose earlier revisions await indexing. */
  revised(): SourceRow[] {
    return this.#db.all(`${ROW} WHERE revised`);
  }

  /** Has the earlier revisions of a session indexed, for whichever of its copies is shown. */
  markRevised({ agent, sessionId }: SourceRow): void {
    this.#db.run('UPDATE sources SET revised = 1 WHERE session_id = ? AND agent = ?', sessionId, agent);
  }

  clearRevised(id: number): void {
    this.#db.run('UPDATE sources SET revised = 0 WHERE id = ?', id);
  }

  setRevision(id: number, revision: number): void {
    this.#db.run('UPDATE sources SET revision = ? WHERE id = ?', revision, id);
  }

  excluded(): { id: number; name: string; store: string; cwd: string }[] {
    return this.#db.all(
      'SELECT id, name, store, excluded_cwd AS cwd FROM sources WHERE excluded_cwd IS NOT NULL',
    );
  }

  stamps(store: Store): [key: string, stamp: string, gone: number, id: number][] {
    return this.#db.json(
      'SELECT json_group_array(json_array(key, stamp, gone, id)) FROM sources WHERE store = ?',
      storeKey(store),
    );
  }

  /** By `stampLine`, the ids of a store's sources that were in it when last seen. A stamp that starts with `emptied` counts as there. */
  present(store: Store, emptied: string): Map<string, number> {
    const line = `iif(gone, substr(stamp, length(?2) + 1), stamp) || ' ' || key`;
    const [lines, ids] = this.#db.json<[string[], number[]]>(
      `SELECT '[' || json_group_array(${line}) || ',' || json_group_array(id) || ']'
       FROM sources WHERE store = ?1 AND (NOT gone OR instr(stamp, ?2) = 1)`,
      storeKey(store),
      emptied,
    );
    const present = new Map<string, number>();
    lines.forEach((text, at) => present.set(text, ids[at] ?? 0));
    return present;
  }

  /** The names of the sources that were read to their end. */
  readNames(): string[] {
    return this.#db.json("SELECT json_group_array(name) FROM sources WHERE stamp <> '' AND session_id <> ''");
  }

  /** The sources that are still in their stores, and await no indexing. */
  atRest(): { id: number; name: string; stamp: string; store: string; key: string }[] {
    const row = "json_object('id', id, 'name', name, 'stamp', stamp, 'store', store, 'key', key)";
    return this.#db.json(`SELECT json_group_array(${row}) FROM sources WHERE NOT gone AND pending = 0`);
  }

  damaged(): { id: number; ref: string | null; records: number }[] {
    return this.#db.all(
      "SELECT id, ref, summary ->> 'damaged' AS records FROM details JOIN sources ON id = source WHERE records > 0 ORDER BY source",
    );
  }

  /** The kinds of record that readers did not know, most frequent first. */
  unknownKinds(): { agent: string; kind: string; records: number; sessions: number }[] {
    return this.#db.all(
      `SELECT agent, value ->> 0 AS kind, sum(value ->> 1) AS records, count(*) AS sessions
       FROM details JOIN sources ON sources.id = source, json_each(summary, '$.unknownKinds')
       GROUP BY agent, kind ORDER BY records DESC, agent, kind`,
    );
  }

  /** By id, for the sources that have any. */
  outputFiles(): Map<number, string[]> {
    return this.#db.map("source, summary -> 'outputFiles'", `details WHERE ${HAS_OUTPUT_FILES}`);
  }

  /** By id, for the sessions that worked in more than one folder. */
  otherFolders(): Map<number, string[]> {
    return this.#db.map("source, summary -> '$.facts.otherFolders'", `details WHERE ${HAS_OTHER_FOLDERS}`);
  }

  ends(refs: readonly string[]): SourceEnd[] {
    const isContinued = `hands_over IS NOT NULL AND EXISTS (SELECT 1 FROM sources AS later INDEXED BY sources_continuing
      WHERE later.relation = 'continuation' AND later.parent_id = own.session_id AND later.agent = own.agent
        AND later.updated_at >= own.updated_at)`;
    const rows = this.#db.json<[number, string, number, LogEnd | null, number, number][]>(
      `SELECT json_group_array(json_array(source, ref, updated_at, summary -> 'end', relation IS 'subagent', ${isContinued}))
       FROM sources AS own JOIN details ON source = id WHERE ref IN (SELECT value FROM json_each(?))`,
      JSON.stringify(refs),
    );
    return rows.map(([source, ref, updatedAt, end, subagent, continued]) => ({
      source,
      ref,
      updatedAt,
      end: end ?? undefined,
      isSubagent: subagent === 1,
      isContinued: continued === 1,
    }));
  }

  /** The refs of the sessions whose logs end with an error. */
  endingInError(): string[] {
    return this.#db.json(
      `SELECT json_group_array(ref) FROM details CROSS JOIN sources ON id = source WHERE ${ENDS_IN_ERROR} AND ref IS NOT NULL`,
    );
  }

  /** By source. */
  ownParts(): Map<number, OwnPart> {
    const sql = `SELECT '[' || group_concat('[' || source || ',' || part || ']') || ']' FROM own_parts`;
    return new Map(this.#db.json<[number, OwnPart][] | null>(sql));
  }

  /** Each source's name, with the source that is shown for it: itself, or a copy of the same session. */
  owners(): [name: string, shown: number | null][] {
    const copy =
      'SELECT min(id) FROM sources WHERE session_id = own.session_id AND agent = own.agent AND +ref IS NOT NULL';
    return this.#db.json(
      `SELECT json_group_array(json_array(name, iif(ref IS NULL, (${copy}), id))) FROM sources own`,
    );
  }

  origin(id: number): Origin | undefined {
    return this.#detail('origin', id);
  }

  summary(id: number): StoredSummary | undefined {
    return this.#detail('summary', id);
  }

  files(id: number): FileUse[] {
    return this.#detail<FileUse[]>('files', id) ?? [];
  }

  prompts(id: number): PromptMark[] {
    return this.#detail<PromptMark[]>('prompts', id) ?? [];
  }

  #detail<T>(column: 'origin' | 'summary' | 'files' | 'prompts', id: number): T | undefined {
    return this.#db.json<T | null>(`SELECT ${column} FROM details WHERE source = ?`, id) ?? undefined;
  }

  /** Sources that may have used a file with this name, ignoring ASCII case. */
  mentioningFile(name: string): number[] {
    const quoted = JSON.stringify(name).slice(1, -1);
    return this.#db.json(
      'SELECT json_group_array(source) FROM details WHERE instr(lower(files), lower(?))',
      quoted,
    );
  }

  /** Returns the source's id. */
  register(name: string, store: Store, key: string, seenAt: number): number {
    const sql = 'INSERT INTO sources (name, agent, store, key, first_seen) VALUES (?, ?, ?, ?, ?)';
    return this.named(name)?.id ?? this.#db.run(sql, name, store.agent, storeKey(store), key, seenAt);
  }

  /** Records that a source has been read to its end. */
  complete(
    id: number,
    origin: Origin,
    summary: Summary,
    { gone, newBytes }: { gone: boolean; newBytes: number },
  ): void {
    const sessionId = summary.facts.id ?? origin.source.id;
    const sql = `UPDATE sources SET stamp = ?, gone = ?, pending = pending + ?, revised = revised OR outdated, outdated = 0, settled = 0, session_id = ?, excluded_cwd = NULL WHERE id = ?`;
    this.#db.run(sql, origin.source.stamp, Number(gone), newBytes + 1, sessionId, id);
    this.summarise(id, origin, summary);
  }

  /** A source with no message is not listed. */
  summarise(id: number, origin: Origin, summary: Summary): void {
    const { files, prompts, titleSources, ownActivity, ...stored } = summary;
    const title = this.titles.put(id, summary.createdAt ?? 0, titleSources) ?? summary.title;
    this.listings.put(id, summary.messageCount > 0 ? title : null, summary, origin.source.modifiedAt);
    this.#db.run(
      'INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?)',
      id,
      ...[stored, origin, files, prompts].map((value) => JSON.stringify(value)),
    );
    const part: OwnPart = { ownFrom: summary.ownFrom, activity: ownActivity, model: summary.facts.model };
    this.#db.run('INSERT OR REPLACE INTO own_parts VALUES (?, ?)', id, JSON.stringify(part));
  }

  /** Notes a source that is not to be read, so that it is not opened again until it changes. */
  skip(id: number, stamp: string, excludedCwd: string | null): void {
    this.#db.run(
      'UPDATE sources SET stamp = ?, excluded_cwd = ?, gone = 0 WHERE id = ?',
      stamp,
      excludedCwd,
      id,
    );
  }

  /** Has it read again at the next refresh. */
  invalidate(id: number): void {
    this.#db.run("UPDATE sources SET stamp = '', excluded_cwd = NULL WHERE id = ?", id);
  }

  /** `format` is a glob for `agent/format`. */
  markOutdated(format: string): void {
    this.#db.run("UPDATE sources SET outdated = 1, stamp = '' WHERE store GLOB ? || '[:#@]*'", format);
  }

  invalidateSkipped(): void {
    this.#db.run("UPDATE sources SET stamp = '' WHERE session_id IS NULL");
  }

  /** For a store that has moved, with the copies that were imported into it. */
  relocate(store: Store): void {
    this.#db.run(
      `UPDATE details SET origin = json_set(origin, '$.store', json_patch(?1, json_object('copy', origin ->> '$.store.copy')))
       WHERE source IN (SELECT id FROM sources WHERE replace(store, '#' || coalesce(origin ->> '$.store.copy', '') || ':', ':') = ?2 AND id = source)`,
      JSON.stringify(store),
      storeKey(store),
    );
  }

  markGone(id: number): void {
    this.#db.run('UPDATE sources SET gone = 1, settled = 0 WHERE id = ?', id);
  }

  /** Unless more was read since `row` was taken. */
  clearPending(row: SourceRow): void {
    this.#db.run('UPDATE sources SET pending = 0 WHERE id = ? AND pending = ?', row.id, row.pending);
  }

  unsettleCopies(agent: string, sessionId: string): void {
    this.#db.run('UPDATE sources SET settled = 0 WHERE session_id = ? AND agent = ?', sessionId, agent);
  }

  /** By id, the names of the sources that are mirrors. */
  mirrors(): Map<number, string> {
    const sql = `SELECT json_group_array(json_array(id, name)) FROM sources WHERE instr(name, '@')`;
    return new Map(this.#db.json<[number, string][]>(sql));
  }

  unsettleForksOf(sessionId: string): void {
    this.#db.run('UPDATE sources SET settled = 0 WHERE fork_of = ?', sessionId);
  }

  /** `ref` is null for a copy that another stands for. */
  show(id: number, ref: string | null): void {
    this.#db.run('UPDATE sources SET ref = ? WHERE id = ?', ref, id);
  }

  markSettled(id: number): void {
    this.#db.run('UPDATE sources SET settled = 1 WHERE id = ?', id);
  }

  remove(id: number): void {
    this.#db.run(
      'UPDATE sources SET settled = 0 WHERE session_id = (SELECT session_id FROM sources WHERE id = ?)',
      id,
    );
    this.#db.run('DELETE FROM details WHERE source = ?', id);
    this.#db.run('DELETE FROM titles WHERE source = ?', id);
    this.#db.run('DELETE FROM own_parts WHERE source = ?', id);
    this.#db.run('DELETE FROM sources WHERE id = ?', id);
  }
}
