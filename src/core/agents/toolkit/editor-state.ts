// VS Code and its forks have a state database for each workspace, in which their early builds kept chats.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, parseJson } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { workspaceFolders } from './editor-workspaces.ts';
import { databaseLog, type Row, scanDatabase } from './rows.ts';
import type { StoreScan } from './store-scan.ts';

export const workspacesIn = (scan: StoreScan): string[] => scan.list('workspaceStorage').folders;

/** The database, then its log. */
export function stateFiles(workspace: string): [string, string] {
  const file = `workspaceStorage/${workspace}/state.vscdb`;
  return [file, `${file}-wal`];
}

/** Prepares no statement, since each would keep one of hundreds of databases open for a while. */
export function stateValues(db: Database, keys: readonly string[]): unknown[] {
  if (db.table('sqlite_schema', ['name'], "name = 'ItemTable'").length === 0) return [];
  return db
    .table('ItemTable', ['value'], `key IN ('${keys.join("', '")}')`)
    .map(({ value }) => parseJson(value instanceof Uint8Array ? Buffer.from(value).toString() : value));
}

interface StateChats {
  chatsIn(db: Database): JsonObject[];
  idOf(chat: JsonObject): string | undefined;
  rowsOf(chat: JsonObject): Iterable<Row>;
}

/** All of a format for such chats but its roots, which are `User` folders, and its reader. */
export function chatsInState(chats: StateChats): Pick<StoreFormat, 'watched' | 'discover' | 'open'> {
  /** A damaged id could not name an export, so its checksum stands in. */
  function idOf(chat: JsonObject): string | undefined {
    const id = chats.idOf(chat);
    return !id || /^[\w-]{1,100}$/.test(id) ? id : String(checksum(id));
  }
  function sourcesOf(scan: StoreScan, workspace: string): Source[] {
    const [file] = stateFiles(workspace);
    const { modifiedAt } = scan.measure([file]);
    return scanDatabase(scan, file, (db) => chats.chatsIn(db)).flatMap((chat) => {
      const [id, text] = [idOf(chat), JSON.stringify(chat)];
      const stamp = String(checksum(text));
      return id ? { key: `${workspace}/${id}`, id, stamp, modifiedAt, size: text.length, paths: [file] } : [];
    });
  }
  return {
    watched: (scan) => workspacesIn(scan).flatMap(stateFiles),
    discover: (scan) =>
      workspacesIn(scan).flatMap((workspace) =>
        scan.sourcesIn(stateFiles(workspace), () => sourcesOf(scan, workspace)),
      ),
    open: (scan, { id, key, paths: [file = ''] }) => ({
      logs: [
        databaseLog(scan, file, (db) =>
          chats.chatsIn(db).flatMap((chat) => (idOf(chat) === id ? [...chats.rowsOf(chat)] : [])),
        ),
      ],
      facts: workspaceFolders(scan, key.split('/')[0] ?? ''),
    }),
  };
}
