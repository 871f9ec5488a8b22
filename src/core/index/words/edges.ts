import { foldedUnit } from '../text/characters.ts';

// An edge is three letters of five bits each, the outermost lowest. A word's edges are its end, then its start.
export const EDGE_BITS = 15;
export const EDGE = (1 << EDGE_BITS) - 1;
export const TWO_LETTERS = (1 << 10) - 1;
export const SECOND_LETTER = 31 << 5;

/** 0 stands for no letter. */
const letterOf = (unit: number | undefined) => (foldedUnit(unit ?? 0) % 31) + 1;

export function edgesOf(units: Uint16Array, start: number, end: number): number {
  let edges = 0;
  for (let at = 0; at < 3 && at < end - start; at++)
    edges |= ((letterOf(units[end - 1 - at]) << EDGE_BITS) | letterOf(units[start + at])) << (at * 5);
  return edges;
}

export const edgesOfWord = (word: string): number =>
  edgesOf(
    Uint16Array.from(word, (char) => char.charCodeAt(0)),
    0,
    word.length,
  );

export const hasTwoLetters = (edges: number): boolean => (edges & SECOND_LETTER) !== 0;
