// The window's side of getting back in after a restart. `server/rejoin.ts` explains the exchange.
import { type JsonObject, object, parseJson, string } from '../../../core/base/json.ts';
import { type RejoinRequest, SOCKET_PATH } from '../../client/protocol.ts';
import { fromBase64 } from '../components/base64.ts';
import { openViews } from '../components/open-views.ts';
import { showHistory } from '../history/history-dialog.tsx';
import { viewSession } from '../history/session-view.tsx';
import { api } from '../server/connection.ts';
import { longDrafts } from './offline-drafts.ts';
import { currentPlace } from './place.ts';

const RETRY_MS = 1000;

async function isProof(answer: unknown, challenge: string, secret: string): Promise<boolean> {
  const encoder = new TextEncoder();
  const algorithm = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', encoder.encode(secret), algorithm, false, ['verify']);
  return crypto.subtle.verify('HMAC', key, fromBase64(String(answer)), encoder.encode(challenge));
}

/** A link to the new server, if that is what listens on this page's port. Anything else is told nothing. */
async function askForLink(secret: string, cwd: string): Promise<string | undefined> {
  const challenge = crypto.randomUUID();
  // Firefox waits up to a minute before it tries an address that has failed, so each try has its own path.
  const socket = new WebSocket(`ws://${location.host}${SOCKET_PATH}/${challenge}`);
  const closed = new Promise<JsonObject>((resolve) => socket.addEventListener('close', () => resolve({})));
  const reply = () =>
    Promise.race([
      closed,
      new Promise<JsonObject>((resolve) =>
        socket.addEventListener('message', ({ data }) => resolve(object(parseJson(data))), { once: true }),
      ),
    ]);
  socket.addEventListener('open', () => socket.send(JSON.stringify({ challenge })));
  try {
    if (!(await isProof((await reply()).answer, challenge, secret))) return undefined;
    const place = { ...currentPlace(), ...openViews, drafts: Object.fromEntries(longDrafts) };
    socket.send(JSON.stringify({ secret, cwd, place } satisfies RejoinRequest));
    return string((await reply()).link);
  } finally {
    socket.close();
  }
}

/** Once the server has gone, waits for the next one and moves there. An editor does that for the page it frames. */
export async function followRestart(cwd: string): Promise<void> {
  if (parent !== window) return;
  // In memory only: a program that takes this port later could read web storage with a page of its own.
  const secret = await api.call('server.rejoinSecret');
  async function retry(): Promise<void> {
    // What has been typed into a form would be lost.
    const isFilling = document.querySelector('.dialog form') !== null;
    const link = isFilling ? undefined : await askForLink(secret, cwd).catch(() => undefined);
    if (link) location.replace(link);
    else setTimeout(() => void retry(), RETRY_MS);
  }
  void api.closed.then(retry);
}

export function reopenDialogs({ history, session }: JsonObject = {}): void {
  if (history) void showHistory(string(object(history).query), { isHere: object(history).isHere === true });
  if (typeof session === 'string') viewSession(session);
}
