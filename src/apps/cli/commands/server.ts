import { createInterface } from 'node:readline/promises';
import { VERSION } from '../../../core/base/build.ts';
import type { Env } from '../../../core/base/places.ts';
import { counted } from '../../../core/session/labels.ts';
import { serverFiles } from '../../client/address.ts';
import type { Client, Output } from '../../client/client.ts';
import { ensureServer, findServer, libraryOf, stopServer } from '../../client/find-server.ts';
import type { Caller } from '../../server/access.ts';
import { plain } from '../../terminal/text.ts';
import { openInBrowser } from '../browser.ts';
import { print, printJson, tell } from '../output.ts';

const thisCommand = (): Caller => ({ cwd: process.cwd(), env: process.env });

const busyLines = ({ tabs }: Output<'server.status'>) =>
  tabs.flatMap(({ activity, title, worktree }) =>
    activity ? [plain(`  ${activity.padEnd(7)}  ${title}  ${worktree}`)] : [],
  );

async function mayInterrupt(running: Output<'server.status'>): Promise<boolean> {
  tell(
    [
      `The server is version ${running.version}, older than ${VERSION}, and is busy:`,
      ...busyLines(running),
    ].join('\n'),
  );
  if (!process.stdin.isTTY) {
    tell('It is left running. "rethread stop" ends it.');
    return false;
  }
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await lines.question('Stop these and restart it? [y/N] ').finally(() => lines.close());
  return /^y/i.test(answer.trim());
}

export const connect = (): Promise<Client> => ensureServer(thisCommand(), { mayInterrupt });

export interface UiOptions {
  readonly open?: boolean;
  readonly json?: boolean;
}

/** `desktop` is the environment that the browser is started in. */
async function showLink(client: Client, { open, json }: UiOptions, desktop: Env): Promise<void> {
  const url = await client.call('server.link', {});
  if (json) printJson({ url });
  else print(url);
  if (open === false) return;
  const isOpened = openInBrowser(
    await client.call('server.link', {}),
    serverFiles(libraryOf(process.env)).opener,
    desktop,
  );
  tell(
    isOpened
      ? 'Opening the browser. If nothing shows, use this link; it works once.'
      : 'Open this link in a browser; it works once.',
  );
}

export async function ui(options: UiOptions): Promise<void> {
  const client = await connect();
  await showLink(client, options, process.env).finally(() => client.close());
}

/** For a home that goes when this command ends: it takes over the signals, to stop the server first. */
export async function uiUntilInterrupted(options: UiOptions, desktop: Env): Promise<void> {
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.removeAllListeners(signal).on(signal, resolve);
  });
  const client = await ensureServer(thisCommand());
  try {
    await showLink(client, options, desktop);
    tell('These sessions are made up. Ctrl+C ends the demo and removes them.');
    await Promise.race([interrupted, client.closed]);
  } finally {
    if (!client.isClosed) await stopServer(client);
  }
}

export async function status(options: { json?: boolean }): Promise<void> {
  const client = await findServer(thisCommand());
  const running = await client?.call('server.status').finally(() => client.close());
  if (options.json) return printJson({ running: running !== undefined, ...running });
  if (!running) return print('The server is not running. "rethread ui" starts it.');
  const { version, pid, origin, tabs } = running;
  print(
    [
      `Rethread ${version} runs at ${origin} (process ${pid}), with ${counted(tabs.length, 'tab')}.`,
      ...busyLines(running),
    ].join('\n'),
  );
}

export async function stop(options: { json?: boolean }): Promise<void> {
  const client = await findServer(thisCommand());
  if (client) await stopServer(client);
  if (options.json) printJson({ stopped: client !== undefined });
  else tell(client ? 'Stopped the server.' : 'The server is not running.');
}
