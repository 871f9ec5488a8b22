// Versions 1 and 2 share one database file, each with tables of its own.
import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import {
  databaseFiles,
  databaseLog,
  hasTable,
  knownColumns,
  type Row,
  scanDatabase,
} from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { dataFolder, OPENCODE, type Product } from './product.ts';
import { rowReader } from './reader.ts';
import { type Tables, V1, V2 } from './tables.ts';

const STAMPED_COLUMNS = ['time_updated', 'title', 'directory', 'parent_id', 'revert', 'time_archived'];
const BYTES_PER_EVENT = 2048;
const USUAL_EVENTS = 64;

/** Each release channel has a file of its own, and a variable may give any name. */
function databasesIn(scan: StoreScan, product: Product): string[] {
  const databases = scan.list('').files.filter((name) => /\.(?:db|sqlite3?)$/.test(name));
  const named = databases.filter((name) => name.includes(product.name));
  return named.length > 0 && path.basename(scan.root) !== product.name ? named : databases;
}

/** A few index look-ups for each session. Recent releases count every change in `event_sequence`. */
function listSessions(db: Database, file: string, tables: Tables): Source[] {
  if (!hasTable(db, tables.session) || !hasTable(db, tables.message)) return [];
  const columns = knownColumns(db, tables.session, STAMPED_COLUMNS).map((name) => `s.${name}`);
  const events = hasTable(db, 'event_sequence')
    ? '(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)'
    : 'NULL';
  const sessions = db.json<[id: string, updatedAt: number, events: number | null, state: string][]>(
    `SELECT json_group_array(json_array(s.id, s.time_updated, ${events},
       concat_ws('|', ${columns.join(', ')}, ${tables.newestRows(db)})))
     FROM ${tables.session} s WHERE ${tables.isCurrent(db)}`,
  );
  return sessions.map(([id, modifiedAt, count, state]) => ({
    key: `${file}#${id}`,
    id,
    stamp: `${modifiedAt}:${count}:${checksum(state)}`,
    modifiedAt,
    size: (count || USUAL_EVENTS) * BYTES_PER_EVENT,
    paths: [file],
  }));
}

/**
 * Version 1 records no fork, but its copies keep their times: a fork has messages older than itself.
 * Its parent is the earlier session that shares most of those, and the oldest of several that do.
 */
function forkOrigin(db: Database, { session, message }: Tables, id: string): string | undefined {
  const isRecorded = knownColumns(db, session, ['fork_session_id', 'parent_id']).map(
    (column) => ` AND fork.${column} IS NULL`,
  );
  return db.value<string>(
    `WITH fork AS MATERIALIZED (
       SELECT id, time_created, (SELECT min(time_created) FROM ${message} WHERE session_id = fork.id) AS began
       FROM ${session} fork WHERE id = ?${isRecorded.join('')} AND began < time_created)
     SELECT s.id FROM fork CROSS JOIN ${session} s
     WHERE s.time_created < fork.time_created
       AND EXISTS (SELECT 1 FROM ${message} WHERE session_id = s.id AND time_created = fork.began)
     ORDER BY (SELECT count(*) FROM ${message} own JOIN ${message} other USING (time_created)
               WHERE own.session_id = fork.id AND other.session_id = s.id) DESC, s.time_created
     LIMIT 1`,
    id,
  );
}

/** None for a deleted session, whose event counter may outlive it. */
function* sessionRows(db: Database, tables: Tables, id: string): Iterable<Row> {
  const rows = tables.otherRows(db, id);
  const session = rows.pop();
  if (session?.table !== tables.session) return;
  yield* tables.messages(db, id);
  yield* rows;
  yield { ...session, derived: { forkedFrom: forkOrigin(db, tables, id) } };
}

export const tablesFormat = (name: string, tables: Tables, product: Product): StoreFormat => ({
  name,
  root: (env, home) =>
    path.dirname(
      path.resolve(dataFolder(product, env, home), env[`${product.prefix}_DB`] || `${product.name}.db`),
    ),
  watched: (scan) => databasesIn(scan, product).flatMap((file) => databaseFiles(scan, file)),
  discover: (scan) =>
    databasesIn(scan, product).flatMap((file) =>
      scanDatabase(scan, file, (db) => listSessions(db, file, tables)),
    ),
  open: (scan, { id, paths: [file = ''] }) => ({
    logs: [databaseLog(scan, file, (db) => sessionRows(db, tables, id))],
  }),
  reader: rowReader,
});

export const tablesV2 = tablesFormat('tables-v2', V2, OPENCODE);
export const tablesV1 = tablesFormat('tables-v1', V1, OPENCODE);
