// A store's objects, encrypted on the way out and checked on the way in.
import { hash, timingSafeEqual } from 'node:crypto';
import { pack } from '../../base/bytes.ts';
import { RethreadError } from '../../base/errors.ts';
import type { Pack } from '../../library/sync/packs.ts';
import { type Batch, batchKey, isSeriesId, KEYS_FOLDER } from './format.ts';
import type { StoreKey } from './key.ts';
import type { Transport } from './transports/transport.ts';

/** An object that cannot be used. The rest of a sync goes on without it. */
export class BadObject extends Error {
  readonly key: string;
  /** `newer`: there is nothing wrong with it. */
  readonly fault: 'missing' | 'damaged' | 'newer';

  constructor(key: string, fault: BadObject['fault'], why: string) {
    super(`${key} ${why}.`);
    this.key = key;
    this.fault = fault;
  }
}

export const missing = (key: string): BadObject =>
  new BadObject(key, 'missing', 'is missing from the store, or has not arrived yet');

/** Runs a check from validation.ts, which is loaded only once there is something to check. */
export async function validated<T>(
  key: string,
  check: (validation: typeof import('./validation.ts')) => T,
): Promise<T> {
  const validation = await import('./validation.ts');
  try {
    return check(validation);
  } catch (error) {
    if (!(error instanceof RethreadError)) throw error;
    throw new BadObject(key, error.code === 'refused' ? 'newer' : 'damaged', error.message);
  }
}

const MAC_BYTES = 32;
const UNREADABLE = 'was changed or cut short, or was made with another key';

export class SyncStore {
  readonly transport: Transport;
  /** For messages. */
  readonly name: string;
  readonly #key: StoreKey;

  constructor(transport: Transport, key: StoreKey, name: string) {
    this.transport = transport;
    this.#key = key;
    this.name = name;
  }

  get #marker(): string {
    return `${KEYS_FOLDER}/${this.#key.fingerprint}`;
  }

  /** Throws if the store belongs to another key. `hasMarker` is false for one that is new, emptied or still being filled. */
  async open(): Promise<{ series: string[]; hasMarker: boolean; hasOtherKey: boolean }> {
    const [names, keys] = await Promise.all([this.transport.list(''), this.transport.list(KEYS_FOLDER)]);
    const series = names.filter(isSeriesId);
    const hasMarker = keys.includes(this.#key.fingerprint);
    if (!hasMarker && (keys.length > 0 || (await this.#isAllUnreadable(series))))
      throw new RethreadError(
        'refused',
        `Wrong key: ${this.name} was set up with another one. Nothing was changed.`,
      );
    return { series, hasMarker, hasOtherKey: keys.length > 1 };
  }

  async #isAllUnreadable(series: readonly string[]): Promise<boolean> {
    const firsts = await Promise.all(series.map((id) => this.transport.get(batchKey(id, 1))));
    const opened = await Promise.all(firsts.flatMap((object) => (object ? this.#key.decrypt(object) : [])));
    return opened.length > 0 && !opened.some(Boolean);
  }

  async putMarker(): Promise<void> {
    await this.transport.put(this.#marker, await this.#key.encrypt(new Uint8Array()));
  }

  async checkMarker(): Promise<void> {
    if (!(await this.#key.decrypt(await this.#get(this.#marker))))
      throw new RethreadError(
        'damaged',
        `${this.#marker} in ${this.name} was changed or cut short. Remove it, and try again.`,
      );
  }

  async #get(key: string): Promise<Uint8Array> {
    const object = await this.transport.get(key);
    if (!object) throw missing(key);
    return object;
  }

  /** The numbers that a series has, from `first` on. It takes two requests, and one more for each hundred. */
  async batchNumbers(series: string, first: number): Promise<number[]> {
    const folder = Math.floor(first / 100);
    const before = folder > 0 ? String(folder - 1).padStart(8, '0') : undefined;
    const folders = (await this.transport.list(`${series}/log`, before)).filter((name) =>
      /^\d{8}$/.test(name),
    );
    const names = await Promise.all(folders.map((name) => this.transport.list(`${series}/log/${name}`)));
    return names
      .flat()
      .flatMap((name) => (/^\d{10}$/.test(name) && Number(name) >= first ? Number(name) : []));
  }

  async getBatch(series: string, number: number): Promise<{ batch: Batch; mac: string }> {
    const key = batchKey(series, number);
    const plain = await this.#key.decrypt(await this.#get(key));
    if (!plain || plain.length < MAC_BYTES) throw new BadObject(key, 'damaged', UNREADABLE);
    const [mac, body] = [plain.subarray(0, MAC_BYTES), plain.subarray(MAC_BYTES)];
    if (!timingSafeEqual(mac, this.#key.sign(key, body)))
      throw new BadObject(key, 'damaged', 'was replayed: no device wrote it under this name');
    return { batch: await validated(key, ({ parseBatch }) => parseBatch(body)), mac: mac.toString('hex') };
  }

  /** Returns its MAC. */
  async putBatch(series: string, number: number, batch: Batch): Promise<string> {
    const [key, body] = [batchKey(series, number), pack(batch)];
    const mac = this.#key.sign(key, body);
    await this.transport.put(key, await this.#key.encrypt(Buffer.concat([mac, body])));
    return mac.toString('hex');
  }

  async getPack({ key, hash: expected, pieces }: Pack): Promise<Buffer> {
    const object = await this.#get(key);
    const plain = hash('sha256', object) === expected && (await this.#key.decrypt(object));
    if (!plain || plain.length < pieces.reduce((sum, [, start, end]) => sum + end - start, 0))
      throw new BadObject(key, 'damaged', 'was changed, cut short or replaced');
    return plain;
  }

  /** Returns its hash. */
  async putPack(key: string, plain: Buffer): Promise<string> {
    const object = await this.#key.encrypt(plain);
    await this.transport.put(key, object);
    return hash('sha256', object);
  }
}
