// Lines of code as 32-bit numbers: a hash of the text, and in the two lowest bits what an edit did with the line.

const KEPT = 0;
export const ADDED = 1;
export const REMOVED = 2;
/** Stands between hunks. */
export const GAP = 3;

export const changeOf = (code: number): number => code & 3;
export const hashIn = (code: number): number => code & ~3;

/** By character code. Formatters add, drop and swap these. */
const IS_IGNORED = new Uint8Array(128);
for (const character of ' \t\r\'"`,;') IS_IGNORED[character.charCodeAt(0)] = 1;

/** Zero for a blank line. */
export function hashOfLine(line: string, start = 0): number {
  let hash = 0;
  for (let at = start; at < line.length; at++) {
    const unit = line.charCodeAt(at);
    if (unit < 128 ? IS_IGNORED[unit] : unit === 0xfeff) continue;
    hash = Math.imul(hash + unit + 1, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hashIn(hash);
}

/** Takes the lines of a diff. Blank lines are left out, and one that is removed and added again counts as kept. */
export function codesOfDiff(lines: readonly string[]): Int32Array {
  const hashes = lines.map((line) => hashOfLine(line, 1));
  const removals = new Map<number, number[]>();
  lines.forEach((line, at) => {
    if (line[0] !== '-') return;
    if (!removals.has(hashes[at]!)) removals.set(hashes[at]!, []);
    removals.get(hashes[at]!)?.push(at);
  });
  const codes = lines.map((line, at) => {
    if (line[0] === '@') return GAP;
    return hashes[at]! && hashes[at]! | (line[0] === '+' ? ADDED : line[0] === '-' ? REMOVED : KEPT);
  });
  codes.forEach((code, at) => {
    const removal = changeOf(code) === ADDED ? removals.get(hashIn(code))?.pop() : undefined;
    if (removal !== undefined) [codes[at], codes[removal]] = [hashIn(code), 0];
  });
  return Int32Array.from(codes.filter(Boolean));
}
