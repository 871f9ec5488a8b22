import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import { object, parseJson } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { appData } from '../toolkit/app-folders.ts';
import {
  databaseFiles,
  databaseLog,
  hasTable,
  knownColumns,
  type Row,
  scanDatabase,
  selectRows,
} from '../toolkit/rows.ts';
import { logReader, rowReader } from './reader.ts';

const FILE = 'sessions.db';
const BYTES_PER_MESSAGE = 2048;

/** Not the others: the settings of a session's extensions, recipe and model may hold keys. */
const KEPT_COLUMNS =
  `id name description user_set_name session_type working_dir created_at updated_at archived_at
  parent_session_id schedule_id provider_name accumulated_input_tokens accumulated_output_tokens
  accumulated_cache_read_tokens accumulated_cache_write_tokens accumulated_cost`.split(/\s+/);

/** On macOS too it follows the XDG rules. */
export function gooseFolder(kind: 'config' | 'data', env: Env, home: string): string {
  if (env.GOOSE_PATH_ROOT && path.isAbsolute(env.GOOSE_PATH_ROOT))
    return path.join(env.GOOSE_PATH_ROOT, kind);
  if (process.platform === 'win32') return path.join(appData(env, home), 'Block', 'goose', kind);
  const [given, usual] =
    kind === 'data' ? [env.XDG_DATA_HOME, '.local/share'] : [env.XDG_CONFIG_HOME, '.config'];
  return path.join(given || path.join(home, usual), 'goose');
}

const root: StoreFormat['root'] = (env, home) => path.join(gooseFolder('data', env, home), 'sessions');

/** A compaction writes every message anew, under new ids. */
function listSessions(db: Database): Source[] {
  if (!hasTable(db, 'sessions') || !hasTable(db, 'messages')) return [];
  const ofMessages = (value: string) => `(SELECT ${value} FROM messages m WHERE session_id = s.id)`;
  const sessions = db.json<[id: string, seconds: number | null, count: number, state: string][]>(
    `SELECT json_group_array(json_array(id, unixepoch(updated_at), ${ofMessages('count(*)')},
       concat_ws('|', ${ofMessages('max(m.id)')}, ${knownColumns(db, 'sessions', KEPT_COLUMNS).join(', ')}))) FROM sessions s`,
  );
  return sessions.map(([id, seconds, count, state]) => ({
    key: `${FILE}#${id}`,
    id,
    stamp: `${count}:${checksum(state)}`,
    modifiedAt: (seconds ?? 0) * 1000,
    size: (count || 1) * BYTES_PER_MESSAGE,
    paths: [FILE],
  }));
}

function sessionRows(db: Database, id: string): Row[] {
  const { row = {} } = selectRows(db, { table: 'sessions', where: 'id = ?' }, id)[0] ?? {};
  const kept = Object.fromEntries(KEPT_COLUMNS.map((name) => [name, row[name]]));
  const derived = { model: object(parseJson(row.model_config_json)).model_name };
  const ledger = selectRows(db, { table: 'usage_ledger', where: 'session_id = ? ORDER BY id' }, id);
  return [
    ...selectRows(db, { table: 'messages', where: 'session_id = ? ORDER BY created_timestamp, id' }, id),
    ...ledger.map((request) => (request.row.model ? request : { ...request, derived })),
    { table: 'sessions', id, row: kept, derived },
  ];
}

export const database: StoreFormat = {
  name: 'database',
  root,
  watched: (scan) => databaseFiles(scan, FILE),
  discover: (scan) => scanDatabase(scan, FILE, listSessions),
  open: (scan, { id }) => ({ logs: [databaseLog(scan, FILE, (db) => sessionRows(db, id))] }),
  reader: rowReader,
};

/** From before version 1.10. They stay after Goose has copied them into its database. */
export const logs: StoreFormat = {
  name: 'logs',
  root,
  discover: (scan) =>
    scan.list('').files.flatMap((name) => {
      const id = /^(.+)\.jsonl$/.exec(name)?.[1];
      return id ? scan.source(name, id, [name]) : [];
    }),
  open: (_scan, { key }) => ({ logs: [{ path: key }] }),
  reader: logReader,
};
