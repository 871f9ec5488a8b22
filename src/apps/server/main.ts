// The background server: one for each library. `ensureServer` starts it.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../core/base/errors.ts';
import { tryLock } from '../../core/base/lock.ts';
import { homeOf } from '../../core/base/places.ts';
import { History } from '../../core/history/history.ts';
import { repairing } from '../../core/history/repairing.ts';
import { serverFiles, writeAddress } from '../client/address.ts';
import { SOCKET_PATH } from '../client/protocol.ts';
import { Access } from './access.ts';
import { shrinkWhenQuiet } from './idle-memory.ts';
import { servePage } from './pages.ts';
import { startServices, stopServices } from './services.ts';
import { serveSocket } from './socket.ts';

/** Room for an imported session or a few images. */
const MAX_FRAME_BYTES = 256 * 1024 * 1024;
const STOP_MS = 8000;

async function serve(): Promise<void> {
  const history = await repairing(() => new History(process.env, homeOf(process.env)), {
    onRepair: console.error,
  });
  const files = serverFiles(history.folder);
  const unlock = tryLock(files.lock);
  if (!unlock) return history.close();

  const server = http.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const access = new Access(port, { cwd: history.places.home, env: process.env });

  let isStopping = false;
  async function stop(): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    server.close();
    setTimeout(() => process.exit(1), STOP_MS);
    await stopServices(services).catch(console.error);
    fs.rmSync(files.address, { force: true });
    unlock?.();
    process.exit(0);
  }
  const shutDown = () => void setImmediate(() => void stop());
  const services = await repairing(() => startServices({ history, access, shutDown }), {
    history,
    onRepair: console.error,
  });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, services.shutDown);
  // Once its library is removed, no command could reach it to stop it.
  services.watcher.changes.listen(() => fs.existsSync(files.lock) || services.shutDown());
  const noteWork = shrinkWhenQuiet();
  services.watcher.changes.listen(noteWork);
  // One failed chat must not take the others with it.
  process.on('unhandledRejection', console.error);

  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  server.on('request', (request, response) => void servePage(request, response, access));
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (request.url !== SOCKET_PATH || !access.accepts(request))
      return void socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    sockets.handleUpgrade(request, socket, head, (client) =>
      serveSocket(client.on('message', noteWork), socket, services),
    );
  });
  writeAddress(files.address, { pid: process.pid, port, ...access.credentials });
}

serve().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
