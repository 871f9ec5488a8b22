// Finds the lines of a recorded edit in a file or a diff. One line proves little, so lines are matched in runs.
import { ADDED, changeOf, GAP, hashIn, hashOfLine, REMOVED } from '../../session/progress/line-codes.ts';

/** A line's weight is its number of letters and digits, up to this, shared among its repetitions. */
const HEAVIEST_LINE = 40;
/** A line that is repeated more often can lengthen a run, but starts none. */
const MOST_REPETITIONS = 16;

/** A lighter run, such as a closing brace, could be anyone's. */
const LIGHTEST_RUN = 4;

/** The lines that are asked about, without blank ones. */
export class Lines {
  /** For each, its index among the given texts. */
  readonly indexes: number[] = [];
  readonly hashes: number[] = [];
  readonly weights: number[];
  readonly #letters: number[];
  readonly #places = new Map<number, number[]>();

  /** A null stands between hunks. */
  constructor(texts: readonly (string | null)[]) {
    texts.forEach((text, index) => {
      const hash = text === null ? GAP : hashOfLine(text);
      if (hash === 0) return;
      if (!this.#places.has(hash)) this.#places.set(hash, []);
      this.#places.get(hash)?.push(this.hashes.length);
      this.hashes.push(hash);
      this.indexes.push(index);
    });
    this.#letters = this.indexes.map(
      (index) => texts[index]?.slice(0, 200).replace(/[^\p{L}\p{N}]+/gu, '').length ?? 0,
    );
    this.weights = this.#letters.map(
      (letters, at) => Math.min(letters, HEAVIEST_LINE) / this.placesOf(this.hashes[at]!).length,
    );
  }

  /** Whether it has only punctuation. */
  isTrivial(place: number): boolean {
    return this.#letters[place] === 0;
  }

  placesOf(hash: number): readonly number[] {
    return this.#places.get(hash) ?? [];
  }
}

/** Lines that follow each other both in an edit and in `Lines`. */
export interface Run {
  /** The places in `Lines` of those that the edit changed. The others were its context. */
  readonly changed: readonly number[];
  /** Of all its lines. */
  readonly weight: number;
  readonly isWholeHunk: boolean;
}

export interface EditMatch {
  readonly runs: readonly Run[];
  /** The share of the edit's changed lines that were found. */
  readonly share: number;
}

/** Looks for the text that an edit left behind or, with `REMOVED`, for the text that it found there. */
export function matchEdit(lines: Lines, allCodes: Int32Array, change: number): EditMatch | undefined {
  if (!allCodes.some((code) => changeOf(code) === change && lines.placesOf(hashIn(code)).length > 0))
    return undefined;
  const codes = allCodes.filter((code) => changeOf(code) !== (change === ADDED ? REMOVED : ADDED));
  const isEdge = (at: number) => (codes[at] ?? GAP) === GAP;
  const agrees = (at: number, offset: number) =>
    !isEdge(at) && hashIn(codes[at]!) === lines.hashes[at + offset];

  const runs: Run[] = [];
  const found = new Set<number>();
  /** By the offset between the edit and the lines, where the last run ended. */
  const ends = new Map<number, number>();
  let changedCount = 0;
  codes.forEach((code, seed) => {
    if (changeOf(code) === change) changedCount++;
    const places = lines.placesOf(hashIn(code));
    for (const place of places.length > MOST_REPETITIONS ? [] : places) {
      const offset = place - seed;
      if (seed < (ends.get(offset) ?? 0)) continue;
      let [start, weight] = [seed, 0];
      while (agrees(start - 1, offset)) start--;
      let end = start;
      const changed = [];
      for (; agrees(end, offset); end++) {
        weight += lines.weights[end + offset]!;
        if (changeOf(codes[end]!) === change) changed.push(end + offset);
      }
      ends.set(offset, end);
      if (weight < LIGHTEST_RUN) continue;
      for (const at of changed) found.add(at - offset);
      if (changed.length > 0) runs.push({ changed, weight, isWholeHunk: isEdge(start - 1) && isEdge(end) });
    }
  });
  return { runs, share: found.size / changedCount };
}
