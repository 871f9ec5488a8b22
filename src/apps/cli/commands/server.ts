import { VERSION } from '../../../core/base/build.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import { type Caller, type Env, homeOf } from '../../../core/base/places.ts';
import { plain } from '../../../core/base/plain-text.ts';
import { attentionOf } from '../../../core/history/states/attention.ts';
import { counted } from '../../../core/session/labels.ts';
import { enclosingTab } from '../../../live/workspace/tab-variables.ts';
import { serverFiles } from '../../client/address.ts';
import type { Client, Output } from '../../client/client.ts';
import { connectTo } from '../../client/connect.ts';
import { ensureServer, findServer, libraryOf, stopServer } from '../../client/find-server.ts';
import { pathLine, plainLine } from '../../terminal/text.ts';
import { askYesOrNo } from '../asking.ts';
import { openInBrowser } from '../browser.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, tell } from '../output.ts';
import { sessionTable } from '../session-table.ts';

const thisCommand = (): Caller => ({ cwd: process.cwd(), env: process.env });

const busyLines = ({ tabs }: Output<'server.status'>) =>
  tabs.flatMap(({ activity, title, worktree }) =>
    activity ? [plain(`  ${activity.padEnd(7)}  ${title}  ${worktree}`)] : [],
  );

/** `idle`: its program is there, and at rest. */
function tabLines({ tabs }: Output<'server.status'>): string[] {
  const line = ({ activity, pid, kind, title, ref }: (typeof tabs)[number]) =>
    [
      '',
      (activity ?? (pid ? 'idle' : 'open')).padEnd(7),
      kind.padEnd(8),
      plainLine(title),
      style.dim(plainLine(ref ?? '')),
    ]
      .join('  ')
      .trimEnd();
  return [...new Set(tabs.map(({ worktree }) => worktree))].flatMap((worktree) => [
    '',
    pathLine(worktree, homeOf(process.env)),
    ...tabs.filter((tab) => tab.worktree === worktree).map(line),
  ]);
}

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
  return askYesOrNo('Stop these and restart it?');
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

function serverLines(running: Output<'server.status'> | undefined): string[] {
  if (!running) return ['The server is not running. "rethread ui" starts it.'];
  const { version, pid, origin, tabs } = running;
  return [
    `Rethread ${version} runs at ${origin} (process ${pid}), with ${counted(tabs.length, 'tab')}.`,
    ...tabLines(running),
  ];
}

export async function status(options: ReadingOptions): Promise<void> {
  const client = await findServer(thisCommand());
  const running = await client?.call('server.status').finally(() => client.close());
  await withHistory(options, (history) => {
    const sessions = attentionOf(history);
    if (options.json) return printJson({ running: running !== undefined, ...running, sessions });
    const table =
      sessions.length > 0
        ? sessionTable(history, sessions, { explains: true })
        : 'Nothing is waiting for you.';
    print([table, '', ...serverLines(running)].join('\n'));
  });
}

export async function stop(options: { json?: boolean }): Promise<void> {
  const client = await findServer(thisCommand());
  if (client) await stopServer(client);
  if (options.json) printJson({ stopped: client !== undefined });
  else tell(client ? 'Stopped the server.' : 'The server is not running.');
}

export async function titleTab(words: readonly string[]): Promise<void> {
  const tab = enclosingTab(process.env);
  if (!tab)
    throw new RethreadError(
      'refused',
      'This names the tab that it is run in, and this is not a Rethread tab. Run it in a terminal tab of "rethread ui", or ask an agent in a chat there to. "rethread rename REF TITLE" names a session from anywhere.',
    );
  const client = await connectTo(tab.library, thisCommand());
  if (!client)
    throw new RethreadError(
      'unavailable',
      'The tab’s server cannot be reached: it has stopped, or a sandbox keeps this command from it.',
    );
  await client.call('tab.rename', { id: tab.id, title: words.join(' ') }).finally(() => client.close());
}
