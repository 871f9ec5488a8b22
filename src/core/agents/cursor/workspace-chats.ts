// Each workspace has a state database too. Until late 2024 it held the chats, and until 2026 the list of them.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { CURSOR_EDITOR, inEditors } from '../toolkit/app-folders.ts';
import { workspaceFolders } from '../toolkit/editor-workspaces.ts';
import { databaseLog, scanDatabase } from '../toolkit/rows.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { editorReader } from './editor-reader.ts';
import { inlineRows } from './editor-rows.ts';

const FOLDER = 'workspaceStorage';
const CHAT_LISTS = "key IN ('composer.composerData', 'workbench.panel.aichat.view.aichat.chatdata')";

const fileOf = (workspace: string) => `${FOLDER}/${workspace}/state.vscdb`;
const idOf = ({ composerId, tabId }: JsonObject) => string(composerId ?? tabId) ?? '';

function chatsIn(db: Database): JsonObject[] {
  if (db.table('sqlite_schema', ['name'], "name = 'ItemTable'").length === 0) return [];
  return db.table('ItemTable', ['value'], CHAT_LISTS).flatMap(({ value }) => {
    const { allComposers, tabs } = object(
      parseJson(value instanceof Uint8Array ? Buffer.from(value).toString() : value),
    );
    return objects(allComposers ?? tabs);
  });
}

/** By the path of a database: the ids that it listed, and how it was then. There may be hundreds to open. */
const listings = new Map<string, { readonly stamp: string; readonly ids: ReadonlySet<string> }>();

/** The workspace that lists a chat as its own. */
export function workspaceListing({ root }: StoreScan, id: string): string | undefined {
  // A database that cannot be read costs a chat its folder at most, so it is no problem of the store.
  const scan = new StoreScan(root);
  const workspaces = scan.list(FOLDER).folders;
  const known = (workspace: string) => listings.get(scan.resolve(fileOf(workspace)));
  const listsNow = (workspace: string) => {
    const file = fileOf(workspace);
    const { stamp } = scan.measure([file, `${file}-wal`]);
    if (known(workspace)?.stamp !== stamp)
      listings.set(scan.resolve(file), { stamp, ids: new Set(scanDatabase(scan, file, chatsIn).map(idOf)) });
    return known(workspace)?.ids.has(id);
  };
  return workspaces.find((workspace) => known(workspace)?.ids.has(id)) ?? workspaces.find(listsNow);
}

function* discover(scan: StoreScan): Iterable<Source> {
  for (const workspace of scan.list(FOLDER).folders) {
    const file = fileOf(workspace);
    for (const chat of scanDatabase(scan, file, chatsIn)) {
      if (!idOf(chat) || objects(chat.conversation ?? chat.bubbles).length === 0) continue;
      const [id, text] = [idOf(chat), JSON.stringify(chat)];
      const { modifiedAt } = scan.measure([file]);
      yield {
        key: `${workspace}/${id}`,
        id,
        stamp: String(checksum(text)),
        modifiedAt,
        size: text.length,
        paths: [file],
      };
    }
  }
}

export const workspaceChats: StoreFormat = {
  name: 'editor-workspace-chats',
  ...inEditors([CURSOR_EDITOR]),
  // No build writes these chats any more, while the databases change all the time. So only a new workspace counts.
  watched: () => [FOLDER],
  discover,
  open: (scan, { id, key, paths: [file = ''] }) => ({
    logs: [
      databaseLog(scan, file, (db) =>
        chatsIn(db).flatMap((chat) => (idOf(chat) === id ? inlineRows(id, chat) : [])),
      ),
    ],
    facts: workspaceFolders(scan, key.split('/')[0] ?? ''),
  }),
  reader: editorReader,
};
