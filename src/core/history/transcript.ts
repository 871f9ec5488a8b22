import type { Source } from '../agents/agent.ts';
import { RethreadError } from '../base/errors.ts';
import { keepHeapSmall } from '../base/heap.ts';
import { countLeading } from '../base/sorted.ts';
import type { EarlierChunk } from '../index/chunk-table.ts';
import type { Origin, SourceRow } from '../index/source-table.ts';
import { numberedRevisions, revisionNumbered, withRevisions } from '../ingest/revisions.ts';
import { SourceReader } from '../ingest/source-reader.ts';
import type { Storage } from '../ingest/storage.ts';
import { loggedTurns } from '../ingest/unrecorded.ts';
import type { Library } from '../library/library.ts';
import type { Snapshot } from '../library/originals/originals.ts';
import { type Chunk, decodeChunk, firstCheckpoint, type OpenLog, readChunks } from '../reading/chunks.ts';
import { assembleMessage } from '../session/assemble.ts';
import { FIRST_EARLIER_POSITION, FIRST_LOGGED_POSITION } from '../session/earlier.ts';
import type { Entry } from '../session/entries.ts';
import { eachOf } from '../session/message-list.ts';
import type { Message } from '../session/model.ts';
import { foldSkeleton, type Skeleton, type SkeletonMessage } from '../session/skeleton.ts';
import { keyOf } from '../session/stub-fields.ts';
import { encodeStubs } from '../session/stubs.ts';
import { type ToolRun, toolRuns } from '../session/tool-runs.ts';
import { skeletonOf, supplementsOf } from './chat-supplement.ts';

export interface TranscriptOptions {
  /** Also the messages of abandoned branches, inline subagents and earlier revisions, labelled, in recorded order. */
  readonly allBranches?: boolean;
  /** An earlier state of a session that the agent rewrote. */
  readonly revision?: number;
}

export interface Revision {
  readonly revision: number;
  /** ISO 8601. */
  readonly keptAt: string;
}

type Decode = (reader: SourceReader, chunk: Chunk) => readonly Entry[] | undefined;

interface Material {
  /** With ids if they are the index's. */
  readonly chunks: readonly (Chunk & { readonly id?: number })[];
  readonly stubs: readonly Uint8Array[];
  readonly decode: Decode;
}

/** Calls and their results lie close together, so a few decoded chunks serve a page. */
const CACHED_CHUNKS = 8;
/** The skeleton of so many takes tens of megabytes. */
const MANY_CHUNKS = 1000;

/** Reads logs whole, without the index. They must stay as they are. */
function fromLogs(
  reader: SourceReader,
  source: Source,
  logsIn: (opened: SourceReader) => readonly OpenLog[],
  snapshot?: Snapshot,
): Material {
  const [chunks, stubs]: [Chunk[], Uint8Array[]] = [[], []];
  const { reader: fold } = reader.format;
  for (const { chunk, entries } of readChunks(
    fold,
    logsIn(reader),
    firstCheckpoint(fold, source),
    'skeleton',
  )) {
    chunks.push(chunk);
    stubs.push(encodeStubs(entries));
  }
  const decode: Decode = (opened, chunk) => {
    const log = logsIn(opened)[chunk.logIndex];
    const entries =
      log && decodeChunk(fold, chunk, log.info.shape, log.bytes.read(chunk.start, chunk.end)).entries;
    return entries?.map((entry) => opened.withWholeOutput(entry, snapshot));
  };
  return { chunks, stubs, decode };
}

/** An agent at work rewrites rows and documents faster than they are indexed. Such a session is read as it is now. */
function fromLatest(reader: SourceReader, { index }: Storage, row: SourceRow, origin: Origin): Material {
  const chunks = index.chunks.of(row.id);
  const last = chunks.at(-1);
  // Its chunks' positions and states are those of another version of the reader.
  const kept = row.outdated ? reader.lastReadable() : undefined;
  if (kept) return fromLogs(reader, origin.source, (opened) => opened.kept(kept).logs);
  const isIndexed = !last || row.gone || (!row.outdated && reader.willKeepHaving(origin.logs, last));
  const logs = isIndexed ? undefined : reader.liveCopy();
  if (logs) return fromLogs(reader, origin.source, () => logs);
  return {
    chunks,
    stubs: index.chunks.stubs(row.id),
    decode: (opened, chunk) => opened.entries(origin.logs, chunk),
  };
}

function earlierMessages(chunks: readonly EarlierChunk[]): SkeletonMessage[] {
  if (chunks.length === 0) return [];
  const shifted = (position: number) => position + FIRST_EARLIER_POSITION;
  return foldSkeleton(chunks.map(({ stubs }) => stubs)).messages.map((message) => {
    const { id, key, role, time, isPrompt, prompt, isAside, isCompaction } = message;
    const place = {
      position: shifted(message.position),
      rewrites: [],
      results: message.results.map(shifted),
    };
    return { id, key, role, time, isPrompt, prompt, isAside, isCompaction, ...place, branch: 'earlier' };
  });
}

/** Puts each earlier message before the first of the others that is not older. */
function interleaved(
  earlier: readonly SkeletonMessage[],
  others: readonly SkeletonMessage[],
): SkeletonMessage[] {
  const waiting = earlier.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0));
  const all: SkeletonMessage[] = [];
  let next = 0;
  for (const message of others) {
    while (next < waiting.length && (waiting[next]!.time ?? 0) <= (message.time ?? 0))
      all.push(waiting[next++]!);
    all.push(message);
  }
  return all.concat(waiting.slice(next));
}

/** A session's messages, as of when it was opened. Only what is asked for is decoded, and no file stays open. */
export class Transcript {
  /** Of every branch. */
  readonly skeleton: Skeleton;
  /** The messages that this transcript shows, without their content. */
  readonly items: readonly SkeletonMessage[];
  /** How many messages `allBranches` adds. */
  readonly otherBranchCount: number;
  readonly #storage: Storage;
  readonly #row: SourceRow;
  readonly #earlier: readonly EarlierChunk[];
  /** Who wrote the replies before each index, where that is not the session's own agent. */
  readonly #authors: readonly { label: string; end: number }[] = [];
  #reader: SourceReader;
  readonly #material: Material;
  readonly #supplied = new Map<SkeletonMessage, Message>();
  readonly #cache = new Map<Chunk | EarlierChunk, readonly Entry[]>();

  constructor(
    storage: Storage,
    row: SourceRow,
    origin: Origin,
    { allBranches, revision }: TranscriptOptions,
  ) {
    const { library } = storage;
    const kept = revision === undefined ? undefined : revisionNumbered(storage, row, revision);
    this.#storage = storage;
    this.#row = row;
    this.#earlier = kept ? [] : storage.index.chunks.earlier(row.id);
    this.#reader = kept?.reader.reopened() ?? new SourceReader(library, row, origin);
    this.#material = this.#withReader((reader) =>
      kept
        ? fromLogs(reader, kept.snapshot.source, (opened) => opened.kept(kept.snapshot).logs, kept.snapshot)
        : fromLatest(reader, storage, row, origin),
    );
    if (this.#material.chunks.length > MANY_CHUNKS) keepHeapSmall();
    this.skeleton = storage.index.db.decode(() => foldSkeleton(this.#material.stubs));
    const items = allBranches
      ? [...this.skeleton.messages]
      : this.skeleton.messages.filter((message) => !message.branch);
    const earlier = storage.index.db.decode(() => earlierMessages(this.#earlier));
    this.otherBranchCount = this.skeleton.messages.reduce(
      (count, { branch }) => count + (branch ? 1 : 0),
      earlier.length,
    );
    this.items = items;
    if (!kept) this.#supplement(items, library, `${row.agent}:${row.sessionId}`);
    if (allBranches && earlier.length > 0) this.items = interleaved(earlier, items);
    const { authors = [] } = library.marks.get(row.ref ?? '');
    this.#authors = authors.map(({ label, last }) => ({ label, end: this.indexOf(last) + 1 }));
  }

  #supplement(items: SkeletonMessage[], library: Library, ref: string): void {
    const turns = loggedTurns(this.#storage, this.#row);
    const supplements = supplementsOf(turns, items, (start, end) => this.slice(start, end));
    for (const { before, messages, turn } of supplements.toReversed()) {
      // The agent records a reply when it has finished it, and sees it meanwhile.
      const isRunning = turn === turns.at(-1) && !turn.outcome && library.local.isClaimed(ref);
      const added = messages.map((message) => {
        const item = skeletonOf(message);
        this.#supplied.set(item, isRunning ? message : { ...message, localOnly: true });
        return item;
      });
      items.splice(before, 0, ...added);
    }
  }

  #withReader<T>(work: (reader: SourceReader) => T): T {
    const reader = this.#reader;
    try {
      return work(reader);
    } finally {
      reader.close();
      // The used one may hold a whole log, unpacked.
      this.#reader = reader.reopened();
    }
  }

  get length(): number {
    return this.items.length;
  }

  /** The index of the message with this id or, for a search hit, this position. -1 if it is not shown. */
  indexOf(place: string | number): number {
    if (typeof place === 'number' && place >= FIRST_LOGGED_POSITION) {
      const entry = this.#storage.index.chunks.logged(this.#row.id)[place - FIRST_LOGGED_POSITION];
      return entry?.kind === 'message' && entry.id ? this.indexOf(entry.id) : -1;
    }
    const key = typeof place === 'string' ? keyOf(place) : undefined;
    return this.items.findIndex((item) =>
      typeof place === 'string'
        ? item.key === key
        : item.position === place || item.rewrites.includes(place) || item.results.includes(place),
    );
  }

  #entryAt(reader: SourceReader, position: number): Entry | undefined {
    const chunks: readonly (Chunk | EarlierChunk)[] =
      position < FIRST_EARLIER_POSITION ? this.#material.chunks : this.#earlier;
    const chunk = chunks[countLeading(chunks, (one) => one.position <= position) - 1];
    if (!chunk) return undefined;
    let entries = this.#cache.get(chunk);
    if (!entries) {
      entries =
        'stubs' in chunk
          ? this.#storage.index.chunks.earlierEntries(chunk)
          : this.#material.decode(reader, chunk);
      if (!entries)
        throw new RethreadError(
          'unavailable',
          'The session has changed or gone since it was indexed. Run "rethread refresh", and if that does not help, "rethread doctor --verify".',
        );
      for (const oldest of [...this.#cache.keys()].slice(0, -CACHED_CHUNKS)) this.#cache.delete(oldest);
      this.#cache.set(chunk, entries);
    }
    return entries[position - chunk.position];
  }

  /** As `Array.slice`. */
  slice(start = 0, end?: number): Message[] {
    const messages = this.#withReader((reader) =>
      this.items
        .slice(start, end)
        .map((item) => this.#supplied.get(item) ?? assembleMessage(item, (at) => this.#entryAt(reader, at))),
    );
    if (this.#authors.length === 0) return messages;
    const first = start < 0 ? Math.max(0, this.length + start) : start;
    return messages.map((message, at) => {
      const author = message.role === 'assistant' && this.authorAt(first + at);
      return author ? { ...message, author } : message;
    });
  }

  /** A message's text and plans from the index, which is far quicker than decoding it. Empty if the index does not have them. */
  indexedTexts(index: number): string[] {
    const item = this.items[index];
    if (!item || this.#supplied.has(item)) return [];
    const position = item.rewrites.at(-1) ?? item.position;
    const { chunks } = this.#material;
    const id = chunks[countLeading(chunks, (one) => one.position <= position) - 1]?.id;
    const passages = id === undefined ? [] : this.#storage.index.chunks.passages(id);
    return passages.flatMap(([at, messageId, , text]) =>
      at === position && messageId === item.id ? text : [],
    );
  }

  /** Without decoding any message: the index knows which have text. Empty for a session that it is behind on. */
  toolRuns(): ToolRun[] {
    const spoken = new Set<number>();
    for (const { id } of this.#material.chunks) {
      if (id === undefined) return [];
      for (const [position] of this.#storage.index.chunks.passages(id)) spoken.add(position);
    }
    return toolRuns(this.items, (item) => {
      if (item.branch || item.isCompaction || this.#supplied.has(item)) return undefined;
      // Agents put reminders and the output of hooks between calls.
      if (item.role !== 'assistant') return item.isAside ? 0 : undefined;
      return item.isAside || spoken.has(item.rewrites.at(-1) ?? item.position) ? undefined : item.callCount;
    });
  }

  /** The agent that wrote the reply at this index, if it was handed over from another. */
  authorAt(index: number): string | undefined {
    return this.#authors.find(({ end }) => index < end)?.label;
  }

  /** Undefined for the -1 of `indexOf`, and past the end. */
  messageAt(index: number): Message | undefined {
    return index < 0 ? undefined : this.slice(index, index + 1)[0];
  }

  /** Every message in turn, without holding them all. */
  [Symbol.iterator](): Iterator<Message> {
    return eachOf(this);
  }

  /** Oldest first. The last is the session as it is now. */
  revisions(): Revision[] {
    return withRevisions(this.#storage, this.#row, (all) =>
      numberedRevisions(this.#storage, this.#row, all).map(({ snapshot }, at) => ({
        revision: at + 1,
        keptAt: new Date(snapshot.keptAt).toISOString(),
      })),
    );
  }
}
