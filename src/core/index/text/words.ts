import { composed, fold, startsPart, UNSPACED, withoutAccents } from './characters.ts';

/** Longer words are cut, in the index and in queries alike. */
export const WORD_LIMIT = 48;

const SINGLES = new RegExp(UNSPACED, 'g');

/** The folded words of a query, as the index has them. */
export const wordsOf = (text: string): string[] =>
  withoutAccents(fold(composed(text)))
    .replace(SINGLES, ' $& ')
    .split(/[^a-z\d\x80-\uffff]+/)
    .flatMap((word) => word.slice(0, WORD_LIMIT) || []);

/** The same with camelCase taken apart. */
export function partsOf(raw: string): string[] {
  const text = raw.normalize();
  return wordsOf(
    text.replace(/[^\0-@[-\x7f]/g, (char, at: number) => (startsPart(text, at) ? ` ${char}` : char)),
  );
}

/** Takes `v18` apart into `v` and `18`, as the index does. */
export const splitNumbers = (words: readonly string[]): string[] =>
  words.flatMap((word) => /^(\D+)(\d+)$/.exec(word)?.slice(1) ?? word);

export function sharedStart(words: readonly string[]): string {
  const sorted = words.toSorted();
  const [first = '', last = ''] = [sorted[0], sorted.at(-1)];
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, length);
}
