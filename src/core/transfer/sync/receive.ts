// Fetches packs, and grows the mirrors of other devices' originals from them.
import fs from 'node:fs';
import { findFormat } from '../../agents/agents.ts';
import { bufferBytes, type Bytes, fileBytes } from '../../base/bytes.ts';
import { RethreadError } from '../../base/errors.ts';
import { createPrivateFile } from '../../base/private-files.ts';
import { lackOfRoom } from '../../ingest/keeping.ts';
import type { Storage } from '../../ingest/storage.ts';
import { STATE_KEY } from '../../ingest/stores.ts';
import type { KeptRecord } from '../../library/library.ts';
import { CONDITION, type Pack, type PlacedPiece } from '../../library/sync/packs.ts';
import type { Stream, StreamDescription } from '../../library/sync/streams.ts';
import { inOrder } from './in-order.ts';
import { BadObject, type SyncStore, validated } from './store.ts';

const FETCH_AT_ONCE = 8;
/** A pack takes several times its size while it is decrypted. */
const BYTES_AT_ONCE = 8 * 1024 * 1024;
/** Each is an open file while it is flushed. */
const FLUSHED_AT_ONCE = 100;

type Described = Stream & { readonly description: StreamDescription };

/** The streams that this device is to mirror and has not all of, newest first. */
export const awaitedStreams = (storage: Storage): Described[] =>
  storage.library.sync.streams
    .behind()
    .filter((stream): stream is Described => stream.description !== null)
    .filter(({ description }) => findFormat(description) && !storage.isExcluded(description.workplace?.cwd))
    .sort((a, b) => b.description.activeAt - a.description.activeAt);

/** The packs that take a stream on from `held`, as far as they go without a gap. Sound ones are preferred. */
function routeOf(pieces: readonly PlacedPiece[], held: number): string[] {
  const route: string[] = [];
  let [at, next] = [held, 0];
  for (let open: PlacedPiece[] = []; ;) {
    while (next < pieces.length && pieces[next]!.start <= at) open.push(pieces[next++]!);
    open = open.filter(({ end }) => end > at).sort((a, b) => a.condition - b.condition || b.end - a.end);
    if (!open[0]) return route;
    route.push(open[0].pack);
    at = open[0].end;
  }
}

/** Every pack of the routes once, each after those that any route has before it, and otherwise in the routes' order. */
function fetchOrder(routes: readonly (readonly string[])[]): string[] {
  const earlier = new Map<string, string[]>();
  for (const route of routes)
    for (const [at, pack] of route.entries()) {
      if (!earlier.has(pack)) earlier.set(pack, []);
      if (at > 0) earlier.get(pack)!.push(route[at - 1]!);
    }
  const [order, entered] = [new Set<string>(), new Set<string>()];
  const stack = routes.flat().reverse();
  for (let pack; (pack = stack.at(-1));) {
    if (entered.has(pack)) order.add(stack.pop()!);
    else {
      entered.add(pack);
      for (const before of earlier.get(pack)!) if (!entered.has(before)) stack.push(before);
    }
  }
  return [...order];
}

/** The first `held` bytes of a file, then `more`. */
function grown(file: string, held: number, more: Buffer): Bytes {
  const before = held > 0 ? fileBytes(file, held) : bufferBytes(Buffer.alloc(0));
  const read = (start: number, end: number) =>
    start >= held
      ? more.subarray(start - held, end - held)
      : Buffer.concat([before.read(start, end), more.subarray(0, Math.max(0, end - held))]);
  return { size: held + more.length, read, close: () => before.close() };
}

export interface ReceiveProgress {
  readonly doneBytes: number;
  readonly totalBytes: number;
}

export class Receiver {
  /** By key, or by the name of a stream whose content was refused. */
  readonly bad = new Map<string, BadObject>();
  /** The names of the mirrors that have grown. */
  readonly grown = new Set<string>();
  readonly #storage: Storage;
  readonly #store: SyncStore;

  constructor(storage: Storage, store: SyncStore) {
    this.#storage = storage;
    this.#store = store;
  }

  /** Goes round again after a bad pack, since another may have the same bytes. */
  async receive(onPack: (progress: ReceiveProgress) => Promise<void>): Promise<void> {
    const { packs } = this.#storage.library.sync;
    for (let isWorthAnother = true; isWorthAnother;) {
      const streams = new Map(
        awaitedStreams(this.#storage)
          .filter(({ name }) => !this.bad.has(name))
          .map((one) => [one.id, one]),
      );
      const routes = [...streams.values()].map(({ id, held }) =>
        routeOf(
          packs.piecesOf(id).filter(({ pack }) => !this.bad.has(pack)),
          held,
        ),
      );
      const texts = packs.withUnreadTexts().flatMap(({ key }) => (this.bad.has(key) ? [] : [[key]]));
      const wanted = fetchOrder([...routes.slice(0, 1), ...texts, ...routes.slice(1)]).flatMap(
        (key) => packs.get(key) ?? [],
      );
      const sizeOf = ({ pieces }: Pack) => pieces.reduce((sum, [, start, end]) => sum + end - start, 0);
      const progress = { doneBytes: 0, totalBytes: wanted.reduce((sum, pack) => sum + sizeOf(pack), 0) };
      const width = Math.min(
        FETCH_AT_ONCE,
        Math.max(2, Math.floor((BYTES_AT_ONCE * wanted.length) / (progress.totalBytes + 1))),
      );
      const badBefore = this.bad.size;
      isWorthAnother = false;
      const fetch = async (pack: Pack) => ({
        pack,
        plain: await this.#unlessBad(() => this.#store.getPack(pack)),
      });
      for await (const { pack, plain } of inOrder(wanted, width, fetch)) {
        if (plain && (await this.#unpack(pack, plain, streams))) isWorthAnother = true;
        if (!plain) this.#giveUpTexts(pack.key);
        progress.doneBytes += sizeOf(pack);
        await onPack(progress);
      }
      isWorthAnother ||= this.bad.size > badBefore;
    }
  }

  /** Without those that went when the store was emptied, which nobody expects to find. */
  get faults(): BadObject[] {
    const { packs } = this.#storage.library.sync;
    const isNeeded = ({ key }: BadObject) => {
      const pack = packs.get(key);
      if (!pack) return true;
      if (packs.conditionOf(key) === CONDITION.lost) return false;
      return (
        pack.pieces.some(([id, , end]) => (this.#storage.library.sync.streams.get(id)?.held ?? 0) < end) ||
        packs.conditionOf(key) === CONDITION.sound
      );
    };
    return [...this.bad.values()].filter(isNeeded);
  }

  /** Once they have been asked for again, a pack that will not turn up is not fetched at every sync for its titles and notes. */
  #giveUpTexts(key: string): void {
    const { packs } = this.#storage.library.sync;
    const condition = packs.conditionOf(key);
    if (
      condition === CONDITION.lost ||
      (condition === CONDITION.doubted && this.bad.get(key)?.fault === 'damaged')
    )
      packs.markRead(key);
  }

  async #unlessBad<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof BadObject)) throw error;
      this.bad.set(error.key, error);
      return undefined;
    }
  }

  /** True if a mirror grew. */
  async #unpack(pack: Pack, plain: Buffer, awaited: ReadonlyMap<string, Described>): Promise<boolean> {
    const { library, index, locks } = this.#storage;
    const pause = lackOfRoom(library.folder, plain.length);
    if (pause) throw new RethreadError('unavailable', pause);
    return locks.both(async () => {
      const records = new Map<string, KeptRecord>();
      let offset = 0;
      for (const [id, start, end] of pack.pieces) {
        const bytes = plain.subarray(offset, (offset += end - start));
        const stream = awaited.get(id);
        const record = stream && (await this.#append(stream, start, bytes, records.get(stream.name)));
        if (record) records.set(record.name, record);
      }
      // The index is told first: what the library has not recorded is fetched again, but nothing else would have it read again.
      index.db.write(() => {
        for (const name of records.keys()) {
          const row = index.sources.named(name);
          if (row) index.sources.invalidate(row.id);
          this.grown.add(name);
        }
        if (records.size > 0) index.setMeta(STATE_KEY, 'reading');
      });
      const all = [...records.values()];
      for (let at = 0; at < all.length; at += FLUSHED_AT_ONCE)
        await library.recordKept(all.slice(at, at + FLUSHED_AT_ONCE));
      if (pack.hasTexts) await this.#takeTexts(pack.key, plain.subarray(offset));
      return records.size > 0;
    });
  }

  async #takeTexts(key: string, packed: Buffer): Promise<void> {
    const { library } = this.#storage;
    const events = await this.#unlessBad(() => validated(key, ({ parseTexts }) => parseTexts(packed)));
    if (!events) return;
    library.write(() => {
      library.journal.merge(events);
      library.sync.noteEvents(events, key);
      library.sync.packs.markRead(key);
    });
  }

  /** Undefined if the piece adds nothing at the mirror's end. */
  async #append(
    { name, description }: Described,
    start: number,
    piece: Buffer,
    unrecorded?: KeptRecord,
  ): Promise<KeptRecord | undefined> {
    const { library } = this.#storage;
    const { agent } = description;
    const file = library.originalsFile({ agent, name });
    const recorded = (unrecorded ?? library.kept(name))?.size ?? 0;
    const record = (size: number) => ({ agent, name, stamp: '', sideStamp: '', size });
    // Someone has removed or shortened the file.
    if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) < recorded) {
      library.forgetKept(name);
      return undefined;
    }
    if (start > recorded || start + piece.length <= recorded || this.bad.has(name)) return undefined;
    const more = piece.subarray(recorded - start);
    const whole = grown(file, recorded, more);
    const isValid = await this.#unlessBad(() =>
      validated(name, ({ checkMirror }) => (checkMirror(whole, recorded, description), true)),
    ).finally(() => whole.close());
    if (!isValid) return undefined;
    createPrivateFile(file);
    // Not appended, because a crash or a restored database leaves the file longer than its record, with these same bytes.
    const fd = fs.openSync(file, 'r+');
    try {
      for (let at = 0; at < more.length;) at += fs.writeSync(fd, more, at, more.length - at, recorded + at);
    } finally {
      fs.closeSync(fd);
    }
    return record(recorded + more.length);
  }
}
