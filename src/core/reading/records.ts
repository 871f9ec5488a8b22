import type { LogInfo } from '../agents/agent.ts';
import { type Bytes, NEWLINE, SCRATCH } from '../base/bytes.ts';
import { isObject, type JsonObject, parseJson } from '../base/json.ts';

/** Small enough to decode within a keystroke, large enough to keep the index's rows few. */
export const CHUNK_SIZE = 256 * 1024;
/** A longer record is skipped and counted as damage. Its bytes are still kept. */
export const RECORD_LIMIT = 64 * 1024 * 1024;
const SALVAGE_BUDGET = 32 * 1024 * 1024;
/** An empty line counts as indented. */
const INDENTS: readonly unknown[] = [...Buffer.from(' \t\r\n')];

export interface Cut {
  readonly start: number;
  readonly end: number;
  /** Valid until the next read. Absent for a record past the limit. */
  readonly data?: Buffer;
}

function endOfLine(bytes: Bytes, from: number): number {
  for (let at = from; at < bytes.size; at += CHUNK_SIZE) {
    const newline = bytes.read(at, at + CHUNK_SIZE, SCRATCH).indexOf(NEWLINE);
    if (newline >= 0) return at + newline + 1;
  }
  return bytes.size;
}

const lastCut = (rest: Buffer, isGrowing: boolean) =>
  (isGrowing && rest.subarray(0, -1).lastIndexOf(NEWLINE) + 1) || rest.length;

/** Cuts a log at line ends. The last line of one that `isGrowing` is a cut of its own, so that little is read twice. */
export function* cutLog(
  bytes: Bytes,
  shape: LogInfo['shape'],
  from: number,
  isGrowing = false,
): Iterable<Cut> {
  for (let start = from; start < bytes.size;) {
    const window = shape === 'document' ? undefined : bytes.read(start, start + CHUNK_SIZE, SCRATCH);
    const length =
      window &&
      (start + CHUNK_SIZE < bytes.size ? window.lastIndexOf(NEWLINE) + 1 : lastCut(window, isGrowing));
    const end = length ? start + length : window ? endOfLine(bytes, start + CHUNK_SIZE) : bytes.size;
    const isTooLong = end - start > RECORD_LIMIT;
    yield {
      start,
      end,
      data: length ? window.subarray(0, length) : isTooLong ? undefined : bytes.read(start, end),
    };
    start = end;
  }
}

/** A writer that died in mid-line leaves the next record glued to the stump. */
function salvage(line: string): unknown {
  let budget = SALVAGE_BUDGET;
  for (let at = line.indexOf('{"', 1); at > 0 && budget > 0; at = line.indexOf('{"', at + 1)) {
    const record = parseJson(line.slice(at));
    if (record !== undefined) return record;
    budget -= line.length - at + 10_000;
  }
  return undefined;
}

export interface RecordVisitor {
  /** A quicker way to the record on a line, where there is one. */
  skim?(data: Buffer, start: number, end: number): JsonObject | undefined;
  record(record: JsonObject): void;
  damage(): void;
}

/** Blanks control characters and stray backslashes, which skimming does not notice either. */
const withSoundStrings = (line: string) =>
  line.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|[\\\0-\x1f]/g, (found) => (found.length > 1 ? found : ' '));

/** `trim` takes a byte order mark too. NULs are what a file system leaves after a crash. */
const bareOf = (line: string) => line.replaceAll('\0', '').trim();

/** Undefined if it is not JSON even after slight damage has been mended. */
export function parseLine(line: string): unknown {
  const record = parseJson(line);
  if (record !== undefined) return record;
  const bare = bareOf(line);
  return parseJson(bare) ?? parseJson(withSoundStrings(bare));
}

function visitLine(line: string, isFinished: boolean, visitor: RecordVisitor, isDocument = false): void {
  let record = parseLine(line);
  if (record === undefined) {
    const bare = bareOf(line);
    // The agent may still be writing an unfinished line.
    if (bare === '' || !isFinished) return;
    visitor.damage();
    record = salvage(bare);
  }
  if (isObject(record)) visitor.record(record);
  else if (isDocument && Array.isArray(record)) visitor.record({ items: record });
}

export function visitRecords(data: Buffer, shape: LogInfo['shape'], visitor: RecordVisitor): void {
  if (shape === 'document') return visitLine(data.toString(), true, visitor, true);
  for (let start = 0; start < data.length;) {
    const newline = data.indexOf(NEWLINE, start);
    const end = newline < 0 ? data.length : newline;
    const skimmed = visitor.skim?.(data, start, end);
    const line = skimmed ? '' : data.toString('utf8', start, end);
    if (skimmed) visitor.record(skimmed);
    else if (shape === 'text')
      visitor.record({
        line: line.replace(/^\ufeff|\r$/g, ''),
        isFollowedByIndent: INDENTS.includes(data[end + 1]),
      });
    else visitLine(line, newline >= 0, visitor);
    start = end + 1;
  }
}
