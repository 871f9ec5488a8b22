// How a Node program reaches its library's server.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUNDLE_FOLDER, VERSION } from '../../core/base/build.ts';
import { RethreadError } from '../../core/base/errors.ts';
import { type Caller, type Env, findPlaces, placeVariables } from '../../core/base/places.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../../core/base/private-files.ts';
import { loadSettings } from '../../core/base/settings.ts';
import { libraryFolder, requireInReach } from '../../core/library/location.ts';
import { serverFiles } from './address.ts';
import type { Client, Output } from './client.ts';
import { connectTo } from './connect.ts';

const START_MS = 60_000;
const RETRY_MS = 25;

export function libraryOf(env: Env): string {
  const places = findPlaces(env);
  return libraryFolder(places, loadSettings(places).session.storePath);
}

/** Undefined if no server is running. */
export const findServer = async (caller: Caller): Promise<Client | undefined> =>
  connectTo(libraryOf(caller.env), caller);

/** Resolves when the server and its children have ended. */
export async function stopServer(client: Client): Promise<void> {
  await client.call('server.stop');
  await client.closed;
}

async function startServer(caller: Caller): Promise<Client> {
  const library = libraryOf(caller.env);
  const { log } = serverFiles(library);
  requireInReach(findPlaces(caller.env), library);
  createPrivateFolder(library);
  const output = fs.openSync(log, 'a', PRIVATE_FILE);
  const logStart = fs.fstatSync(output).size;
  // V8 would collect garbage several times over in the first minute of rest. The server does so once, by itself.
  const child = spawn(process.execPath, ['--no-memory-reducer', path.join(BUNDLE_FOLDER, 'server.cjs')], {
    // The server works in another folder, where a relative home would be another library.
    env: { ...caller.env, ...placeVariables(caller.env) },
    cwd: library,
    detached: true,
    stdio: ['ignore', output, output],
    windowsHide: true,
  });
  child.unref();
  fs.closeSync(output);
  // It exits with 0 if another one was quicker.
  for (
    const giveUpAt = Date.now() + START_MS;
    !child.exitCode && !child.signalCode && Date.now() < giveUpAt;
  ) {
    await sleep(RETRY_MS);
    const client = await findServer(caller);
    if (!client) continue;
    // One that lost the race and is still starting would take over if the winner stopped now.
    if ((await client.call('server.status')).pid !== child.pid) child.kill();
    return client;
  }
  // The server may have moved the library, and its log with it.
  const logNow = serverFiles(libraryOf(caller.env)).log;
  const said = fs
    .readFileSync(fs.existsSync(log) ? log : logNow)
    .subarray(logStart)
    .toString()
    .trim();
  throw new RethreadError('unavailable', `The server did not start. ${said || `See ${logNow}.`}`);
}

export interface EnsureOptions {
  /** Asked before an older server is replaced while something runs in it. By default it is left running. */
  readonly mayInterrupt?: (status: Output<'server.status'>) => boolean | Promise<boolean>;
}

/** Connects, after starting the server if there is none or replacing one of an older version. */
export async function ensureServer(caller: Caller, { mayInterrupt }: EnsureOptions = {}): Promise<Client> {
  const client = await findServer(caller);
  if (!client) return startServer(caller);
  const status = await client.call('server.status');
  const isOlder =
    status.version !== VERSION &&
    /^\d/.test(VERSION) &&
    status.version.localeCompare(VERSION, 'en', { numeric: true }) < 0;
  if (!isOlder || (status.isBusy && !(await mayInterrupt?.(status)))) return client;
  await stopServer(client);
  return startServer(caller);
}
