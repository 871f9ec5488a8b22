// Text that opens many sessions, such as a host application's template, says nothing about any of them.
import type { Clue } from '../entries.ts';

/** How many other sessions must have a text for it to count as shared. A prompt that is tried again is not. */
export const MANY_OTHERS = 3;

const OPENING_PROMPTS = 3;
/** Shorter runs of words are shared by chance. */
const SHORTEST = { start: 28, frame: 40 };

/** Without case and punctuation, and without the numbers and paths that are filled into a template. */
const comparable = (text: string) =>
  text
    .toLowerCase()
    .replace(/[!-~]+/g, (word) => (/[\d/\\]/.test(word) ? ' ' : word))
    .replace(/[^\p{L}\p{M}]+/gu, ' ')
    .trim();

/** A session's first prompts, in the form in which they are compared with those of others. */
export const openingOf = (clues: readonly Clue[], length = Infinity): string =>
  clues
    .filter(({ kind }) => kind === 'prompt')
    .slice(0, OPENING_PROMPTS)
    .map(({ text }) => comparable(text.slice(0, length)))
    .join(' ');

/** A word, or one character of a script that has no spaces. */
const PIECE = /[!-~\u00c0-\u052f]+\s*|[^]/gu;

/** What a sentence has of its own, given the openings of other sessions. Empty if it belongs to a template. */
export function unshared(sentence: string, openings: readonly string[]): string {
  if (openings.length < MANY_OTHERS) return sentence;
  const isShared = (text: string) => {
    const wanted = comparable(text);
    let found = 0;
    return openings.some((opening) => opening.includes(wanted) && ++found === MANY_OTHERS);
  };
  if (isShared(sentence)) return comparable(sentence) ? '' : sentence;
  const pieces = sentence.match(PIECE) ?? [];
  const text = (from: number, to?: number) => pieces.slice(from, to).join('');
  let [from, to] = [0, pieces.length];
  while (from < to && isShared(text(0, from + 1))) from++;
  while (to > from && isShared(text(to - 1))) to--;
  // A character outside the Latin alphabet mostly says more, as it takes more bytes.
  const sizeOf = (part: string) => new TextEncoder().encode(comparable(part)).length;
  const [start, end] = [sizeOf(text(0, from)), sizeOf(text(to))];
  // A single word in a shared frame is a name that was filled in.
  if (start + end >= SHORTEST.frame && to - from <= 1) return '';
  return start >= SHORTEST.start ? text(from) : sentence;
}
