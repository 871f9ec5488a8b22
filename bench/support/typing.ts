import type { Corpus } from '../corpus/corpus.ts';

/** Between a result and the next key: a quick typist. */
export const KEY_GAP_MS = 80;

export const COMMON_WORD = 'the';

export const QUESTION = 'why does the test fail after the config change';

/** Each is slow for some way of indexing: common words in a rare order, single letters, misspellings. */
export const HARD_QUERIES = [
  '"x is"',
  '"the the"',
  '"is a to the"',
  '"1 2"',
  'in:tools "a return"',
  'e',
  'a b c d e f',
  'the -file -test',
  'file:e error',
  'conection timout',
  `Error: expected the value of the config to be a string, but the request to the server gave null at line 12`,
];

/** Typed letter by letter, so each also gives a one-letter and a two-letter prefix. */
export const typedQueries = ({ rare, needles }: Corpus): string[] => [
  COMMON_WORD,
  'to and is',
  'file test error',
  'connection timeout',
  'request handler',
  'stream',
  'commit retry',
  'cache "in the"',
  needles.find(({ kind }) => kind === 'cjk')?.query ?? '',
  rare.query,
];
