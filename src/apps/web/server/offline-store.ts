// What a window keeps while the server is down waits in cookies: web storage belongs to one port, and the next
// server has another. Every port of this host can read a cookie, so each is encrypted with a key that the server keeps.
import { fromBase64, toBase64 } from '../components/base64.ts';
import { api } from './connection.ts';

const PREFIX = 'rethread-';
/** Browsers drop a cookie of more than 4,096 bytes. */
const LONGEST_VALUE = 3900;
const KEPT_SECONDS = 7 * 24 * 60 * 60;
const IV_BYTES = 12;

let key: CryptoKey;

/** Fetches the key. Call it first. */
export async function openOfflineStore(): Promise<void> {
  const raw = fromBase64(await api.call('tab.draftKey'));
  key = await crypto.subtle.importKey('raw', raw, 'AES-GCM', false, ['encrypt', 'decrypt']);
}

function setCookie(name: string, value: string): void {
  document.cookie = `${PREFIX}${name}=${value}; Path=/; SameSite=Strict; Max-Age=${value ? KEPT_SECONDS : 0}`;
}

/** False if the text is too long to keep. */
export async function keepOffline(name: string, text: string): Promise<boolean> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const encrypted = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, new TextEncoder().encode(text));
  if ((IV_BYTES + encrypted.byteLength) * (4 / 3) > LONGEST_VALUE) return false;
  setCookie(name, toBase64(new Uint8Array([...iv, ...new Uint8Array(encrypted)])));
  return true;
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

/** Hands over each text whose name has this start, with the rest of its name, and then forgets it. */
export async function takeOffline(
  start: string,
  take: (text: string, rest: string) => unknown,
): Promise<void> {
  const cookies = document.cookie.matchAll(new RegExp(`${PREFIX}${start}([\\w-]*)=([^;]+)`, 'g'));
  for (const [, rest = '', value = ''] of cookies) {
    const text = await decrypt(value);
    if (text === undefined) continue;
    await take(text, rest);
    setCookie(start + rest, '');
  }
}
