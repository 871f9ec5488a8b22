import type { WordIndex } from '../words/word-index.ts';

const SHORTEST = 4;
const SUGGESTIONS = 4;
const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');

/** Insertions, deletions, substitutions and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap =
        i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (older[j - 2] ?? 0) + 1 : Infinity;
      row[j] = Math.min(
        (above[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (above[j - 1] ?? 0) + Number(a[i - 1] !== b[j - 1]),
        swap,
      );
    }
    [older, above] = [above, row];
  }
  return above[b.length] ?? 0;
}

/** One slip in the first two letters. Later slips are found by reading the words that begin the same. */
function earlySlips(word: string): string[] {
  return [0, 1].flatMap((at) => {
    const [head, tail] = [word.slice(0, at), word.slice(at + 1)];
    const swapped = head + tail.charAt(0) + word.charAt(at) + tail.slice(1);
    return [
      head + tail,
      swapped,
      ...LETTERS.flatMap((letter) => [head + letter + tail, head + letter + word.slice(at)]),
    ];
  });
}

/** The indexed words closest to one that is not indexed, commonest first. */
export function closeSpellings(words: WordIndex, word: string): string[] {
  if (word.length < SHORTEST || /\d/.test(word)) return [];
  const allowed = word.length < 8 ? 1 : 2;
  const bytes = Buffer.byteLength(word);
  const margin = allowed * Math.ceil(bytes / word.length);
  for (const kind of ['conversation', 'work'] as const) {
    const known = words.wordsLike(kind, word.slice(0, 2), bytes - margin, bytes + margin);
    // Each of these is a lookup of its own, and few slips are so early.
    const isFound = [...known.keys()].some((term) => editDistance(word, term) === 1);
    for (const slip of isFound || kind === 'work' ? [] : earlySlips(word))
      known.set(slip, words.commonness(kind, slip));
    const close = [...known]
      .filter(([, count]) => count > 0)
      .map(([term, count]) => ({ term, count, distance: editDistance(word, term) }))
      .filter(({ distance }) => distance > 0 && distance <= allowed)
      .sort((a, b) => a.distance - b.distance || b.count - a.count);
    const best = new Set(
      close.filter(({ distance }) => distance === close[0]?.distance).map(({ term }) => term),
    );
    if (best.size > 0) return [...best].slice(0, SUGGESTIONS);
  }
  return [];
}
