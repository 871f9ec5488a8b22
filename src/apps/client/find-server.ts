// How a Node program reaches its library's server.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { BUNDLE_FOLDER, VERSION } from '../../core/base/build.ts';
import { RethreadError } from '../../core/base/errors.ts';
import {
  createPrivateFolder,
  type Env,
  findPlaces,
  placeVariables,
  PRIVATE_FILE,
} from '../../core/base/places.ts';
import { loadSettings } from '../../core/base/settings.ts';
import { libraryFolder } from '../../core/library/location.ts';
import type { Caller } from '../server/access.ts';
import { readAddress, serverFiles } from './address.ts';
import { Client, type Output } from './client.ts';
import { SOCKET_PATH } from './protocol.ts';

const ANSWER_MS = 20_000;
const START_MS = 60_000;
const RETRY_MS = 25;

export function libraryOf(env: Env): string {
  const places = findPlaces(env);
  return libraryFolder(places, loadSettings(places).session.storePath);
}

/** Undefined if no server is running. */
export async function findServer(caller: Caller): Promise<Client | undefined> {
  const address = readAddress(serverFiles(libraryOf(caller.env)).address);
  if (!address) return undefined;
  const socket = new WebSocket(`ws://127.0.0.1:${address.port}${SOCKET_PATH}`, { maxPayload: 0 });
  const timer = setTimeout(() => socket.terminate(), ANSWER_MS);
  return Client.connect(socket, address, caller)
    .catch(() => undefined)
    .finally(() => clearTimeout(timer));
}

/** Resolves when the server and its children have ended. */
export async function stopServer(client: Client): Promise<void> {
  await client.call('server.stop');
  await client.closed;
}

async function startServer(caller: Caller): Promise<Client> {
  const library = libraryOf(caller.env);
  const { log } = serverFiles(library);
  createPrivateFolder(library);
  const output = fs.openSync(log, 'a', PRIVATE_FILE);
  const logStart = fs.fstatSync(output).size;
  const child = spawn(process.execPath, [path.join(BUNDLE_FOLDER, 'server.cjs')], {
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
    if (client) return client;
  }
  const said = fs.readFileSync(log).subarray(logStart).toString().trim();
  throw new RethreadError('unavailable', `The server did not start. ${said || `See ${log}.`}`);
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
  const isOlder = /^\d/.test(VERSION) && status.version.localeCompare(VERSION, 'en', { numeric: true }) < 0;
  if (!isOlder || (status.isBusy && !(await mayInterrupt?.(status)))) return client;
  await stopServer(client);
  return startServer(caller);
}
