import type { LogInfo, Reader, Source } from '../agents/agent.ts';
import { EntryWriter } from '../agents/toolkit/entry-writer.ts';
import { type Bytes, type CheckedRange, checksum } from '../base/bytes.ts';
import type { ChunkOutline, Entry, Facts, MessageEntry, Stub } from '../session/entries.ts';
import { asTitle, type FileUse, textOf } from '../session/model.ts';
import { cutLog, visitRecords } from './records.ts';

/** Where reading can go on from. */
export interface Checkpoint {
  /** The number of the log within its source. */
  readonly segment: number;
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
  readonly damaged: number;
}

export interface OpenLog {
  readonly info: LogInfo;
  readonly bytes: Bytes;
}

export const firstCheckpoint = (reader: Reader, source: Pick<Source, 'id' | 'key'>): Checkpoint => ({
  segment: 0,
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
): Decoded & { records: number; state: unknown } {
  const state: unknown = JSON.parse(from.state);
  const out = new EntryWriter();
  let records = 0;
  let damaged = data ? 0 : 1;
  const read = (record: Parameters<Reader['read']>[0]) => {
    out.moveTo(from.segment, from.record + records++);
    try {
      reader.read(record, state, out);
    } catch {
      damaged++;
    }
  };
  if (data) visitRecords(data, shape, { record: read, damage: () => damaged++ });
  return { entries: out.entries, facts: out.facts, damaged, records, state };
}

/** Reads a source's logs from a checkpoint to their end, a chunk at a time. */
export function* readChunks(
  reader: Reader,
  logs: readonly OpenLog[],
  from: Checkpoint,
): Iterable<Decoded & { chunk: Chunk }> {
  let { record, position, state } = from;
  for (const [segment, { info, bytes }] of logs.entries()) {
    if (segment < from.segment) continue;
    if (segment > from.segment) record = 0;
    for (const { start, end, data } of cutLog(bytes, info.shape, segment === from.segment ? from.start : 0)) {
      const chunk = { segment, start, end, record, position, state, checksum: data ? checksum(data) : 0 };
      const decoded = decodeChunk(reader, chunk, info.shape, data);
      yield { chunk, ...decoded };
      record += decoded.records;
      position += decoded.entries.length;
      state = JSON.stringify(decoded.state);
    }
  }
}

function messageStub({ id, role, parts, time, parent, thread, group, order }: MessageEntry): Stub {
  const isAside = parts.every((part) => part.type === 'context' || part.type === 'notice');
  const calls = parts.flatMap((part) => (part.type === 'tool' && part.callId) || []);
  return {
    kind: 'message',
    id,
    role,
    time,
    parent,
    thread,
    group,
    order,
    prompt: role === 'user' && !isAside ? asTitle(textOf(parts)) : undefined,
    aside: isAside || undefined,
    compaction: parts.some((part) => part.type === 'notice' && part.kind === 'compaction') || undefined,
    calls: calls.length > 0 ? calls : undefined,
  };
}

export function outlineChunk({ entries, facts, damaged }: Decoded): ChunkOutline {
  const files: FileUse[] = [];
  const outputFiles: string[] = [];
  let { model } = facts;
  const stubs = entries.map((entry): Stub => {
    if (entry.kind === 'result' && entry.outputFile) outputFiles.push(entry.outputFile);
    if (entry.kind === 'result') return { kind: 'result', callId: entry.callId };
    if (entry.kind !== 'message') return entry;
    if (entry.thread === undefined) model = entry.model ?? model;
    for (const part of entry.parts) if (part.type === 'tool' && part.files) files.push(...part.files);
    return messageStub(entry);
  });
  return { stubs, facts: { ...facts, model }, files, outputFiles, damaged };
}
