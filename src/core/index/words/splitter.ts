// Splits text into spellings, which are words as they are written, and hashes each. Every character of every session
// passes through here, so the results go into shared typed arrays and no string is made.
import { ACCENT, composed, isWordCharacter, kindOf, mayNormalise, SINGLE } from '../text/characters.ts';

/** A text is split in pieces of at most this length. Normalising can make a piece three times as long. */
export const PIECE_LENGTH = 8192;
/** How far before a piece's limit to look for a gap between words. */
const LONGEST_LOOK_BACK = 200;
/** A noncharacter, written after the piece. Its mask is always `UNUSUAL`, so `scanUsual` needs no bounds check. */
const STOP = 0xffff;

/** A spelling is three numbers in `SPELLINGS`: its two hashes, and where it ends in `UNITS`. */
export const SPELLING = 3;
export const UNITS = new Uint16Array(PIECE_LENGTH * 3 + 1);
export const SPELLINGS = new Int32Array((UNITS.length + 1) * SPELLING);
const UNIT_BYTES = Buffer.from(UNITS.buffer);

/**
 * By UTF-16 unit: all bits set inside a word, and none between words, so that `scanUsual` can use `&` in place of a branch.
 * A unit is `UNUSUAL` until it is first met, and for good if it needs more care, as an accent or a Chinese character does.
 */
const [INSIDE, BETWEEN, UNUSUAL] = [-1, 0, 1];
const MASKS = new Int8Array(0x10000).fill(UNUSUAL);

export const firstHash = (hash: number, unit: number): number => Math.imul(hash ^ unit, 0x01000193);
export const secondHash = (hash: number, unit: number): number => (Math.imul(hash, 0x9e3779b1) + unit) | 0;

/** Where the piece that starts at `from` ends: between words, unless one is very long. */
export function pieceEnd(text: string, from: number): number {
  const limit = from + PIECE_LENGTH;
  if (limit >= text.length) return text.length;
  for (let end = limit; end > limit - LONGEST_LOOK_BACK; end--) {
    const unit = text.charCodeAt(end);
    if (!isWordCharacter(unit) && !mayNormalise(unit)) return end;
  }
  return limit;
}

/**
 * Scans from an offset up to the next unusual unit, and returns how much of `SPELLINGS` is then filled. The entry after
 * the filled part holds the unfinished word: the scan continues from its hashes, and leaves the new ones and its offset there.
 *
 * The closure halves the time: V8 compiles its constants into the loop, whereas the bundler turns top-level ones into variables.
 */
const scanUsual = (() => {
  const [units, spellings, masks, size] = [UNITS, SPELLINGS, MASKS, SPELLING];
  const [mixFirst, mixSecond] = [firstHash, secondHash];
  return (from: number, filledSoFar: number): number => {
    let filled = filledSoFar | 0;
    let first = spellings[filled]!;
    let second = spellings[filled + 1]!;
    let before = (first | second) === 0 ? 0 : -1;
    for (let at = from | 0; ; at = (at + 1) | 0) {
      // The next unit overwrites this entry, unless a word ends here and `filled` moves past it.
      spellings[filled] = first;
      spellings[(filled + 1) | 0] = second;
      spellings[(filled + 2) | 0] = at;
      const unit = units[at]!;
      const mask = masks[unit]!;
      if (mask > 0) return filled;
      filled = (filled + (before & ~mask & size)) | 0;
      first = mixFirst(first, unit) & mask;
      second = mixSecond(second, unit) & mask;
      before = mask;
    }
  };
})();

/** Adds a unit to the unfinished word. */
function extend(filled: number, unit: number, end: number): void {
  SPELLINGS[filled] = firstHash(SPELLINGS[filled]!, unit);
  SPELLINGS[filled + 1] = secondHash(SPELLINGS[filled + 1]!, unit);
  SPELLINGS[filled + 2] = end;
}

const isInWord = (filled: number) => (SPELLINGS[filled]! | SPELLINGS[filled + 1]!) !== 0;

function begin(filled: number): number {
  SPELLINGS[filled] = SPELLINGS[filled + 1] = 0;
  return filled;
}

const endWord = (filled: number) => (isInWord(filled) ? begin(filled + SPELLING) : filled);

/** Handles the unit at which `scanUsual` stopped, and gives it a mask if it needs no special care next time. */
function addUnusual(filled: number, unit: number, at: number): number {
  const kind = kindOf(unit);
  if (kind === SINGLE) {
    const own = endWord(filled);
    extend(own, unit, at + 1);
    return endWord(own);
  }
  const isInside = isWordCharacter(unit);
  if (!mayNormalise(unit) && unit !== STOP) MASKS[unit] = isInside ? INSIDE : BETWEEN;
  if (!isInside) return endWord(filled);
  if (kind !== ACCENT || isInWord(filled)) extend(filled, unit, at + 1);
  return filled;
}

/** Fills `UNITS` and `SPELLINGS` from a piece of text, and returns the number of spellings. */
export function split(piece: string, isNormalised = false): number {
  // A typed array is several times quicker to read than a string, which V8 may hold in any of several forms.
  UNIT_BYTES.write(piece, 'utf16le');
  UNITS[piece.length] = STOP;
  let filled = begin(0);
  for (let at = 0; at <= piece.length; at++) {
    filled = scanUsual(at, filled);
    at = SPELLINGS[filled + 2]!;
    const unit = UNITS[at]!;
    if (!isNormalised && mayNormalise(unit)) return split(composed(piece), true);
    filled = addUnusual(filled, unit, at);
  }
  return filled / SPELLING;
}

/** Where the spelling that ends here starts. */
export function startOf(end: number): number {
  if (kindOf(UNITS[end - 1] ?? 0) === SINGLE) return end - 1;
  let start = end;
  while (start > 0 && isWordCharacter(UNITS[start - 1] ?? 0)) start--;
  while (kindOf(UNITS[start] ?? 0) === ACCENT) start++;
  return start;
}
