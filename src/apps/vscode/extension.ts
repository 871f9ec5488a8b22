import * as vscode from 'vscode';
import { messageOf } from '../../core/base/errors.ts';
import { attachOpenFiles, attachSelection } from './attach.ts';
import { whichSession } from './blame.ts';
import type { Editor } from './editor.ts';
import { searchHistory, sessionsForFile } from './history.ts';
import { Panel, VIEW } from './panel.ts';
import { Server } from './server.ts';

/** By their names in manifest.json. */
const COMMANDS: Record<string, (editor: Editor, argument: unknown) => Promise<void>> = {
  newChat: ({ panel }) => panel.reveal({ type: 'newChat' }),
  openSessionMenu: ({ panel }) => panel.reveal({ type: 'sessionMenu' }),
  searchHistory,
  attachSelection,
  attachOpenFiles,
  sessionsForFile,
  whichSession,
};

/** A notification makes a link of `[text](command:…)`, which a file's name could hold. */
const complain = (error: unknown) =>
  void vscode.window.showErrorMessage(messageOf(error).replaceAll('](', '] ('));

export function activate({ subscriptions, extensionUri }: vscode.ExtensionContext): void {
  const server = new Server();
  const panel = new Panel(server, extensionUri);
  async function editor(): Promise<Editor> {
    const client = await server.connect();
    return { client, panel, worktree: panel.worktree ?? (await client.call('server.caller')).worktree };
  }
  subscriptions.push(
    server,
    vscode.window.registerWebviewViewProvider(VIEW, panel, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(COMMANDS).map(([name, run]) =>
      vscode.commands.registerCommand(`rethread.${name}`, (argument: unknown) =>
        editor()
          .then((ready) => run(ready, argument))
          .catch(complain),
      ),
    ),
  );
}
