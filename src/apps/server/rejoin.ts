// Lets the windows of an earlier server back in. They know only its port, so the new server listens there too, and
// serves no page on it. Another program may hold that port instead, so the server proves itself first:
//   window: a random challenge    server: its HMAC under the secret that they share
//   window: the secret            server: a one-use link to its own port
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { parseJson } from '../../core/base/json.ts';
import type { Places } from '../../core/base/places.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import { REFUSED } from '../client/protocol.ts';
import { type Access, acceptsFrom, keyOf, newSecret, originOf } from './access.ts';

const EXCHANGE_MS = 10_000;
/** Room for long drafts. */
const MAX_FRAME_BYTES = 1 << 20;

const Former = z.object({ port: z.int().min(1).max(65_535), secret: z.string().min(1) });
const Challenge = z.object({ challenge: z.string() });
const Request = z.object({ secret: z.string(), cwd: z.string(), place: z.record(z.string(), z.unknown()) });

export class Rejoin {
  readonly #file: string;
  readonly #access: Access;
  #secret?: string;

  constructor({ cache }: Places, access: Access) {
    this.#file = path.join(cache, 'rejoin.json');
    this.#access = access;
  }

  /** For this server's windows. It is saved when the first one asks, so a server with none leaves the last one's. */
  get secret(): string {
    if (this.#secret) return this.#secret;
    const secret = newSecret();
    writePrivateFile(this.#file, JSON.stringify({ port: this.#access.port, secret }));
    return (this.#secret = secret);
  }

  /** Listens on the port of the last server that had a window, for as long as this process runs. */
  listen(): void {
    const former =
      fs.existsSync(this.#file) && Former.safeParse(parseJson(fs.readFileSync(this.#file, 'utf8'))).data;
    if (!former) return;
    const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
    http
      .createServer((_, response) =>
        response
          .writeHead(410, { 'content-type': 'text/plain', 'cache-control': 'no-store' })
          .end('The server has restarted. Run "rethread ui" for a new link. Your tabs are kept.\n'),
      )
      .on('upgrade', (request, wire: Duplex, head) => {
        wire.on('error', () => wire.destroy());
        if (!acceptsFrom(originOf(former.port), request)) return void wire.destroy();
        setTimeout(() => wire.destroy(), EXCHANGE_MS);
        sockets.handleUpgrade(request, wire, head, (socket) => {
          socket.on('error', () => socket.terminate());
          this.#exchange(socket, former.secret).catch(() => socket.close(REFUSED));
        });
      })
      // Another program has the port. Its windows then need a new link.
      .on('error', () => undefined)
      .listen(former.port, '127.0.0.1');
  }

  async #exchange(socket: WebSocket, secret: string): Promise<void> {
    const receive = async () => parseJson(String((await once(socket, 'message'))[0]));
    const { challenge } = Challenge.parse(await receive());
    socket.send(JSON.stringify({ answer: createHmac('sha256', secret).update(challenge).digest('base64') }));
    const { secret: shown, cwd, place } = Request.parse(await receive());
    if (keyOf(shown) !== keyOf(secret)) return socket.close(REFUSED);
    socket.send(JSON.stringify({ link: this.#access.link({ cwd, env: process.env, place }) }));
  }
}
