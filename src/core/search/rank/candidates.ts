// The first half of ranking: scores from the index alone, for every session that may match.
import type { SessionRow } from '../query/filters.ts';
import { Term } from '../query/term.ts';
import { type Spacing, Together } from '../words/together.ts';
import type { Pattern } from '../words/word-index.ts';
import type { Budget } from './budget.ts';
import { type Lookup, patternsOf } from './lookup.ts';
import { type Presence, WEIGHTS } from './presence.ts';

export interface WeighedTerm extends Presence {
  readonly term: Term;
  /** Its share of the query: rare words have more. */
  readonly weight: number;
  /** The sources whose title has it. */
  readonly inTitles: ReadonlySet<number>;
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
    const sessions = Math.max(occurrence.spread, occurrence.inTitles.size);
    return { ...occurrence, term, rarity: Math.log(1 + (total + 1) / (sessions + 0.5)) ** 2 };
  });
  const sum = found.reduce((weight, { rarity }) => weight + rarity, 0);
  return found
    .map(({ term, strengths, scores, spread, inTitles, rarity }) => {
      return { term, strengths, scores, spread, inTitles, weight: rarity / sum };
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
  const { sources, saidCount, sourceLimit } = words.documents;
  const best = new Float32Array(sourceLimit);
  const rarest = terms[0]?.strengths;
  for (let document = 0; rarest && document < saidCount; document++) {
    if (rarest[document] === 0) continue;
    const source = sources[document]!;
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
          close.set(words.documents.sources[document] ?? 0, { document, bonus });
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

/** By row, the weighted sum of its terms' scores: -Infinity if it lacks one that is required. */
export function sumTerms(
  rows: readonly SessionRow[],
  { terms, isRequired }: Pick<Scoring, 'terms' | 'isRequired'>,
): Float64Array {
  const sums = new Float64Array(rows.length);
  const { title, conversation } = WEIGHTS;
  for (const { term, scores, inTitles, weight } of terms) {
    const missing = isRequired(term) ? -Infinity : 0;
    for (let at = 0; at < sums.length; at++) {
      if (sums[at]! < 0) continue;
      const { source } = rows[at]!;
      const own = scores[source] ?? 0;
      const score = inTitles.has(source) ? title + (own > conversation ? own - conversation : 0) : own;
      sums[at]! += score === 0 ? missing : score * weight;
    }
  }
  return sums;
}

/** The sessions that may match, best first. Only those that are asked for become objects. */
export class Candidates {
  readonly #rows: readonly SessionRow[];
  /** By row. Not above 0 for one that does not match. */
  readonly #scores: Float64Array;
  readonly #close?: Closeness;
  #keys: Float64Array;

  /** `rows` are latest first, which settles ties. */
  constructor(rows: readonly SessionRow[], scoring: Scoring) {
    const scores = sumTerms(rows, scoring);
    this.#rows = rows;
    this.#scores = scores;
    // A long session has every word somewhere, so words that stand together count for more.
    if (scoring.terms.length > 1 && scores.some((score) => score > 0))
      this.#close = this.#addCloseness(scoring);
    const now = Date.now();
    for (let at = 0; at < scores.length; at++) {
      if (scores[at]! <= 0) continue;
      const { updatedAt, relation } = rows[at]!;
      const freshness = updatedAt < now ? MONTH / (MONTH + now - updatedAt) : 1;
      scores[at]! *= (1 + 0.04 * freshness) * (relation === 'subagent' ? 0.9 : 1);
    }
    this.#keys = sortKeys(scores);
  }

  #addCloseness(scoring: Scoring): Closeness {
    const [rows, scores] = [this.#rows, this.#scores];
    const among = new Uint8Array(scoring.lookup.words.documents.sourceLimit);
    for (let at = 0; at < scores.length; at++) if (scores[at]! > 0) among[rows[at]!.source] = 1;
    const close = closeness(scoring, among);
    const shares = bestShares(scoring.terms, scoring.lookup);
    for (let at = 0; at < scores.length; at++) {
      if (scores[at]! <= 0) continue;
      const { source } = rows[at]!;
      scores[at]! += SAME_DOCUMENT_BONUS * (shares[source] ?? 0) + (close.get(source)?.bonus ?? 0);
    }
    return close;
  }

  /** The row with this ref, if it is a candidate. */
  find(ref: string | null): SessionRow | undefined {
    const at = this.#rows.findIndex((row) => row.ref === ref);
    return (this.#scores[at] ?? 0) > 0 ? this.#rows[at] : undefined;
  }

  /** Moves up the sources that have the whole query in their tool text, and keeps their order. */
  raisePasted(sources: ReadonlyMap<number, unknown>): void {
    if (sources.size === 0) return;
    const scores = this.#scores;
    this.#rows.forEach(({ source }, at) => {
      if (sources.has(source)) scores[at] = Math.max(scores[at]!, PASTED_SCORE + scores[at]! / 1000);
    });
    this.#keys = sortKeys(scores);
  }

  *[Symbol.iterator](): Generator<Candidate, undefined> {
    for (const key of this.#keys) {
      const at = key % ROW_LIMIT;
      const row = this.#rows[at]!;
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
