import type { Corpus } from '../corpus/corpus.ts';

/** Between a result and the next key: a quick typist. */
export const KEY_GAP_MS = 80;

export const COMMON_WORD = 'the';

/** Typed letter by letter, so each also gives a one-letter and a two-letter prefix. Every prefix has a hit. */
export const typedQueries = ({ rare }: Corpus): string[] => [
  COMMON_WORD,
  'to and is',
  'file test error',
  'connection timeout',
  'request handler',
  'stream',
  'payment retry',
  'cache "in the"',
  '数据库',
  rare.query,
];
