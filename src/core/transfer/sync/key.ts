// The one secret of a store. Objects are encrypted to it with age, and batches are signed with a key derived from it.
import { createHmac, hkdfSync } from 'node:crypto';
import { RethreadError } from '../../base/errors.ts';

/** It takes longer to load than a sync with nothing new takes to run. */
const loadAge = () => import('age-encryption');

export const newKey = async (): Promise<string> => (await loadAge()).generateX25519Identity();

export const holdsKey = (text = ''): boolean => /AGE-SECRET-KEY/i.test(text);

/** From a file or a paste, which may have comments, line breaks or lower case. The key's checksum catches a typing mistake. */
export async function parseKey(text: string): Promise<string> {
  const bare = text.replace(/^\s*#.*$/gm, '').replace(/[\s\0]/g, '');
  const key = /AGE-SECRET-KEY-1[A-Z\d]{58}/.exec(bare.toUpperCase())?.[0];
  if (!key)
    throw new RethreadError(
      'usage',
      'That is not a whole sync key. "rethread sync key" on the first machine prints it: 74 characters, from AGE-SECRET-KEY-1.',
    );
  try {
    await (await loadAge()).identityToRecipient(key);
    return key;
  } catch {
    // The library's own message quotes the key.
    throw new RethreadError('usage', 'The sync key has a wrong character. Check it, and try again.');
  }
}

export class StoreKey {
  readonly #identity: string;
  readonly #signingKey: Buffer;
  #recipient?: Promise<string>;

  constructor(identity: string) {
    this.#identity = identity;
    this.#signingKey = Buffer.from(hkdfSync('sha256', identity, '', 'rethread sync 1 mac', 32));
  }

  /** age shows that an object is whole, but not who wrote it or under which name. */
  sign(name: string, bytes: Uint8Array): Buffer {
    return createHmac('sha256', this.#signingKey).update(`${name}\n`).update(bytes).digest();
  }

  /** Tells keys apart, and says nothing else of this one. */
  get fingerprint(): string {
    return this.sign('fingerprint', new Uint8Array()).toString('hex', 0, 8);
  }

  async encrypt(bytes: Uint8Array): Promise<Uint8Array> {
    const age = await loadAge();
    const encrypter = new age.Encrypter();
    encrypter.addRecipient(await (this.#recipient ??= age.identityToRecipient(this.#identity)));
    return encrypter.encrypt(bytes);
  }

  /** Undefined if the object was changed or cut, or is for another key. */
  async decrypt(object: Uint8Array): Promise<Buffer | undefined> {
    const decrypter = new (await loadAge()).Decrypter();
    decrypter.addIdentity(this.#identity);
    const bytes = await decrypter.decrypt(object).catch(() => undefined);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}
