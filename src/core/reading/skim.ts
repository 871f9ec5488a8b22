// Most of a log is tool output. Stepping over those strings takes a quarter of the time of decoding them.
import type { Skim } from '../agents/agent.ts';
import { isObject, type JsonObject, parseJson } from '../base/json.ts';

/** What is wanted of a result: everything, or only that it is there. */
export type Depth = 'whole' | 'skeleton';

const SHORTEST_LINE = 1200;
const OPENING_LENGTH = 1024;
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

/** The record on a line, without its long strings that are not needed. Undefined if it has to be parsed whole. */
export function skimLine(
  data: Buffer,
  start: number,
  end: number,
  skim: Skim,
  depth: Depth,
): JsonObject | undefined {
  const strings = depth === 'whole' ? skim.unread : skim.output;
  const isCuttable = strings !== undefined && end - start >= SHORTEST_LINE;
  if (!isCuttable && !skim.withoutParsing) return undefined;
  // One character to a byte, so that nothing is decoded yet.
  const opening = data.toString('latin1', start, Math.min(end, start + OPENING_LENGTH));
  const wholeLine = () => (opening.length < end - start ? data.toString('latin1', start, end) : opening);
  const picked = skim.withoutParsing?.(opening, wholeLine);
  if (picked || !isCuttable || !skim.opening.test(opening)) return picked;
  const line = wholeLine();
  let rest = '';
  let from = 0;
  for (strings.lastIndex = 0; strings.test(line);) {
    const opened = strings.lastIndex;
    const closed = closingQuote(line, opened);
    if (closed < 0) return undefined;
    strings.lastIndex = closed;
    if (closed - opened < SHORTEST_CUT) continue;
    rest += `${data.toString('utf8', start + from, start + opened)}...`;
    from = closed;
  }
  const record = parseJson(rest + data.toString('utf8', start + from, end));
  return isObject(record) && (from === 0 || skim.holdsOnlyResults(record)) ? record : undefined;
}
