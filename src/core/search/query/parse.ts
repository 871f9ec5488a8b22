import { RethreadError } from '../../base/errors.ts';
import type { Field } from '../text/passages.ts';
import { startOfDay } from './dates.ts';
import { Term } from './term.ts';

export type FilterName = 'agent' | 'dir' | 'branch' | 'file' | 'is';

export interface Filter {
  readonly name: FilterName;
  readonly value: string;
  readonly isNegated: boolean;
}

export interface Query {
  readonly terms: readonly Term[];
  readonly excluded: readonly Term[];
  readonly filters: readonly Filter[];
  readonly fields: ReadonlySet<Field>;
  /** Epoch milliseconds: from this on, and up to but without that. */
  readonly after: number;
  readonly before: number;
  readonly here: boolean;
  /** The words as they were typed, minus signs included. */
  readonly text: string;
}

export const QUERY_LIMIT = 10_000;
/** Words past this many narrow a search no further, and are left out. */
const TERM_LIMIT = 40;

const PLACES = new Map<string, Field>([
  ['titles', 'title'],
  ['prompts', 'prompt'],
  ['replies', 'reply'],
  ['tools', 'tool'],
  ['reasoning', 'reasoning'],
]);
const STATES = ['favorite', 'scripted', 'archived', 'gone', 'fork', 'subagent'];

// A quote opens a phrase only at the start of a word, and only if it is closed or still being typed.
const TOKEN =
  /(-?)(?:(agent|dir|branch|file|in|is|after|before):(?!\/\/)(?:["“]([^"”]*)["”]?|(\S+))|["“]([^"”]+)(["”]|$))|\S+/g;

function oneOf(filter: string, value: string, allowed: readonly string[]): string {
  const found = allowed.find((name) => name === value || name === `${value}s`);
  if (found) return found;
  throw new RethreadError(
    'usage',
    `${filter}:${value} is not known. Use ${allowed.map((name) => `${filter}:${name}`).join(', ')}.`,
  );
}

/** Anything that is not a filter, a quoted phrase or a `-word` is text. */
export function parseQuery(input: string, now = new Date()): Query {
  if (input.length > QUERY_LIMIT)
    throw new RethreadError('usage', `A query may have at most ${QUERY_LIMIT} characters.`);
  const words: { text: string; isQuoted: boolean; isOpen: boolean }[] = [];
  const excluded: Term[] = [];
  const filters: Filter[] = [];
  const typed: string[] = [];
  const places = { only: new Set<Field | undefined>(), not: new Set<Field | undefined>() };
  let [after, before, here] = [-Infinity, Infinity, false];

  for (const [token, minus, name, quotedValue, bareValue, phrase, closing] of input.matchAll(TOKEN)) {
    const value = quotedValue ?? bareValue ?? '';
    const isNegated = minus === '-';
    if (name === 'after' || name === 'before') {
      const day = startOfDay(name, value, now);
      if ((name === 'after') === isNegated) before = Math.min(before, day);
      else after = Math.max(after, day);
    } else if (name === 'in') {
      places[isNegated ? 'not' : 'only'].add(PLACES.get(oneOf(name, value, [...PLACES.keys()])));
    } else if (name) {
      if (value)
        filters.push({
          name: name as FilterName,
          value: name === 'is' ? oneOf(name, value, STATES) : value,
          isNegated,
        });
    } else if (token === '--here') {
      here = true;
    } else {
      typed.push(token);
      if (phrase && isNegated) excluded.push(new Term(phrase, { isQuoted: true }));
      else if (/^-[^\0-@[-`{-\x7f]/.test(token)) excluded.push(new Term(token.slice(1)));
      else words.push({ text: phrase ?? token, isQuoted: phrase !== undefined, isOpen: !closing });
    }
  }

  const fields = [...PLACES.values()].filter(
    (field) => !places.not.has(field) && (places.only.size === 0 || places.only.has(field)),
  );
  const terms = words
    .slice(0, TERM_LIMIT)
    .map(
      ({ text, isQuoted, isOpen }, at) =>
        new Term(text, { isQuoted, isPrefix: isOpen && at === words.length - 1 }),
    );
  const hasWords = (term: Term) => term.words.length > 0;
  return {
    terms: terms.filter(hasWords),
    excluded: excluded.slice(0, TERM_LIMIT).filter(hasWords),
    filters,
    fields: new Set(fields),
    after,
    before,
    here,
    text: typed.join(' '),
  };
}
