// Most of a log is tool output and copies of it. Stepping over those takes a quarter of the time of decoding them.
import type { Skim } from '../agents/agent.ts';
import { RawLine, type Span } from '../agents/toolkit/raw-line.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { parseLine } from './records.ts';

/** What is wanted of a result: everything, or only that it is there. */
export type Depth = 'whole' | 'skeleton';

const SHORTEST_LINE = 1200;
const SHORTEST_CUT = 64;
const BACKSLASH = 0x5c;

/** Where the string that goes on at `from` has its closing quote, or -1. */
function closingQuote(line: string, from: number): number {
  for (let at = line.indexOf('"', from); at >= 0; at = line.indexOf('"', at + 1)) {
    let before = at - 1;
    while (line.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return -1;
}

/** The start of a line, with a stand-in for each long string that the pattern finds. Undefined if a string is never closed. */
function withoutStrings(line: RawLine, end: number, strings: RegExp): string | undefined {
  const bytes = line.peek(0, end);
  let rest = '';
  let from = 0;
  for (strings.lastIndex = 0; strings.test(bytes);) {
    const opened = strings.lastIndex;
    const closed = closingQuote(bytes, opened);
    if (closed < 0) return undefined;
    strings.lastIndex = closed;
    if (closed - opened < SHORTEST_CUT) continue;
    rest += `${line.decode(from, opened)}...`;
    from = closed;
  }
  return rest + line.decode(from, end);
}

function parseCut(line: RawLine, skim: Skim, depth: Depth, unneeded?: Span): JsonObject | undefined {
  const strings = depth === 'skeleton' ? skim.output : unneeded ? undefined : skim.unread;
  const [start, end] = unneeded ?? [line.length, line.length];
  const before = strings ? withoutStrings(line, start, strings) : line.decode(0, start);
  const record = before && parseLine(before + line.decode(end));
  return isObject(record) && skim.holdsOnlyResults(record) ? record : undefined;
}

/** The record on a line, without the long stretches that are not needed. Undefined if it has to be parsed whole. */
export function skimLine(
  data: Buffer,
  start: number,
  end: number,
  skim: Skim,
  depth: Depth,
): JsonObject | undefined {
  const isCuttable = end - start >= SHORTEST_LINE && (depth === 'skeleton' || skim.unread !== undefined);
  if (!isCuttable && !skim.withoutParsing) return undefined;
  const line = new RawLine(data, start, end);
  const picked = skim.withoutParsing?.(line);
  if (picked || !isCuttable || !skim.opening.test(line.opening)) return picked;
  const record = parseCut(line, skim, depth, skim.unneeded?.(line, depth === 'whole'));
  if (record || depth === 'skeleton') return record;
  // Damage that a skeleton steps over must not cost a page the record, or their entries would be out of step.
  const unneeded = skim.unneeded?.(line, false);
  return unneeded && parseCut(line, skim, depth, unneeded);
}
