import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import { object, parseJson, string } from '../../base/json.ts';
import { localAppData } from '../../base/places.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Facts } from '../../session/entries.ts';
import type { Source, StoreFormat } from '../agent.ts';
import {
  databaseFiles,
  databaseLog,
  hasTable,
  knownColumns,
  type Row,
  scanDatabase,
  selectRows,
} from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { markCopies } from './compaction.ts';
import { fileReader, rowReader } from './reader.ts';

const STAMPED_COLUMNS = ['title', 'cwd', 'archived', 'rewind_count', 'input_tokens', 'output_tokens'];
const FREE_TEXT = ['content', 'api_content', 'reasoning', 'reasoning_content'];
const BYTES_PER_MESSAGE = 2048;
const SESSION_FILE = /^(?:session_(.+)\.json|(.+)\.jsonl)$/;

const root: StoreFormat['root'] = (env, home) =>
  env.HERMES_HOME ||
  (process.platform === 'win32' ? path.join(localAppData(env, home), 'hermes') : path.join(home, '.hermes'));

/** Each of Hermes's own profiles is a whole store. */
const inEachProfile = (scan: StoreScan, name: string) => [
  name,
  ...scan.list('profiles').folders.map((profile) => `profiles/${profile}/${name}`),
];

/** Messages are only added or set aside, and the session's row counts both. */
function listSessions(db: Database, file: string): Source[] {
  if (!hasTable(db, 'sessions') || !hasTable(db, 'messages')) return [];
  const column = (name: string) => knownColumns(db, 'sessions', [name])[0] ?? 'NULL';
  const newest = (name: string) =>
    `(SELECT m.${name} FROM messages m WHERE session_id = s.id ORDER BY timestamp DESC, m.id DESC LIMIT 1)`;
  const sessions = db.json<[id: string, seconds: number, count: number | null, state: string][]>(
    `SELECT json_group_array(json_array(id, coalesce(${newest('timestamp')}, started_at), ${column('message_count')},
       concat_ws('|', ${newest('id')}, ${STAMPED_COLUMNS.map(column).join(', ')}))) FROM sessions s`,
  );
  return sessions.map(([id, seconds, count, state]) => ({
    key: `${file}#${id}`,
    id,
    stamp: `${seconds}:${count}:${checksum(state)}`,
    modifiedAt: Math.round(seconds * 1000),
    size: (count || 1) * BYTES_PER_MESSAGE,
    paths: [file],
  }));
}

/** One column links subagents, branches, and the sessions that older releases began at each compaction. */
function relationOf(db: Database, { row }: Row): Facts['relation'] {
  const parentId = string(row.parent_session_id);
  if (!parentId) return undefined;
  const marks = object(parseJson(row.model_config));
  if (marks._branched_from) return 'fork';
  if (marks._delegate_from) return 'subagent';
  const [parent] = selectRows(db, { table: 'sessions', where: 'id = ?' }, parentId);
  const reason = parent?.row.end_reason;
  return reason === 'compression' ? 'continuation' : reason === 'branched' ? 'fork' : 'subagent';
}

function sessionRows(db: Database, id: string): Row[] {
  const rawText = knownColumns(db, 'messages', FREE_TEXT);
  return [
    ...markCopies(selectRows(db, { table: 'messages', where: 'session_id = ? ORDER BY id', rawText }, id)),
    ...selectRows(db, { table: 'sessions', where: 'id = ?' }, id).map((session) => ({
      ...session,
      derived: { relation: relationOf(db, session) },
    })),
  ];
}

export const stateDatabase: StoreFormat = {
  name: 'state-database',
  root,
  watched: (scan) => inEachProfile(scan, 'state.db').flatMap((file) => databaseFiles(scan, file)),
  discover: (scan) =>
    inEachProfile(scan, 'state.db').flatMap((file) =>
      scanDatabase(scan, file, (db) => listSessions(db, file)),
    ),
  open: (scan, { id, paths: [file = ''] }) => ({
    logs: [databaseLog(scan, file, (db) => sessionRows(db, id))],
  }),
  reader: rowReader,
};

/** Of a session's two files, the lines have times and the turns before a compaction. */
function* discoverFiles(scan: StoreScan): Iterable<Source> {
  for (const folder of inEachProfile(scan, 'sessions')) {
    const names = new Set(scan.list(folder).files);
    for (const name of names) {
      const [, snapshot, id = snapshot] = SESSION_FILE.exec(name) ?? [];
      if (id && !(snapshot && names.has(`${id}.jsonl`)))
        yield { key: `${folder}/${id}`, id, ...scan.measure([`${folder}/${name}`]) };
    }
  }
}

export const sessionFiles: StoreFormat = {
  name: 'session-files',
  root,
  discover: discoverFiles,
  open: (_scan, { paths }) => ({
    logs: paths.map((file) => ({ path: file, shape: file.endsWith('.json') ? 'document' : 'lines' })),
  }),
  reader: fileReader,
};
