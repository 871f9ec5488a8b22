import type { LogInfo, Reader, Source } from '../agents/agent.ts';
import { EntryWriter } from '../agents/toolkit/entry-writer.ts';
import { type Bytes, type CheckedRange, checksum } from '../base/bytes.ts';
import {
  type ChunkSkeleton,
  type Entry,
  type Facts,
  type KindCount,
  noteFiles,
  sumKinds,
} from '../session/entries.ts';
import type { FileUse } from '../session/model.ts';
import { foldSkeleton } from '../session/skeleton.ts';
import { encodeStubs } from '../session/stubs.ts';
import { cluesIn, type TopicBranch } from '../session/title/clues.ts';
import { cutLog, visitRecords } from './records.ts';
import { type Depth, skimLine } from './skim.ts';

/** Where reading can go on from. */
export interface Checkpoint {
  /** The number of the log within its source. */
  readonly logIndex: number;
  readonly start: number;
  /** The number of the first record within its log. */
  readonly record: number;
  /** The position of the first entry within its session. */
  readonly position: number;
  /** The reader's state, as JSON. */
  readonly state: string;
}

/** A run of records that can be decoded without any other. */
export interface Chunk extends Checkpoint, CheckedRange {}

export interface Decoded {
  readonly entries: readonly Entry[];
  readonly facts: Facts;
  readonly topicBranch?: TopicBranch;
  readonly damaged: number;
  readonly unknownKinds?: readonly KindCount[];
}

export interface OpenLog {
  readonly info: LogInfo;
  readonly bytes: Bytes;
}

export const firstCheckpoint = (reader: Reader, source: Pick<Source, 'id' | 'key'>): Checkpoint => ({
  logIndex: 0,
  start: 0,
  record: 0,
  position: 0,
  state: JSON.stringify(reader.start(source)),
});

export function decodeChunk(
  reader: Reader,
  from: Checkpoint,
  shape: LogInfo['shape'],
  data: Buffer | undefined,
  depth: Depth = 'whole',
): Decoded & { records: number; state: unknown } {
  const state: unknown = JSON.parse(from.state);
  const out = new EntryWriter();
  let records = 0;
  let damaged = data ? 0 : 1;
  const read = (record: Parameters<Reader['read']>[0]) => {
    out.moveTo(from.logIndex, from.record + records++);
    try {
      reader.read(record, state, out);
    } catch {
      damaged++;
    }
  };
  const { skim } = reader;
  if (data) {
    visitRecords(data, shape, {
      skim: skim && ((bytes, start, end) => skimLine(bytes, start, end, skim, depth)),
      record: read,
      damage: () => damaged++,
    });
  }
  const unknownKinds = sumKinds(out.unknownKinds.map((kind) => [kind, 1]));
  return {
    entries: out.entries,
    facts: out.facts,
    topicBranch: out.topicBranch,
    damaged,
    unknownKinds,
    records,
    state,
  };
}

/** Reads a source's logs from a checkpoint to their end, a chunk at a time. */
export function* readChunks(
  reader: Reader,
  logs: readonly OpenLog[],
  from: Checkpoint,
  depth: Depth = 'whole',
  isGrowing = false,
): Iterable<Decoded & { chunk: Chunk }> {
  let { record, position, state } = from;
  for (const [logIndex, { info, bytes }] of logs.entries()) {
    if (logIndex < from.logIndex) continue;
    if (logIndex > from.logIndex) record = 0;
    const cuts = cutLog(bytes, info.shape, logIndex === from.logIndex ? from.start : 0, isGrowing);
    for (const { start, end, data } of cuts) {
      const chunk = { logIndex, start, end, record, position, state, checksum: data ? checksum(data) : 0 };
      const decoded = decodeChunk(reader, chunk, info.shape, data, depth);
      yield { chunk, ...decoded };
      record += decoded.records;
      position += decoded.entries.length;
      state = JSON.stringify(decoded.state);
    }
  }
}

/** `earlier` are the skeletons of the session's chunks before this one. */
export function skeletonOfChunk(
  { entries, facts, topicBranch, damaged, unknownKinds }: Decoded,
  earlier: readonly ChunkSkeleton[],
): ChunkSkeleton {
  const files = new Map<string, FileUse>();
  const outputFiles: string[] = [];
  let { model } = facts;
  for (const entry of entries) {
    if (entry.kind === 'result' && entry.outputFile) outputFiles.push(entry.outputFile);
    if (entry.kind !== 'message') continue;
    if (entry.thread === undefined) model = entry.model ?? model;
    for (const part of entry.parts) if (part.type === 'tool') noteFiles(files, part.files ?? []);
  }
  return {
    stubs: encodeStubs(entries),
    facts: { ...facts, model },
    clues: cluesIn(entries, earlier, topicBranch),
    files: [...files.values()],
    outputFiles,
    damaged,
    unknownKinds,
  };
}

/** Whether the agent writes a log anew as a message grows, rather than appending to it. */
export const isRewritten = ({ shape }: LogInfo): boolean => shape === 'rows' || shape === 'document';

/** Whether the logs hold anything besides context and notices. */
export function hasMessage(reader: Reader, source: Source, logs: readonly OpenLog[]): boolean {
  for (const { entries } of readChunks(reader, logs, firstCheckpoint(reader, source), 'skeleton'))
    if (foldSkeleton([encodeStubs(entries)]).messages.some((message) => !message.isAside)) return true;
  return false;
}
