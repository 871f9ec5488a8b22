// The first half of ranking: scores from the index alone, for every session that may match.
import type { SessionRow } from '../query/filters.ts';
import { type Roster, STATE } from '../query/roster.ts';
import { Term } from '../query/term.ts';
import { DOCUMENT_SIZE } from '../words/segment-table.ts';
import { type Spacing, Together } from '../words/together.ts';
import type { Pattern } from '../words/word-index.ts';
import type { Budget } from './budget.ts';
import { type Lookup, patternsOf } from './lookup.ts';
import { type Presence, WEIGHTS } from './presence.ts';
import type { TitleMatches } from './titles.ts';

export interface WeighedTerm extends Presence {
  readonly term: Term;
  /** Its share of the query: rare words have more. */
  readonly weight: number;
  readonly inTitles: TitleMatches;
}

export interface Candidate {
  readonly row: SessionRow;
  readonly score: number;
  /** A conversation document that has the words together. */
  readonly together?: number;
  readonly hasPhrase: boolean;
}

const PHRASE_BONUS = 8;
const NEAR_BONUS = 3;
/** For the whole query in tool text: below the same in conversation, above its words merely close together. */
const PASTED_SCORE = 19;
const SAME_DOCUMENT_BONUS = 2;
const NEAR_WORDS = 4;
/** Only a query of the commonest words runs into this, and their closeness says little. */
const POSITION_BUDGET = 100_000;
const HURRIED_LISTS = 100;
const MONTH = 30 * 86_400_000;
/** A sort key is a score in these steps, followed by the number of its row. Together they fit a double. */
const [SCORE_STEPS, ROW_LIMIT] = [2 ** 23, 2 ** 23];

export type Occurrence = Omit<WeighedTerm, 'term' | 'weight'>;

/** Rarest first. */
export function weighTerms(
  terms: readonly Term[],
  occurrenceOf: (term: Term) => Occurrence,
  total: number,
): WeighedTerm[] {
  const found = terms.map((term) => {
    const occurrence = occurrenceOf(term);
    const sessions = Math.max(occurrence.spread, occurrence.inTitles.count);
    return { ...occurrence, term, rarity: Math.log(1 + (total + 1) / (sessions + 0.5)) ** 2 };
  });
  const sum = found.reduce((weight, { rarity }) => weight + rarity, 0);
  return found
    .map(({ term, strengths, scores, last, before, spread, inTitles, rarity }) => {
      return { term, strengths, scores, last, before, spread, inTitles, weight: rarity / sum };
    })
    .sort((a, b) => b.weight - a.weight);
}

/** How much of the query a conversation document holds, from 0 to 1. */
export function shareOf(terms: readonly WeighedTerm[], document: number): number {
  let share = 0;
  for (let at = 0; at < terms.length; at++) {
    const strength = terms[at]!.strengths[document]!;
    if (strength !== 0) share += terms[at]!.weight * (0.8 + 0.2 * strength);
  }
  return share;
}

/** By source, the share of its best conversation document that has the rarest word. */
function bestShares(terms: readonly WeighedTerm[], { words }: Lookup): Float32Array {
  const { numbers, saidCount, sourceLimit } = words.documents;
  const best = new Float32Array(sourceLimit);
  const rarest = terms[0]?.strengths;
  for (let document = 0; rarest && document < saidCount; document++) {
    if (rarest[document] === 0) continue;
    const source = numbers[document * DOCUMENT_SIZE + 1]!;
    best[source] = Math.max(best[source]!, shareOf(terms, document));
  }
  return best;
}

/** The whole query as one phrase. */
export const phraseOf = (terms: readonly Term[]): Term =>
  new Term(terms.map((term) => term.text).join(' '), { isQuoted: true, isPrefix: terms.at(-1)?.isPrefix });

type Closeness = Map<number, { document: number; bonus: number }>;

/** Sources whose conversation has the words as a phrase, or close together. */
function closeness({ terms, phrase, lookup, budget }: Scoring, among: Uint8Array): Closeness {
  const { words } = lookup;
  const close: Closeness = new Map();
  const mark = (patterns: Pattern[], spacing: Spacing, positions: number, bonus: number) => {
    const together = new Together(words, patterns, spacing);
    const counts = words.newCounts('conversation');
    for (const span of lookup.spans()) {
      if (together.cost.positions >= positions || (together.cost.lists > HURRIED_LISTS && budget.putsOff()))
        break;
      together.count(span, counts, among);
      for (let document = span.first; document < span.end; document++) {
        if (counts[document] !== 0 && terms.every(({ strengths }) => strengths[document]))
          close.set(words.documents.sourceOf(document), { document, bonus });
      }
    }
  };
  // A short prefix stands for too many words to place them all.
  const isOpen = (term: Term) => term.isPrefix && (term.words.at(-1) ?? '').length > 3;
  const telling = terms
    .slice(0, NEAR_WORDS)
    .flatMap(({ term }) => patternsOf(term.words, isOpen(term)).slice(-1));
  mark(telling, { isOrdered: false, slack: 6 + 2 * terms.length }, POSITION_BUDGET, NEAR_BONUS);
  mark(patternsOf(phrase.words, isOpen(phrase)), { isOrdered: true }, POSITION_BUDGET * 2, PHRASE_BONUS);
  return close;
}

export interface Scoring {
  readonly terms: readonly WeighedTerm[];
  readonly phrase: Term;
  /** Which terms a session must have. */
  readonly isRequired: (term: Term) => boolean;
  readonly lookup: Lookup;
  readonly budget: Budget;
}

/** How many sessions have all the terms, counted up to `enough`. */
export function countWithAll({ sources }: Roster, terms: readonly WeighedTerm[], enough: number): number {
  let count = 0;
  for (let at = 0; at < sources.length && count < enough; at++) {
    const source = sources[at]!;
    let had = 0;
    while (had < terms.length && (terms[had]!.last[source] !== 0 || terms[had]!.inTitles.has[source] !== 0))
      had++;
    if (had === terms.length) count++;
  }
  return count;
}

/** Adds a term's weighted score to each session's sum, or `missing` if the session lacks it. */
function addTerm(
  sums: Float64Array,
  sources: readonly number[],
  weighed: WeighedTerm,
  missing: number,
): void {
  const { scores, inTitles, weight } = weighed;
  const { has } = inTitles;
  const { title, conversation } = WEIGHTS;
  for (let at = 0; at < sums.length; at++) {
    const source = sources[at]!;
    const own = scores[source]!;
    const score = has[source] === 0 ? own : title + (own > conversation ? own - conversation : 0);
    sums[at]! += score === 0 ? missing : score * weight;
  }
}

function favourRecent(scores: Float64Array, { updatedAt, states }: Roster): void {
  const [now, subagent] = [Date.now(), STATE.subagent];
  for (let at = 0; at < scores.length; at++) {
    if (scores[at]! <= 0) continue;
    const freshness = updatedAt[at]! < now ? MONTH / (MONTH + now - updatedAt[at]!) : 1;
    scores[at]! *= (1 + 0.04 * freshness) * (states[at]! & subagent ? 0.9 : 1);
  }
}

/** The sessions that may match, best first. Only those that are asked for become objects. */
export class Candidates {
  readonly #roster: Roster;
  /** By place in the roster, which also settles ties. Not above 0 for one that does not match. */
  readonly #scores: Float64Array;
  readonly #close?: Closeness;
  #keys: Float64Array;

  constructor(roster: Roster, scoring: Scoring) {
    const scores = new Float64Array(roster.sources.length);
    for (const weighed of scoring.terms)
      addTerm(scores, roster.sources, weighed, scoring.isRequired(weighed.term) ? -Infinity : 0);
    this.#roster = roster;
    this.#scores = scores;
    // A long session has every word somewhere, so words that stand together count for more.
    if (scoring.terms.length > 1 && scores.some((score) => score > 0))
      this.#close = this.#addCloseness(scoring);
    favourRecent(scores, roster);
    this.#keys = sortKeys(scores);
  }

  #addCloseness(scoring: Scoring): Closeness {
    const [{ sources }, scores] = [this.#roster, this.#scores];
    const among = new Uint8Array(scoring.lookup.words.documents.sourceLimit);
    for (let at = 0; at < scores.length; at++) if (scores[at]! > 0) among[sources[at]!] = 1;
    const close = closeness(scoring, among);
    const shares = bestShares(scoring.terms, scoring.lookup);
    for (let at = 0; at < scores.length; at++) {
      if (scores[at]! <= 0) continue;
      const source = sources[at]!;
      scores[at]! += SAME_DOCUMENT_BONUS * (shares[source] ?? 0) + (close.get(source)?.bonus ?? 0);
    }
    return close;
  }

  /** The row with this ref, if it is a candidate. */
  find(ref: string | null): SessionRow | undefined {
    const at = ref === null ? -1 : this.#roster.placeOf(ref);
    return (this.#scores[at] ?? 0) > 0 ? this.#roster.row(at) : undefined;
  }

  /** Moves up the sources that have the whole query in their tool text, and keeps their order. */
  raisePasted(sources: ReadonlyMap<number, unknown>): void {
    if (sources.size === 0) return;
    const scores = this.#scores;
    this.#roster.sources.forEach((source, at) => {
      if (sources.has(source)) scores[at] = Math.max(scores[at]!, PASTED_SCORE + scores[at]! / 1000);
    });
    this.#keys = sortKeys(scores);
  }

  *[Symbol.iterator](): Generator<Candidate, undefined> {
    for (const key of this.#keys) {
      const at = key % ROW_LIMIT;
      const row = this.#roster.row(at);
      const together = this.#close?.get(row.source);
      const hasPhrase = together?.bonus === PHRASE_BONUS;
      yield { row, score: this.#scores[at]!, together: together?.document, hasPhrase };
    }
  }
}

/** Sorting numbers needs no comparison function, and is many times quicker for that. */
function sortKeys(scores: Float64Array): Float64Array {
  const keys = new Float64Array(scores.length);
  let count = 0;
  for (let at = 0; at < scores.length; at++)
    if (scores[at]! > 0) keys[count++] = (2 ** 30 - ((scores[at]! * SCORE_STEPS) | 0)) * ROW_LIMIT + at;
  return keys.subarray(0, count).sort();
}
