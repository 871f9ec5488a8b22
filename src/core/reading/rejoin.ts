// Mends a log of lines that lost its start or its end, from an earlier state of it.
import type { Reader, Source } from '../agents/agent.ts';
import { bufferBytes, checksum, NEWLINE } from '../base/bytes.ts';
import { parseJson } from '../base/json.ts';
import { firstCheckpoint, readChunks } from './chunks.ts';

const LINE_END = Buffer.from('\n');

/** Without the NUL bytes of a crash, and without their line ends. */
function linesOf(log: Buffer): Buffer[] {
  const lines = [];
  for (let start = 0, end; start < log.length; start = end + 1) {
    end = log.indexOf(NEWLINE, start);
    if (end < 0) end = log.length;
    const line = log.subarray(start, end);
    const rest = line.subarray(line.lastIndexOf(0) + 1);
    if (rest.length > 0) lines.push(rest);
  }
  return lines;
}

const joined = (lines: readonly Buffer[]) => Buffer.concat(lines.flatMap((line) => [line, LINE_END]));
const keyOf = (line: Buffer) => `${line.length} ${checksum(line)}`;

/** The ids that a reader makes up go by the line's number, and so say nothing here. */
const MADE_UP_ID = /^\d+-\d+(?:-\d+)?$/;

/** What tells the messages of some lines apart, whatever their words. */
function messageKeys(reader: Reader, source: Source, lines: readonly Buffer[]): string[] {
  const log = { info: { path: '' }, bytes: bufferBytes(joined(lines)) };
  return [...readChunks(reader, [log], firstCheckpoint(reader, source), 'skeleton')]
    .flatMap(({ entries }) => entries)
    .flatMap((entry) =>
      entry.kind === 'message'
        ? `${entry.role} ${entry.time} ${MADE_UP_ID.test(entry.id) ? '' : entry.id}`
        : [],
    );
}

/**
 * `earlier`, followed by what `later` has added, if `later` is one stretch of it and then new lines. Anything else
 * was edited, perhaps to take a secret out, and stays as `later` has it.
 */
export function rejoined(reader: Reader, source: Source, earlier: Buffer, later: Buffer): Buffer {
  const isRecord = (line: Buffer) => parseJson(line.toString()) !== undefined;
  const old = linesOf(earlier).filter((line, at, { length }) => at < length - 1 || isRecord(line));
  const oldKeys = old.map(keyOf);
  const known = new Set(oldKeys);
  const lines = linesOf(later).filter((line) => known.has(keyOf(line)) || isRecord(line));
  const first = lines[0] ? Math.max(0, oldKeys.indexOf(keyOf(lines[0]))) : 0;
  const firstNew = lines.findIndex((line, at) => keyOf(line) !== oldKeys[first + at]);
  const shared = firstNew < 0 ? lines.length : firstNew;
  const [lost, added] = [old.toSpliced(first, shared), lines.slice(shared)];
  const lostMessages = new Set(messageKeys(reader, source, lost));
  const isEdited = messageKeys(reader, source, added).some((key) => lostMessages.has(key));
  if (lostMessages.size === 0 || isEdited) return later;
  return added.length === 0 ? earlier : joined([...old, ...added]);
}
