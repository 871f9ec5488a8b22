// A draft that is typed while the server is down waits in a cookie: web storage belongs to one port, and the next
// server has another. Every port of this host can read a cookie, so it is encrypted with a key that the server keeps.
import { object } from '../../../core/base/json.ts';
import { fromBase64, toBase64 } from '../components/base64.ts';
import { api } from '../server/connection.ts';

const PREFIX = 'rethread-draft-';
/** Browsers drop a cookie of more than 4,096 bytes. */
const LONGEST_VALUE = 3900;
const KEPT_SECONDS = 7 * 24 * 60 * 60;
const IV_BYTES = 12;

let key: CryptoKey;

/** By tab: those that no cookie can hold. They last only while this window stays open. */
export const longDrafts = new Map<string, string>();

function setCookie(id: string, value: string): void {
  document.cookie = `${PREFIX}${id}=${value}; Path=/; SameSite=Strict; Max-Age=${value ? KEPT_SECONDS : 0}`;
}

export async function keepOffline(id: string, text: string): Promise<void> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const encrypted = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, new TextEncoder().encode(text));
  if ((IV_BYTES + encrypted.byteLength) * (4 / 3) > LONGEST_VALUE) {
    longDrafts.set(id, text);
    throw new Error(
      'This draft is too long to keep while the server is down. Copy it before you leave the page.',
    );
  }
  longDrafts.delete(id);
  setCookie(id, toBase64(new Uint8Array([...iv, ...new Uint8Array(encrypted)])));
}

/** Undefined for the cookie of another user or home folder, which has another key. */
async function decrypt(value: string): Promise<string | undefined> {
  try {
    const bytes = fromBase64(value);
    const iv = bytes.subarray(0, IV_BYTES);
    return new TextDecoder().decode(
      await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key, bytes.subarray(IV_BYTES)),
    );
  } catch {
    return undefined;
  }
}

/** Fetches the key, and gives the server the drafts that have waited for it. Call it before anything can be typed. */
export async function recoverOfflineDrafts(carried: unknown): Promise<void> {
  const raw = fromBase64(await api.call('tab.draftKey'));
  key = await crypto.subtle.importKey('raw', raw, 'AES-GCM', false, ['encrypt', 'decrypt']);
  for (const [, id = '', value = ''] of document.cookie.matchAll(
    new RegExp(`${PREFIX}([\\w-]+)=([^;]+)`, 'g'),
  )) {
    const text = await decrypt(value);
    if (text === undefined) continue;
    await api.call('tab.recoverDraft', { id, text });
    setCookie(id, '');
  }
  for (const [id, text] of Object.entries(object(carried)))
    await api.call('tab.recoverDraft', { id, text: String(text) });
}
