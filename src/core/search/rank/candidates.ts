// The first half of ranking: scores from the index alone, for every session that may match.
import { type Roster, STATE, type SessionRow } from '../../index/roster.ts';
import { DOCUMENT_SIZE } from '../../index/words/segment-table.ts';
import { Term } from '../query/term.ts';
import { type Closeness, closeness, PHRASE_BONUS, type Wording } from './closeness.ts';
import type { Lookup } from './lookup.ts';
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

/** For the whole query in tool text: below the same in conversation, above its words merely close together. */
const PASTED_SCORE = 19;
const SAME_DOCUMENT_BONUS = 2;
const MONTH = 30 * 86_400_000;
/** A sort key is a score in these steps, followed by the number of its row. Together they fit a double. */
const [SCORE_STEPS, ROW_LIMIT] = [2 ** 23, 2 ** 23];
/** Of the latest so many sessions, so many are among the best few. */
const SAMPLE = { size: 512, best: 32 };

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
    const share = shareOf(terms, document);
    if (share > best[source]!) best[source] = share;
  }
  return best;
}

/** The whole query as one phrase. */
export const phraseOf = (terms: readonly Term[]): Term =>
  new Term(terms.map((term) => term.text).join(' '), { isQuoted: true, isPrefix: terms.at(-1)?.isPrefix });

export interface Scoring extends Wording {
  readonly terms: readonly WeighedTerm[];
  /** Which terms a session must have. */
  readonly isRequired: (term: Term) => boolean;
}

// The loops over all sessions are functions of their own, so that V8 compiles each early, and once.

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

function matchingSources(scores: Float64Array, sources: readonly number[], sourceLimit: number): Uint8Array {
  const matching = new Uint8Array(sourceLimit);
  for (let at = 0; at < scores.length; at++) if (scores[at]! > 0) matching[sources[at]!] = 1;
  return matching;
}

function addBonuses(
  scores: Float64Array,
  sources: readonly number[],
  shares: Float32Array,
  bonuses: Uint8Array,
): void {
  for (let at = 0; at < scores.length; at++)
    if (scores[at]! > 0) scores[at]! += SAME_DOCUMENT_BONUS * shares[sources[at]!]! + bonuses[sources[at]!]!;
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
  #keys: readonly Float64Array[];

  constructor(roster: Roster, scoring: Scoring) {
    const scores = new Float64Array(roster.sources.length);
    for (const weighed of scoring.terms)
      addTerm(scores, roster.sources, weighed, scoring.isRequired(weighed.term) ? -Infinity : 0);
    this.#roster = roster;
    this.#scores = scores;
    // A long session has every word somewhere, so words that stand together count for more.
    if (scoring.terms.length > 1 && scores.some((score) => score > 0)) {
      const { terms, lookup } = scoring;
      this.#close = closeness(
        scoring,
        matchingSources(scores, roster.sources, lookup.words.documents.sourceLimit),
      );
      addBonuses(scores, roster.sources, bestShares(terms, lookup), this.#close.bonuses);
    }
    favourRecent(scores, roster);
    this.#keys = sortKeys(scores);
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
    for (const keys of this.#keys) {
      for (const key of keys.sort()) {
        const at = key % ROW_LIMIT;
        const row = this.#roster.row(at);
        const bonus = this.#close?.bonuses[row.source];
        const together = bonus ? this.#close?.documents[row.source] : undefined;
        yield { row, score: this.#scores[at]!, together, hasPhrase: bonus === PHRASE_BONUS };
      }
    }
  }
}

/**
 * Sorting numbers needs no comparison function, and is many times quicker for that. The keys come unsorted, in two
 * parts: the best few, and the rest, which is seldom reached.
 */
function sortKeys(scores: Float64Array): Float64Array[] {
  const least = scores.slice(0, SAMPLE.size).sort().at(-SAMPLE.best) ?? 0;
  const cutoff = Math.floor(Math.max(0, least) * SCORE_STEPS);
  const keys = new Float64Array(scores.length);
  let [best, rest] = [0, keys.length];
  for (let at = 0; at < scores.length; at++) {
    if (scores[at]! <= 0) continue;
    const steps = (scores[at]! * SCORE_STEPS) | 0;
    keys[steps >= cutoff ? best++ : --rest] = (2 ** 30 - steps) * ROW_LIMIT + at;
  }
  return [keys.subarray(0, best), keys.subarray(rest)];
}
