import { findWords, wordAt } from '../../index/words/postings.ts';
import type { Kind } from '../../index/words/segment.ts';
import type { Pattern, WordIndex } from '../../index/words/word-index.ts';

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

type Filter = (bytes: Uint8Array, start: number, end: number) => boolean;

/** Rules out most words before a string is made of them: each slip brings in at most one letter that the word lacks. */
function roughlyLike(word: string, allowed: number): Filter {
  const own = Buffer.from(word);
  const has = new Uint8Array(256);
  for (const byte of own) has[byte] = 1;
  const margin = allowed * Math.ceil(own.length / word.length);
  return (bytes, start, end) => {
    if (Math.abs(end - start - own.length) > margin) return false;
    let foreign = 0;
    // A letter of several bytes counts by its first.
    for (let at = start; at < end; at++) if (has[bytes[at]!] === 0 && bytes[at]! >> 6 !== 2) foreign++;
    return foreign <= allowed;
  };
}

/** The indexed words that may be a slip away, each with a measure of how common it is. */
function wordsNear(
  index: WordIndex,
  kind: Kind,
  word: string,
  allowed: number,
  keepsStart: boolean,
): Map<string, number> {
  const known = new Map<string, number>();
  const isWanted = roughlyLike(word, allowed);
  const gather = ({ word: wanted, isPrefix = false }: Pattern) => {
    const bytes = Buffer.from(wanted);
    for (const { words } of index.blocksWith(kind, bytes, isPrefix))
      for (const posted of findWords(words, bytes, isPrefix)) {
        if (!isWanted(words, posted.start, posted.end)) continue;
        const found = wordAt(words, posted);
        known.set(found, (known.get(found) ?? 0) + posted.postingsEnd - posted.postingsStart);
      }
  };
  const start = word.slice(0, 2);
  gather({ word: start, isPrefix: true });
  // Each early slip is a lookup of its own, and few slips are so early.
  if (keepsStart || [...known.keys()].some((term) => editDistance(word, term) === 1)) return known;
  for (const slip of new Set(earlySlips(word))) if (!slip.startsWith(start)) gather({ word: slip });
  return known;
}

/** The indexed words closest to one that is not indexed, commonest first. With `keepsStart`, its first two letters stay. */
export function closeSpellings(words: WordIndex, word: string, keepsStart: boolean): string[] {
  if (word.length < SHORTEST || /\d/.test(word)) return [];
  const allowed = word.length < 8 ? 1 : 2;
  for (const kind of ['conversation', 'tools'] as const) {
    const close = [...wordsNear(words, kind, word, allowed, keepsStart || kind === 'tools')]
      .map(([term, count]) => ({ term, count, distance: editDistance(word, term) }))
      .filter(({ distance }) => distance > 0 && distance <= allowed)
      .sort((a, b) => a.distance - b.distance || b.count - a.count);
    const best = close.filter(({ distance }) => distance === close[0]?.distance).map(({ term }) => term);
    if (best.length > 0) return best.slice(0, SUGGESTIONS);
  }
  return [];
}
