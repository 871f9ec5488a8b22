// The editor keeps all chats in its one state database, which grows to gigabytes and changes whenever a window is open.
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { CURSOR_EDITOR, inEditors } from '../toolkit/app-folders.ts';
import { type Folders, foldersOf, workspaceFolders } from '../toolkit/editor-workspaces.ts';
import { databaseFiles, databaseLog, hasTable, scanDatabase } from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { editorReader } from './editor-reader.ts';
import { BUBBLE_KEY, CHAT_KEY, composerRows, keysUnder, textAt } from './editor-rows.ts';
import { workspaceListing } from './workspace-chats.ts';

const FILE = 'globalStorage/state.vscdb';
/** Between this many and twice as many of the newest rows are measured. The start moves in steps, as that changes stamps. */
const NEWEST_ROWS = 500;
/** A chat's bubbles are roughly this many times its own row. */
const SIZE_FACTOR = 20;

/**
 * Reads no value, only lengths, which stand at the start of a row. A chat's row grows with each bubble, and a bubble
 * is rewritten in place while it streams, which only the newest do. So this misses a change to an older bubble, and one
 * that keeps a row's length.
 */
function listChats(db: Database, modifiedAt: number): Source[] {
  if (!hasTable(db, 'cursorDiskKV')) return [];
  const newest = db.map<string, string>(
    'id, state',
    `(SELECT substr(rest, 1, instr(rest, ':') - 1) AS id, count(*) || '/' || total(size) AS state
      FROM (SELECT substr(key, ${BUBBLE_KEY.length + 1}) AS rest, octet_length(value) AS size FROM cursorDiskKV NOT INDEXED
            WHERE rowid >= ((SELECT max(rowid) FROM cursorDiskKV) / ${NEWEST_ROWS} - 1) * ${NEWEST_ROWS}
              AND key > ? AND key < ?)
      GROUP BY id)`,
    ...keysUnder(BUBBLE_KEY),
  );
  const chats = db.json<[id: string, rowid: number, size: number | null][]>(
    `SELECT json_group_array(json_array(substr(key, ${CHAT_KEY.length + 1}), rowid, octet_length(value)))
     FROM cursorDiskKV WHERE key > ? AND key < ?`,
    ...keysUnder(CHAT_KEY),
  );
  // A deleted chat leaves its key, without a value.
  return chats.flatMap(([id, rowid, size]) =>
    id && size
      ? {
          key: id,
          id,
          stamp: `${rowid}:${size}:${newest.get(id) ?? ''}`,
          modifiedAt,
          size: size * SIZE_FACTOR,
          paths: [FILE],
        }
      : [],
  );
}

/** Recent builds name the workspace in the chat, or in a list of chats that was first one row and then a table. */
function workspaceOf(db: Database, id: string): JsonObject[] {
  const own = object(parseJson(textAt(db, CHAT_KEY + id))).workspaceIdentifier;
  if (own) return [object(own)];
  if (hasTable(db, 'composerHeaders'))
    return db.all<JsonObject>('SELECT workspaceId AS id FROM composerHeaders WHERE composerId = ?', id);
  const headers = db.value(
    "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'composer.composerHeaders'",
  );
  const header = objects(object(parseJson(headers)).allComposers).find(({ composerId }) => composerId === id);
  return objects([header?.workspaceIdentifier]);
}

function foldersOfChat(scan: StoreScan, id: string): Folders {
  const [named] = scanDatabase(scan, FILE, (db) => workspaceOf(db, id));
  const { uri, configPath } = named ?? {};
  if (uri || configPath) return foldersOf({ folder: uri, workspace: configPath });
  return workspaceFolders(scan, string(named?.id) ?? workspaceListing(scan, id) ?? '');
}

export const editorChats: StoreFormat = {
  name: 'editor-chats',
  ...inEditors([CURSOR_EDITOR]),
  hasPartialStamps: true,
  watched: (scan) => databaseFiles(scan, FILE),
  discover(scan) {
    const { modifiedAt } = scan.measure(databaseFiles(scan, FILE));
    return scanDatabase(scan, FILE, (db) => listChats(db, modifiedAt));
  },
  open: (scan, { id }) => ({
    logs: [databaseLog(scan, FILE, (db) => composerRows(db, id))],
    facts: foldersOfChat(scan, id),
  }),
  reader: editorReader,
};
