// Kiro 1: a conversation is one JSON value in a row. The same file holds the login, in `auth_kv`.
import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import { list, object, parseJson } from '../../base/json.ts';
import { localAppData } from '../../base/places.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { databaseFiles, databaseLog, hasTable, type Row, scanDatabase, selectRows } from '../toolkit/rows.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { conversationReader } from './conversation.ts';

const FILE = 'data.sqlite3';
const USUAL_SIZE = 256 * 1024;

const root: StoreFormat['root'] = (env, home) => {
  if (process.platform === 'win32') return path.join(localAppData(env, home), 'kiro-cli');
  if (process.platform === 'darwin') return path.join(home, 'Library/Application Support/kiro-cli');
  return path.join(env.XDG_DATA_HOME || path.join(home, '.local/share'), 'kiro-cli');
};

/** `updated_at` lies behind the conversation in its row, so both queries are answered from indexes. */
function listConversations(db: Database): Source[] {
  const times = db.map<number, number>('rowid, updated_at', 'conversations_v2');
  const sources = db
    .all<{ row: number; id: string }>('SELECT rowid AS row, conversation_id AS id FROM conversations_v2')
    .map(({ row, id }) => {
      const modifiedAt = times.get(row) ?? 0;
      return { key: id, id, stamp: String(modifiedAt), modifiedAt, size: USUAL_SIZE, paths: [FILE] };
    })
    .sort((a, b) => a.modifiedAt - b.modifiedAt);
  // A conversation that was loaded in a second folder has a row for each.
  return [...new Map(sources.map((source) => [source.id, source])).values()];
}

/** The oldest table has a row for each folder, with no time, and the id only at the start of the value. */
const listLatest = (db: Database, modifiedAt: number): Source[] =>
  db
    .all<{ key: string; head: string; size: number }>(
      'SELECT key, substr(value, 1, 200) AS head, octet_length(value) AS size FROM conversations',
    )
    .flatMap(({ key, head, size }) => {
      const id = /"conversation_id": ?"([^"]+)"/.exec(head)?.[1];
      return id ? [{ key: `${key}#${id}`, id, stamp: String(size), modifiedAt, size, paths: [FILE] }] : [];
    });

/** Compaction and `/clear` drop turns from the value. A new id shows that the earlier row is gone. */
function byFirstTurn(row: Row): Row {
  const [first] = list(object(parseJson(row.row.value)).history);
  return { ...row, id: `${row.id}#${checksum(JSON.stringify(first ?? null))}` };
}

export const conversations: StoreFormat = {
  name: 'conversations',
  root,
  watched: (scan) => databaseFiles(scan, FILE),
  discover: (scan) =>
    scanDatabase(scan, FILE, (db) => (hasTable(db, 'conversations_v2') ? listConversations(db) : [])),
  open(scan, { id }) {
    const where = `rowid IN (SELECT rowid FROM conversations_v2 WHERE conversation_id = ?)
      ORDER BY updated_at DESC LIMIT 1`;
    const rows = (db: Database) =>
      selectRows(db, { table: 'conversations_v2', key: 'key', where }, id).map(byFirstTurn);
    return { logs: [databaseLog(scan, FILE, rows)] };
  },
  reader: conversationReader,
};

export const latestConversations: StoreFormat = {
  name: 'latest-conversations',
  root,
  watched: (scan) => databaseFiles(scan, FILE),
  discover: (scan) =>
    scanDatabase(scan, FILE, (db) =>
      hasTable(db, 'conversations') ? listLatest(db, scan.measure([FILE]).modifiedAt) : [],
    ),
  open(scan, { key, id }) {
    const selection = {
      table: 'conversations',
      key: 'key',
      where: 'key = ? AND instr(substr(value, 1, 200), ?)',
    };
    const rows = (db: Database) =>
      selectRows(db, selection, key.slice(0, -id.length - 1), id).map(byFirstTurn);
    return { logs: [databaseLog(scan, FILE, rows)] };
  },
  reader: conversationReader,
};

/** Whether `kiro-cli chat --resume` in a folder would open this conversation. */
export function isLatestInFolder(file: string, cwd: string, id: string): boolean {
  const [latest] = scanDatabase(new StoreScan(path.dirname(file)), FILE, (db) => [
    hasTable(db, 'conversations_v2')
      ? db.value<string>(
          'SELECT conversation_id FROM conversations_v2 WHERE key = ? ORDER BY updated_at DESC',
          cwd,
        )
      : db.value<string>("SELECT value ->> 'conversation_id' FROM conversations WHERE key = ?", cwd),
  ]);
  return latest === id;
}
