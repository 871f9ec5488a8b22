import fs from 'node:fs';
import { objects, string } from '../../base/json.ts';
import type { Agent, Source, StoreFormat } from '../agent.ts';
import { editorHolding, inEditors, VS_CODE_BUILDS } from '../toolkit/app-folders.ts';
import { chatsInState, stateValues, workspacesIn } from '../toolkit/editor-state.ts';
import { workspaceFolders } from '../toolkit/editor-workspaces.ts';
import { rowLog } from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { reader } from './reader.ts';
import { chatRows } from './replay.ts';

const WITHOUT_WORKSPACE = 'globalStorage/emptyWindowChatSessions';

/** A `.json` file may stay behind when the editor goes on with the chat in a `.jsonl` file. */
function chatsIn(scan: StoreScan, folder: string): Source[] {
  const files = new Set(scan.list(folder).files);
  return [...files].flatMap((file) => {
    const id = /^(.+)\.jsonl?$/.exec(file)?.[1];
    const [document, log] = [`${id}.json`, `${id}.jsonl`];
    // A crash can leave the log empty.
    const isLogged = !files.has(document) || (files.has(log) && scan.stat(`${folder}/${log}`)?.size !== 0);
    return id && file === (isLogged ? log : document)
      ? scan.source(`${folder}/${id}`, id, [`${folder}/${file}`])
      : [];
  });
}

const chatSessions: StoreFormat = {
  name: 'chat-sessions',
  ...inEditors(VS_CODE_BUILDS),
  discover: (scan) =>
    [WITHOUT_WORKSPACE, ...workspacesIn(scan).map((id) => `workspaceStorage/${id}/chatSessions`)].flatMap(
      (folder) => chatsIn(scan, folder),
    ),
  open: (scan, { key, paths: [file = ''] }) => ({
    logs: [
      { ...rowLog(file, () => chatRows(fs.readFileSync(scan.resolve(file)), file.endsWith('l'))), name: key },
    ],
    facts: workspaceFolders(scan, /^workspaceStorage\/([^/]+)/.exec(key)?.[1] ?? ''),
  }),
  reader,
};

/** From before March 2025. The editor copies them into files when it next opens the workspace. */
const stateChats: StoreFormat = {
  name: 'workspace-state',
  ...inEditors(VS_CODE_BUILDS),
  ...chatsInState({
    chatsIn: (db) => objects(stateValues(db, ['interactive.sessions']).flat()),
    idOf: ({ sessionId }) => string(sessionId),
    rowsOf: (chat) => chatRows(Buffer.from(JSON.stringify(chat)), false),
  }),
  reader,
};

export const vscode: Agent = {
  name: 'vscode',
  label: 'VS Code Chat',
  manual: {
    stores:
      '`workspaceStorage/*/chatSessions`, `workspaceStorage/*/state.vscdb` and `globalStorage/emptyWindowChatSessions` in `APP/Code/User`, and the same for Insiders, VSCodium, code-server and remote servers',
    limits:
      "Input tokens are mostly recorded only for a turn's last call to the model, so cost is too low. The originals are the chat with its undone turns, not its file or an unsent draft.",
    checkedAgainst: "Its maker's source, and over 20 published chats",
  },
  formats: [chatSessions, stateChats],
  editor: (root) => editorHolding(root) ?? VS_CODE_BUILDS[0],
};
