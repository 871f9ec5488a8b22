// The extension has no server of its own: the installed command starts the library's one, and says where it is.
import os from 'node:os';
import * as vscode from 'vscode';
import { RethreadError } from '../../core/base/errors.ts';
import { outputOf } from '../../core/base/invocation.ts';
import { object, parseJson, string } from '../../core/base/json.ts';
import { findProgram } from '../../core/base/programs.ts';
import type { Client } from '../client/client.ts';
import { connectTo } from '../client/connect.ts';

export const openFolder = (): string => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();

export function rethreadProgram(): string {
  const name = vscode.workspace.getConfiguration('rethread').get('command', 'rethread');
  const program = findProgram(name, process.env);
  if (program) return program;
  throw new RethreadError(
    'unavailable',
    `"${name}" was not found. Install Rethread, or give its path in the setting rethread.command.`,
  );
}

async function start(): Promise<Client> {
  // The editor's own variables would make every Electron app that an agent starts run as plain Node.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:ELECTRON|VSCODE)_/.test(name)),
  );
  const caller = { cwd: openFolder(), env };
  const run = (...args: string[]) => outputOf(rethreadProgram(), args, caller);
  await run('ui', '--no-open');
  const library = string(object(parseJson(await run('status', '--json'))).library);
  const client = library && (await connectTo(library, caller));
  if (!client) throw new RethreadError('unavailable', 'The Rethread server did not answer.');
  return client;
}

/** The window's one connection, made when it is first needed and again after the server has stopped. */
export class Server {
  #connecting?: Promise<Client>;

  connect(): Promise<Client> {
    if (!this.#connecting) {
      const forget = () => (this.#connecting = undefined);
      this.#connecting = start();
      void this.#connecting.then((client) => client.closed).then(forget, forget);
    }
    return this.#connecting;
  }

  /** The server goes on, and so do its runs. */
  dispose(): void {
    void this.#connecting?.then((client) => client.close()).catch(() => undefined);
  }
}
