import * as vscode from 'vscode';
import { messageOf, RethreadError } from '../../core/base/errors.ts';
import type { Client } from '../client/client.ts';
import type { FromPage, ToPage } from '../client/framing.ts';
import type { Server } from './server.ts';
import type { FromShell, ToShell } from './webview/messages.ts';

export const VIEW = 'rethread.workbench';

function shellOf(webview: vscode.Webview, folder: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="en">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; frame-src http://127.0.0.1:*">
  <link rel="stylesheet" href="${asset('shell.css')}">
  <body><script src="${asset('shell.js')}"></script></body>
</html>`;
}

/** The server answers only at its own address, so a remote one needs the same port on this side. */
async function forward(link: string): Promise<void> {
  if (!vscode.env.remoteName || vscode.env.uiKind !== vscode.UIKind.Desktop) return;
  const { origin, port } = new URL(link);
  const { authority } = await vscode.env.asExternalUri(vscode.Uri.parse(origin));
  if (!authority.endsWith(`:${port}`))
    throw new RethreadError(
      'unavailable',
      `Port ${port} is taken on this computer. Run "rethread stop" for another.`,
    );
}

/** The side panel. It frames the server's own page, with a new ticket each time that it loads. */
export class Panel implements vscode.WebviewViewProvider {
  /** The worktree whose tabs the page shows. Undefined until the page is ready. */
  worktree?: string;
  readonly #server: Server;
  readonly #folder: vscode.Uri;
  readonly #waiting: ToPage[] = [];
  #webview?: vscode.Webview;
  #framed?: Client;
  #isDown = false;

  constructor(server: Server, folder: vscode.Uri) {
    this.#server = server;
    this.#folder = folder;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    this.#webview = webview;
    webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [this.#folder] };
    webview.onDidReceiveMessage((message: FromShell | FromPage) => this.#receive(message));
    view.onDidDispose(() => (this.#webview = this.worktree = undefined));
    webview.html = shellOf(webview, this.#folder);
  }

  /** Brings the panel into sight, and tells the page once that is ready. */
  async reveal(message: ToPage): Promise<void> {
    this.#waiting.push(message);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.#isDown) await this.#load();
    this.#flush();
  }

  #post(message: ToShell | ToPage): void {
    void this.#webview?.postMessage(message);
  }

  #flush(): void {
    if (this.worktree !== undefined) for (const message of this.#waiting.splice(0)) this.#post(message);
  }

  #receive(message: FromShell | FromPage): void {
    if (message.type === 'load') void this.#load();
    if (message.type === 'palette') void vscode.commands.executeCommand('workbench.action.showCommands');
    if (message.type !== 'shows') return;
    this.worktree = message.worktree;
    this.#flush();
  }

  async #load(): Promise<void> {
    [this.worktree, this.#isDown] = [undefined, false];
    this.#post({ type: 'note', text: 'Starting Rethread…' });
    try {
      const client = await this.#server.connect();
      // It is not started again unasked: `rethread stop` means it.
      if (client !== this.#framed)
        void client.closed.then(() => this.#goDown('The server has stopped. Your tabs are kept.'));
      this.#framed = client;
      const link = await client.call('server.link', { framed: true });
      await forward(link);
      this.#post({ type: 'frame', link });
    } catch (error) {
      this.#goDown(messageOf(error));
    }
  }

  #goDown(text: string): void {
    [this.worktree, this.#isDown] = [undefined, true];
    this.#waiting.length = 0;
    this.#post({ type: 'note', text, offersRetry: true });
  }
}
