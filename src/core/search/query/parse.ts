import { messageOf, RethreadError } from '../../base/errors.ts';
import type { Field } from '../../index/text/passages.ts';
import { SESSION_STATES } from '../../session/state.ts';
import { startOfDay } from './dates.ts';
import { type Range, Term } from './term.ts';

export type FilterName =
  | 'agent'
  | 'machine'
  | 'project'
  | 'dir'
  | 'branch'
  | 'file'
  | 'edited'
  | 'commit'
  | 'blame'
  | 'is';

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
  /** It has so many words that a filter among them may be an accident. */
  readonly isPaste: boolean;
  /** Nothing is guessed: see `parseExactQuery`. */
  readonly isExact?: boolean;
  /** If a `-word` may be an option of a pasted command: the first of them, it with its neighbour, and the terms in that case. */
  readonly asCommand?: { readonly option: string; readonly pair: string; readonly terms: readonly Term[] };
}

interface Word {
  readonly text: string;
  readonly isQuoted: boolean;
  readonly isOpen: boolean;
  readonly isNegated: boolean;
}

const QUERY_LIMIT = 10_000;
/** Words past this many narrow a search no further, and are left out. */
const TERM_LIMIT = 40;
/** Among this many words, what looks like a wrong filter is taken to be part of a paste. */
const PASTED_WORDS = 4;
const LITERAL_READINGS = 6;

const PLACES = new Map<string, Field>([
  ['titles', 'title'],
  ['prompts', 'prompt'],
  ['replies', 'reply'],
  ['tools', 'tool'],
  ['reasoning', 'reasoning'],
]);
const STATES = [
  'favorite',
  'scripted',
  'archived',
  'gone',
  'fork',
  'subagent',
  'continuation',
  ...SESSION_STATES,
];

// A quote opens a phrase only at the start of a word, and only if it is closed or still being typed.
const TOKEN =
  /(-?)(?:(agent|machine|project|dir|branch|file|edited|commit|blame|in|is|after|before):(?!\/\/)(?:["“]([^"”]*)["”]?|(\S+))|["“]([^"”]+)(["”]|$))|\S+/g;

function oneOf(filter: string, value: string, allowed: readonly string[]): string {
  const found = allowed.find((name) => name === value || name === `${value}s`);
  if (found) return found;
  throw new RethreadError(
    'usage',
    `${filter}:${value} is not known. Use ${allowed.map((name) => `${filter}:${name}`).join(', ')}.`,
  );
}

const hasWords = (term: Term) => term.words.length > 0;

/** Symbols between words are left out. By themselves, they are what is searched for. */
function termsOf(words: readonly Word[]): Term[] {
  const terms = words
    .slice(0, TERM_LIMIT)
    .map(
      ({ text, isQuoted, isOpen }, at) =>
        new Term(text, { isQuoted, isPrefix: isOpen && at === words.length - 1 }),
    );
  if (terms.some(hasWords)) return terms.filter(hasWords);
  const bare = new Term(terms.map(({ text }) => text).join(' '));
  // A quote by itself is a phrase about to be typed.
  return /[^"“]/.test(bare.symbols) ? [bare] : [];
}

function asCommand(words: readonly Word[]): Query['asCommand'] {
  const at = words.findIndex(({ isNegated }) => isNegated);
  if (at < 0 || words.some(({ isNegated, isQuoted }) => isNegated && isQuoted)) return undefined;
  const pair = words.slice(Math.max(0, at - 1)).slice(0, 2);
  return { option: words[at]!.text, pair: pair.map(({ text }) => text).join(' '), terms: termsOf(words) };
}

/** A filter as it is typed. The language has no escapes, so a value with a quotation mark stands bare. */
export function filterText(name: FilterName | 'after' | 'before', value: string): string {
  if (!/["”]/.test(value)) return `${name}:"${value}"`;
  if (!/^["“]|^\/\/|\s/.test(value)) return `${name}:${value}`;
  throw new RethreadError('usage', `A ${name}: filter cannot hold the quotation mark in ${value}.`);
}

const tokensOf = (input: string) => [...input.matchAll(TOKEN)];

const isFilterNamed = ([, minus, name]: RegExpExecArray, names: readonly string[]) =>
  !minus && name !== undefined && names.includes(name);

/** The filters of these names in a query, as `agent:codex`, without quotes. Negated ones are left out. */
export const filtersIn = (input: string, names: readonly string[]): string[] =>
  tokensOf(input)
    .filter((token) => isFilterNamed(token, names))
    .map(([, , name, quoted, bare]) => `${name}:${quoted ?? bare}`);

/** The query with `filter` in place of those of these names. It goes first, so that the last word can be typed on. */
export function withFilter(input: string, names: readonly string[], filter = ''): string {
  let rest = input;
  for (const token of tokensOf(input).reverse())
    if (isFilterNamed(token, names))
      rest = rest.slice(0, token.index) + rest.slice(token.index + token[0].length).trimStart();
  return `${filter} ${rest.trimStart()}`.trimStart();
}

/**
 * Ways to take a query's filters for text, most text first. Those at its ends may have been added to a paste, and may
 * stay filters. `loose` is for filters between words, and does not ask for the very text.
 */
export function readingsAsText(input: string): { literal: (() => Query)[]; loose?: () => Query } {
  const tokens = tokensOf(input).filter(([token]) => token !== '--here');
  // That nothing is waiting, say, is an answer.
  if (tokens.every(([, , name]) => name === 'is')) return { literal: [] };
  const isFilter = tokens.map(([, , name]) => name !== undefined);
  const firstWord = isFilter.includes(false) ? isFilter.indexOf(false) : tokens.length - 1;
  const lastWord = Math.max(0, isFilter.lastIndexOf(false));
  const reading = (first: number, last: number, isLiteral: boolean) => () => {
    const [start, end] = [
      tokens[first]?.index ?? 0,
      (tokens[last]?.index ?? 0) + (tokens[last]?.[0].length ?? 0),
    ];
    const query = parseQuery(input, new Date(), [start, end]);
    if (!isLiteral) return query;
    const terms = [new Term(input.slice(start, end), { isLiteral, isPrefix: true })];
    return { ...query, terms, excluded: [], asCommand: undefined };
  };
  const hasFilter = (first: number, last: number) => isFilter.slice(first, last + 1).includes(true);
  const literal = [];
  for (let first = 0; first <= Math.min(firstWord, LITERAL_READINGS); first++) {
    for (let last = tokens.length - 1; last >= lastWord && literal.length < LITERAL_READINGS; last--)
      if (hasFilter(first, last)) literal.push(reading(first, last, true));
  }
  const isPaste = isFilter.filter((is) => !is).length >= PASTED_WORDS;
  return {
    literal,
    loose: isPaste && hasFilter(firstWord, lastWord) ? reading(firstWord, lastWord, false) : undefined,
  };
}

/** Anything that is not a filter, a quoted phrase or a `-word` is text, and so is a filter that starts within `asText`. */
export function parseQuery(input: string, now = new Date(), asText: Range = [0, 0], isExact = false): Query {
  if (input.length > QUERY_LIMIT)
    throw new RethreadError('usage', `A query may have at most ${QUERY_LIMIT} characters.`);
  const words: Word[] = [];
  const filters: Filter[] = [];
  const typed: string[] = [];
  const places = { only: new Set<Field | undefined>(), not: new Set<Field | undefined>() };
  let [after, before, here] = [-Infinity, Infinity, false];
  const addFilter = (name: string, value: string, isNegated: boolean) => {
    if (name === 'after' || name === 'before') {
      const day = startOfDay(name, value, now);
      if ((name === 'after') === isNegated) before = Math.min(before, day);
      else after = Math.max(after, day);
    } else if (name === 'in') {
      places[isNegated ? 'not' : 'only'].add(PLACES.get(oneOf(name, value, [...PLACES.keys()])));
    } else if (value) {
      filters.push({
        name: name as FilterName,
        value: name === 'is' ? oneOf(name, value, STATES) : value,
        isNegated,
      });
    }
  };

  const tokens = tokensOf(input);
  const isPaste = !isExact && tokens.filter(([, , name]) => !name).length >= PASTED_WORDS;
  for (const match of tokens) {
    const [token, minus, filter, quotedValue, bareValue, phrase, closing] = match;
    const name = match.index >= asText[0] && match.index < asText[1] ? undefined : filter;
    try {
      if (name) addFilter(name, quotedValue ?? bareValue ?? '', minus === '-');
      here ||= token === '--here';
      if (name || token === '--here') continue;
    } catch (error) {
      if (!isPaste) throw new RethreadError('usage', `${messageOf(error)} In quotes, it is text.`);
    }
    typed.push(token);
    const isQuoted = phrase !== undefined;
    const isNegated = isQuoted ? minus === '-' : /^-[^\0-@[-`{-\x7f]/.test(token);
    words.push({ text: phrase ?? token, isQuoted, isOpen: !closing, isNegated });
  }

  const fields = [...PLACES.values()].filter(
    (field) => !places.not.has(field) && (places.only.size === 0 || places.only.has(field)),
  );
  const excluded = words
    .filter(({ isNegated }) => isNegated)
    .slice(0, TERM_LIMIT)
    .map(({ text, isQuoted }) => new Term(isQuoted ? text : text.slice(1), { isQuoted }));
  return {
    terms: termsOf(words.filter(({ isNegated }) => !isNegated)),
    excluded: excluded.filter((term) => hasWords(term) || term.symbols),
    filters,
    fields: new Set(fields),
    after,
    before,
    here,
    isPaste,
    text: typed.join(' '),
    asCommand: asCommand(words),
  };
}

/**
 * For a query that selects sessions to act on. Every word is required, as typed, and a wrong filter is always an error.
 * An excluded word still covers its other forms, so that this never selects what a search would leave out.
 */
export function parseExactQuery(input: string): Query {
  const query = parseQuery(input, new Date(), [0, 0], true);
  if (tokensOf(input).length > TERM_LIMIT)
    throw new RethreadError('usage', `An exact query may have at most ${TERM_LIMIT} words.`);
  const terms = query.terms.map(({ text }) => new Term(text, { isQuoted: true }));
  return { ...query, terms, isExact: true, asCommand: undefined };
}
