import fs from 'node:fs';
import type { Agent, Source, StoreFormat } from '../agent.ts';
import { editorHolding, inEditors, VS_CODE_BUILDS } from '../toolkit/app-folders.ts';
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
    return id && !files.has(`${file}l`) ? scan.source(`${folder}/${id}`, id, [`${folder}/${file}`]) : [];
  });
}

const chatSessions: StoreFormat = {
  name: 'chat-sessions',
  ...inEditors(VS_CODE_BUILDS),
  discover: (scan) =>
    [
      WITHOUT_WORKSPACE,
      ...scan.list('workspaceStorage').folders.map((id) => `workspaceStorage/${id}/chatSessions`),
    ].flatMap((folder) => chatsIn(scan, folder)),
  open: (scan, { key, paths: [file = ''] }) => ({
    logs: [
      { ...rowLog(file, () => chatRows(fs.readFileSync(scan.resolve(file)), file.endsWith('l'))), name: key },
    ],
    facts: workspaceFolders(scan, /^workspaceStorage\/([^/]+)/.exec(key)?.[1] ?? ''),
  }),
  reader,
};

export const vscode: Agent = {
  name: 'vscode',
  label: 'VS Code Chat',
  manual: {
    stores:
      '`workspaceStorage/*/chatSessions` and `globalStorage/emptyWindowChatSessions` in `APP/Code/User`, and the same for Insiders, VSCodium, code-server and remote servers',
    limits:
      "Input tokens are mostly recorded only for a turn's last call to the model, so cost is too low. The originals are a chat's requests, not its file. Chats last opened before March 2025 are not read.",
    checkedAgainst: "Its maker's source, and 8 published chats",
  },
  formats: [chatSessions],
  editor: (root) => editorHolding(root) ?? VS_CODE_BUILDS[0],
};
