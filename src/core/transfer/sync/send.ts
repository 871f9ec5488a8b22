// Packs what the store lacks, and announces it.
import { findFormat } from '../../agents/agents.ts';
import { type Bytes, pack } from '../../base/bytes.ts';
import { sha256 } from '../../base/sha256.ts';
import { indexedContentHash } from '../../ingest/content-hash.ts';
import type { Storage } from '../../ingest/storage.ts';
import type { JournalEvent } from '../../library/journal.ts';
import { deviceOfMirror } from '../../library/mirrors.ts';
import { CONDITION, type Pack, type Piece } from '../../library/sync/packs.ts';
import type { Stream, StreamDescription } from '../../library/sync/streams.ts';
import { holdsText, type News, packKey } from './format.ts';
import { inOrder } from './in-order.ts';
import type { LogWriter } from './log.ts';
import { openOutgoing, type Outgoing, streamOf, tailOf } from './outgoing.ts';
import type { Workplaces } from './projects.ts';
import type { SyncStore } from './store.ts';

/** Small enough that deleting one session sends little else again. */
const PACK_BYTES = 4 * 1024 * 1024;
const PUT_AT_ONCE = 4;
/** An interruption costs at most this many. */
const PACKS_IN_BATCH = 8;

class Draft {
  readonly pieces: Piece[] = [];
  readonly parts: Buffer[] = [];
  readonly streams: StreamDescription[] = [];
  readonly texts: readonly JournalEvent[];
  size = 0;

  constructor(texts: readonly JournalEvent[] = []) {
    this.texts = texts;
  }
}

/** The packs that hold something deleted, and whose other pieces this device can send again or do without. */
export function packsToDrop({ library }: Storage): string[] {
  const { packs, streams } = library.sync;
  const isSpare = (key: string, [id, , end]: Piece) => {
    const stream = streams.get(id);
    if (!stream?.description || stream.held >= end || streams.isDeleted(stream.description.contentHash))
      return true;
    // This device's own, which retention has dropped.
    if (!deviceOfMirror(stream.name)) return true;
    return packs.conditionOf(key) !== CONDITION.sound;
  };
  const unread = new Set(packs.withUnreadTexts().map(({ key }) => key));
  return packs
    .withDeleted()
    .filter(
      ({ key, pieces }) =>
        (!unread.has(key) || packs.conditionOf(key) !== CONDITION.sound) &&
        pieces.every((piece) => isSpare(key, piece)),
    )
    .map(({ key }) => key);
}

export class Sender {
  /** The names of the originals of which something was sent. */
  readonly sent = new Set<string>();
  readonly #storage: Storage;
  readonly #store: SyncStore;
  readonly #log: LogWriter;
  readonly #workplaces: Workplaces;

  constructor(storage: Storage, store: SyncStore, log: LogWriter, workplaces: Workplaces) {
    this.#storage = storage;
    this.#store = store;
    this.#log = log;
    this.#workplaces = workplaces;
  }

  /** Of a stream's first `size` bytes. */
  #describe(
    { id, device, description }: Stream,
    source: Outgoing,
    file: Bytes,
    size: number,
  ): StreamDescription | undefined {
    if (description && description.size >= size) return description;
    const { library, index } = this.#storage;
    const { row, agent, name, activeAt } = source;
    const store = row && index.sources.origin(row.id)?.store;
    if (!row || !store || !findFormat(store)) return undefined;
    // An agent at work can be ahead of the index, and then the content of these bytes is not known.
    const isAsIndexed = size === source.size && (row.gone === 1 || library.kept(name)?.stamp === row.stamp);
    const contentHash = isAsIndexed
      ? indexedContentHash(this.#storage, row)
      : sha256(`${id} ${size}`).slice(0, 24);
    const workplace = this.#workplaces.of(row);
    return {
      id,
      device,
      agent,
      format: store.format,
      size,
      tail: tailOf(file, size),
      contentHash,
      activeAt,
      workplace,
    };
  }

  *#drafts(outgoing: readonly Outgoing[], texts: readonly JournalEvent[]): Iterable<Draft> {
    let draft = new Draft(texts);
    for (const source of outgoing) {
      const file = openOutgoing(this.#storage, source);
      try {
        const stream = file && file.size >= source.size && streamOf(this.#storage, source, file);
        if (!file || !stream) continue;
        for (const [first, last] of this.#storage.library.sync.packs.gapsOf(stream.id, source.size)) {
          for (let start = first, end; start < last; start = end) {
            end = Math.min(last, start + PACK_BYTES);
            const description = this.#describe(stream, source, file, end);
            if (!description) break;
            if (draft.size > 0 && draft.size + end - start > PACK_BYTES) {
              yield draft;
              draft = new Draft();
            }
            draft.streams.push(description);
            draft.pieces.push([stream.id, start, end]);
            draft.parts.push(file.read(start, end));
            draft.size += end - start;
            this.sent.add(source.name);
          }
        }
      } finally {
        file?.close();
      }
    }
    if (draft.size > 0 || draft.texts.length > 0) yield draft;
  }

  #litter(keys: readonly string[]): void {
    const { sync } = this.#storage.library;
    sync.setValue('litter', [...(sync.value('litter') ?? []), ...keys]);
  }

  /** Deletes the packs that were dropped, and those that an interrupted sync uploaded but never announced. */
  async sweep(): Promise<void> {
    const { sync } = this.#storage.library;
    const litter = sync.value('litter') ?? [];
    if (litter.length === 0) return;
    const unannounced = litter.filter((key) => !sync.packs.get(key));
    for await (const _ of inOrder(unannounced, PUT_AT_ONCE * 2, (key) => this.#store.transport.delete(key)));
    sync.setValue('litter', []);
  }

  /** `last` goes in the last batch, once all else is safe in the store. With `mustWrite` there is one even if it says nothing. */
  async send(
    outgoing: readonly Outgoing[],
    events: readonly JournalEvent[],
    { last, mustWrite }: { last: News; mustWrite: boolean },
    onBytes: (bytes: number) => void,
  ): Promise<void> {
    const { library } = this.#storage;
    const upload = async (draft: Draft) => {
      const key = packKey(this.#log.series);
      const hasTexts = draft.texts.length > 0;
      this.#litter([key]);
      const plain = Buffer.concat([...draft.parts.splice(0), ...(hasTexts ? [pack(draft.texts)] : [])]);
      const uploaded: Pack = {
        key,
        hash: await this.#store.putPack(key, plain),
        pieces: draft.pieces,
        hasTexts,
      };
      return { draft, uploaded };
    };
    let plainEvents = events.filter((event) => !holdsText(event));
    const done: Awaited<ReturnType<typeof upload>>[] = [];
    const announce = async (more?: News) => {
      const packs = done.map(({ uploaded }) => uploaded);
      await this.#log.write({
        streams: done.flatMap(({ draft }) => draft.streams),
        packs,
        events: plainEvents,
        ...more,
      });
      library.write(() => {
        for (const { draft, uploaded } of done.splice(0)) {
          library.sync.noteEvents(draft.texts, uploaded.key);
          library.sync.packs.markRead(uploaded.key);
        }
      });
      plainEvents = [];
    };
    for await (const one of inOrder(this.#drafts(outgoing, events.filter(holdsText)), PUT_AT_ONCE, upload)) {
      if (done.length === PACKS_IN_BATCH) await announce();
      done.push(one);
      onBytes(one.draft.size);
    }
    if (!mustWrite && done.length + plainEvents.length === 0) return;
    this.#litter(last.conditions?.dropped ?? []);
    await announce(last);
  }
}
