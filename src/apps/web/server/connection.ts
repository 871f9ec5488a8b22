import { object, parseJson, string } from '../../../core/base/json.ts';
import { Client } from '../../client/client.ts';
import { type Credentials, type Hello, SOCKET_PATH } from '../../client/protocol.ts';
import { Store } from '../components/store.ts';

const STORAGE_KEY = 'rethread';

/** The page's one connection. Nothing is rendered before it is made. */
export let api: Client;

export const isOffline = new Store(false);

/** Unlike cookies, web storage is closed to other ports. A framed page may be denied it. */
export function withStorage<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const withStorages = <T>(work: (storage: Storage) => T): T[] =>
  withStorage(() => [work(sessionStorage), work(localStorage)]) ?? [];

/** This browser tab's own first, since they carry the folder that it was opened from. */
const storedCredentials = (): Credentials[] =>
  withStorages((storage) => object(parseJson(storage.getItem(STORAGE_KEY)))).flatMap((stored) => {
    const [secret, proof] = [string(stored.secret), string(stored.proof)];
    return secret && proof ? [{ secret, proof }] : [];
  });

/** Trades the ticket in the address for credentials, or uses those of an earlier visit. */
export async function connect(): Promise<void> {
  const ticket = location.hash.slice(1);
  history.replaceState(null, '', location.pathname + location.search);
  const hellos: Hello[] = [...(ticket ? [{ ticket }] : []), ...storedCredentials()];
  let failure: unknown = new Error('This page needs a link of its own.');
  for (const hello of hellos) {
    try {
      api = await Client.connect(new WebSocket(`ws://${location.host}${SOCKET_PATH}`), hello);
      withStorages((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(api.credentials)));
      void api.closed.then(() => (isOffline.value = true));
      return;
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
