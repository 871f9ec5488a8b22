import { WebSocket } from 'ws';
import type { Caller } from '../../core/base/places.ts';
import { readAddress, serverFiles } from './address.ts';
import { Client } from './client.ts';
import { SOCKET_PATH } from './protocol.ts';

const ANSWER_MS = 20_000;

/** Undefined if the library has no running server. This needs nothing native, so an editor can bundle it. */
export async function connectTo(library: string, caller: Caller): Promise<Client | undefined> {
  const address = readAddress(serverFiles(library).address);
  if (!address) return undefined;
  const socket = new WebSocket(`ws://127.0.0.1:${address.port}${SOCKET_PATH}`, { maxPayload: 0 });
  const timer = setTimeout(() => socket.terminate(), ANSWER_MS);
  return Client.connect(socket, address, caller)
    .catch(() => undefined)
    .finally(() => clearTimeout(timer));
}
