// A private key as tools print it: whole, cut at either end, escaped, or with anything before each line.
import type { Span } from './values.ts';

const MARK = /-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const LINE_END = /\r?\n|(?:\\+r)?\\+n/;
/** More than a key of 16,384 bits takes, with a file's name before each line. */
const REACH = 60_000;

const isBody = (line: string) =>
  /[A-Za-z0-9+/]{32}|(?<![A-Za-z])[A-Za-z0-9+/]{2,}=+\W*$/.test(line) && !line.includes('-----');
const isHeader = (line: string) =>
  !/[A-Za-z]/.test(line) || /(?:Proc-Type|DEK-Info|Version|Comment): /.test(line);

/** How much of these lines, which lead away from a mark, is the key's body. One line may be short: the last. */
function bodyLength(lines: readonly string[], separators: readonly string[]): number {
  let [length, reached, others] = [0, 0, 0];
  for (const [at, line] of lines.entries()) {
    if (line.includes('-----')) break;
    reached += line.length;
    if (isBody(line) || (length > 0 && /(?:^|[^A-Za-z ]\s*)[A-Za-z0-9+/]{16,}$/.test(line)))
      [length, others] = [reached, 0];
    else if ((others += isHeader(line) ? 0.25 : 1) > 2 || length > 0) break;
    reached += separators[at]?.length ?? 0;
  }
  return length;
}

const separatorsOf = (text: string) => text.match(new RegExp(LINE_END, 'g')) ?? [];

export function* findPrivateKeys(text: string): Iterable<Span> {
  const marks = [...text.matchAll(MARK)];
  for (const [at, mark] of marks.entries()) {
    const [previous, next] = [marks[at - 1], marks[at + 1]];
    if (mark[1] === 'BEGIN') {
      const start = mark.index + mark[0].length;
      const body = text.slice(start, Math.min(next?.index ?? Infinity, start + REACH));
      const length = bodyLength(body.split(LINE_END), separatorsOf(body));
      const isWhole = next?.[1] === 'END' && body.length - length < 400;
      if (length > 0) yield { start, end: start + (isWhole ? body.length : length) };
    } else {
      const body = text.slice(
        Math.max(previous ? previous.index + previous[0].length : 0, mark.index - REACH),
        mark.index,
      );
      const length = bodyLength(body.split(LINE_END).reverse(), separatorsOf(body).reverse());
      if (length > 0) yield { start: mark.index - length, end: mark.index };
    }
  }
}
