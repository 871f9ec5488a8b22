// Each workspace has a state database too. Until late 2024 it held the chats, and until 2026 the list of them.
import { type JsonObject, objects, string } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { StoreFormat } from '../agent.ts';
import { CURSOR_EDITOR, inEditors } from '../toolkit/app-folders.ts';
import { chatsInState, stateFiles, stateValues, workspacesIn } from '../toolkit/editor-state.ts';
import { scanDatabase } from '../toolkit/rows.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { editorReader } from './editor-reader.ts';
import { inlineRows } from './editor-rows.ts';

const CHAT_LISTS = ['composer.composerData', 'workbench.panel.aichat.view.aichat.chatdata'];

const idOf = ({ composerId, tabId }: JsonObject) => string(composerId ?? tabId) ?? '';

const listedIn = (db: Database) =>
  objects(stateValues(db, CHAT_LISTS)).flatMap(({ allComposers, tabs }) => objects(allComposers ?? tabs));

/** By the path of a database: the ids that it listed, and how it was then. There may be hundreds to open. */
const listings = new Map<string, { readonly stamp: string; readonly ids: ReadonlySet<string> }>();

/** The workspace that lists a chat as its own. */
export function workspaceListing({ root }: StoreScan, id: string): string | undefined {
  // A database that cannot be read costs a chat its folder at most, so it is no problem of the store.
  const scan = new StoreScan(root);
  const workspaces = workspacesIn(scan);
  const known = (workspace: string) => listings.get(scan.resolve(stateFiles(workspace)[0]));
  const listsNow = (workspace: string) => {
    const [file, log] = stateFiles(workspace);
    const { stamp } = scan.measure([file, log]);
    if (known(workspace)?.stamp !== stamp)
      listings.set(scan.resolve(file), { stamp, ids: new Set(scanDatabase(scan, file, listedIn).map(idOf)) });
    return known(workspace)?.ids.has(id);
  };
  return workspaces.find((workspace) => known(workspace)?.ids.has(id)) ?? workspaces.find(listsNow);
}

export const workspaceChats: StoreFormat = {
  name: 'editor-workspace-chats',
  ...inEditors([CURSOR_EDITOR]),
  ...chatsInState({
    chatsIn: (db) => listedIn(db).filter((chat) => objects(chat.conversation ?? chat.bubbles).length > 0),
    idOf,
    rowsOf: (chat) => inlineRows(idOf(chat), chat),
  }),
  reader: editorReader,
};
