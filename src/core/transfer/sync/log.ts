import type { JournalEvent } from '../../library/journal.ts';
// Reading and writing batches. The ledger learns only from batches, this device's own too, so a sync can stop anywhere.
import type { Library } from '../../library/library.ts';
import type { Series } from '../../library/sync/ledger.ts';
import { type Batch, batchKey, holdsText, type News, randomName, SYNC_VERSION } from './format.ts';
import { inOrder } from './in-order.ts';
import { BadObject, missing, type SyncStore } from './store.ts';

const READ_AT_ONCE = 8;

/** What is wrong with a series, if anything. */
export interface Finding {
  readonly series: string;
  /** The next batch, which cannot be used. */
  readonly bad?: { readonly number: number; readonly object: BadObject };
  /** Batches that were read from it before are gone: `some` of them, or `all`. */
  readonly gone?: 'some' | 'all';
}

function takeIn(library: Library, series: string, number: number, batch: Batch, mac: string): void {
  const { sync, journal } = library;
  library.write(() => {
    for (const stream of batch.streams ?? []) sync.streams.describe(stream);
    sync.packs.learn(batch.packs ?? [], batch.conditions ?? {});
    journal.merge(batch.events ?? []);
    sync.noteEvents(batch.events ?? []);
    for (const [id, doubted] of batch.doubts ?? [])
      sync.updateSeries(id, { doubted: Math.max(doubted, sync.series(id).doubted) });
    for (const head of batch.restates ?? []) {
      const known = sync.series(head.id);
      sync.updateSeries(head.id, {
        ...(head.number > known.number && { ...head, running: [] }),
        restated: Math.max(known.restated, head.number),
        isClosed: known.isClosed || head.isClosed,
      });
    }
    const { device, time, running } = batch;
    // Meanwhile a checkpoint in another series may have taken this one further.
    if (number > sync.series(series).number)
      sync.updateSeries(series, { device, number, mac, time, running });
  });
}

async function follow(library: Library, store: SyncStore, id: string, isListed: boolean): Promise<Finding> {
  const start = library.sync.series(id);
  const numbers = isListed ? await store.batchNumbers(id, start.number) : [];
  const later = numbers.filter((number) => number > start.number);
  let { number, mac } = start;
  try {
    const read = async (next: number) => ({ next, ...(await store.getBatch(id, next)) });
    const consecutive = later.filter((next, at) => next === start.number + 1 + at);
    for await (const got of inOrder(consecutive, READ_AT_ONCE, read)) {
      if (got.batch.previous !== mac)
        throw new BadObject(
          batchKey(id, got.next),
          'damaged',
          'was replayed: it does not follow the one before it',
        );
      takeIn(library, id, got.next, got.batch, got.mac);
      [number, mac] = [got.next, got.mac];
    }
    if (consecutive.length < later.length) throw missing(batchKey(id, number + 1));
  } catch (error) {
    if (!(error instanceof BadObject)) throw error;
    return { series: id, bad: { number: number + 1, object: error } };
  }
  const isHeadGone = number > 0 && !numbers.includes(number);
  if (!isHeadGone) return { series: id };
  return { series: id, gone: isListed && (await store.batchNumbers(id, 0)).length > 0 ? 'some' : 'all' };
}

/** Takes in every new batch of the `listed` series, and says what is wrong with any series. */
export async function readLog(
  library: Library,
  store: SyncStore,
  listed: readonly string[],
): Promise<Finding[]> {
  const { sync } = library;
  let findings: Finding[] = [];
  let waiting = [...new Set([...listed, ...sync.allSeries().map(({ id }) => id)])];
  while (waiting.length > 0) {
    const open = waiting.filter((id) => !sync.series(id).isClosed);
    for await (const finding of inOrder(open, READ_AT_ONCE * 2, (id) =>
      follow(library, store, id, listed.includes(id)),
    ))
      findings.push(finding);
    // A checkpoint that came in later may lead past a batch that could not be read.
    const isPassed = ({ series, bad }: Finding) =>
      bad !== undefined && sync.series(series).number >= bad.number;
    waiting = findings.filter(isPassed).map(({ series }) => series);
    findings = findings.filter((finding) => !isPassed(finding));
  }
  return findings.filter(({ series, bad, gone }) => {
    const { isClosed, number, restated } = sync.series(series);
    return !isClosed && (bad ?? (gone && number > restated));
  });
}

/** Appends to this device's series. */
export class LogWriter {
  /** The series that it writes, which may have no batch yet. */
  series: string;
  readonly #library: Library;
  readonly #store: SyncStore;
  readonly #running: readonly string[];

  constructor(library: Library, store: SyncStore, running: readonly string[]) {
    this.#library = library;
    this.#store = store;
    this.#running = running;
    this.series = this.#own().at(-1)?.id ?? randomName();
  }

  #own(): Series[] {
    const { sync, device } = this.#library;
    return sync.allSeries().filter((series) => series.device === device.id && !series.isClosed);
  }

  async write(news: News): Promise<void> {
    const library = this.#library;
    const { number, mac: previous } = library.sync.series(this.series);
    const batch = {
      version: SYNC_VERSION,
      device: library.device.id,
      previous,
      time: Date.now(),
      running: this.#running,
      ...news,
    };
    takeIn(
      library,
      this.series,
      number + 1,
      batch,
      await this.#store.putBatch(this.series, number + 1, batch),
    );
  }

  /** Starts a new series with all that the ledger knows, so that nobody needs the batches read so far. */
  async writeCheckpoint(maySend: (event: JournalEvent) => boolean): Promise<void> {
    const { sync, journal, device } = this.#library;
    const packs = sync.packs.all();
    const present = new Set<string>();
    for (const folder of new Set(packs.map(({ key }) => key.replace(/\/\w+$/, ''))))
      for (const name of await this.#store.transport.list(folder)) present.add(`${folder}/${name}`);
    const lost = packs.map(({ key }) => key).filter((key) => !present.has(key));
    const events = journal.after(0);
    this.series = randomName();
    await this.write({
      streams: sync.streams.descriptions(),
      packs,
      conditions: {
        doubted: sync.packs.keysIn('doubted'),
        lost: [...new Set([...sync.packs.keysIn('lost'), ...lost])],
        dropped: sync.packs.keysIn('dropped'),
      },
      events: events.filter((event) => !holdsText(event) && maySend(event)),
      restates: sync
        .allSeries()
        .filter(({ number }) => number > 0)
        .map(({ id, number, mac, time, isClosed, ...series }) => ({
          id,
          device: series.device,
          number,
          mac,
          time,
          isClosed: isClosed || series.device === device.id,
        })),
    });
  }
}
