// The scoring model. docs/search.md describes it, and `npm run bench -- --only ranking` measures a change to it.
//
//   score of a session = for each term: presence + density + title + branch
//                      + for having all the terms: in the session, and in its title
//                      + the score of its best passage: mentions, pairs, and the query word for word
import { Searchable, type Term } from '../query/term.ts';
import { AS_TYPED, type Matches, PLACE } from './lookup.ts';

export const WEIGHTS = {
  /** For having a term at all. It decides between sessions that have it only in tool text or reasoning. */
  presence: 0.1,
  /** For how much of the conversation is about a term. */
  density: 0.33,
  /** For a term in the title, and for one in the name of the git branch. */
  name: 0.15,
  /** For having all the terms. It grows with the square of the rarest's rarity, so that an error code or a name decides. */
  allTerms: 0.05,
  allInTitle: 0.4,
  /** For a term in the best passage. */
  passage: 0.5,
  /** In a passage, for two neighbours of the query that stand close together. */
  pair: 0.2,
  /** In a passage that has the whole query word for word, for each word after the first. */
  verbatim: 0.25,
  /** What a mention in a prompt, and in tool text, counts as in a passage. One in a reply counts 1. */
  prompt: 2,
  tool: 0.3,
} as const;

/** By `PLACE`, the share of the weight for presence. */
const PRESENCE = [0, 0.6, 0.8, 1];
const PRESENCE_OFF_BRANCH = 0.4;
/** How far a session's length is held against its mentions, as BM25's `b`. */
const LENGTH_EFFECT = 0.9;
/** Density is log 2 at this many mentions, in a conversation of average length. */
const USUAL_MENTIONS = 4;
/** BM25's `k1`: further mentions in a passage add less and less. */
const SATURATION = 1.2;
const RARE = { sessions: 3, share: 0.03 };
const VERBATIM_WORD_LIMIT = 6;
const MONTH_MS = 30 * 86_400_000;
const [RECENCY, SUBAGENT] = [0.04, 0.9];

export interface ScoredTerm {
  readonly term: Term;
  readonly matches: Matches;
  /** 1 by source. */
  readonly inTitle: Uint8Array;
  /** Higher for a rare term, but less so than `rarity`: people often recall a rare word that the session never used. */
  readonly weight: number;
  /** BM25's inverse document frequency, counting sessions that have the term anywhere. */
  readonly rarity: number;
  /** So few sessions have it that it is likely what the query is after. */
  readonly isRare: boolean;
}

/** `sources` are the sessions that are searched, so a word that is common in one project weighs little there. */
export function scoredTerm(
  term: Term,
  matches: Matches,
  inTitle: Uint8Array,
  sources: readonly number[],
): ScoredTerm {
  const { places } = matches;
  let [inConversation, anywhere] = [0, 0];
  for (let at = 0; at < sources.length; at++) {
    const place = inTitle[sources[at]!] === 1 ? PLACE.conversation : places[sources[at]!];
    if (place === PLACE.conversation) inConversation++;
    if (place !== PLACE.none) anywhere++;
  }
  const weight = Math.sqrt(Math.log(1 + sources.length / (inConversation + 0.5)));
  const rarity = Math.log(1 + (sources.length - anywhere + 0.5) / (anywhere + 0.5));
  return {
    term,
    matches,
    inTitle,
    weight,
    rarity,
    isRare: anywhere <= Math.max(RARE.sessions, RARE.share * sources.length),
  };
}

/** What the index gives: all but the branch and the passage. `length` is the conversation's, as a multiple of the average. */
export function sessionScore(terms: readonly ScoredTerm[], source: number, length: number): number {
  const usualCount = USUAL_MENTIONS * AS_TYPED * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length);
  let score = 0;
  let weights = 0;
  let rarest = 0;
  let hasAll = true;
  let hasAllInTitle = true;
  for (let at = 0; at < terms.length; at++) {
    const { matches, inTitle, weight, rarity } = terms[at]!;
    const isInTitle = inTitle[source] === 1;
    const presence = isInTitle ? 1 : PRESENCE[matches.places[source]!]!;
    score += WEIGHTS.presence * rarity * presence;
    score += WEIGHTS.density * weight * Math.log(1 + matches.totals[source]! / usualCount);
    if (isInTitle) score += WEIGHTS.name * weight;
    weights += weight;
    rarest = Math.max(rarest, rarity);
    hasAll &&= presence > 0;
    hasAllInTitle &&= isInTitle;
  }
  return (
    score + (hasAll ? WEIGHTS.allTerms * rarest ** 2 : 0) + (hasAllInTitle ? WEIGHTS.allInTitle * weights : 0)
  );
}

export function branchScore(terms: readonly ScoredTerm[], gitBranch: string | null): number {
  const name = new Searchable(gitBranch ?? '');
  return terms.reduce((score, { term, weight }) => score + (term.next(name) ? WEIGHTS.name * weight : 0), 0);
}

/** The whole score of a session whose match is on an abandoned branch or in an earlier revision. */
export const offBranchScore = (terms: readonly ScoredTerm[]): number =>
  terms.reduce((score, { rarity }) => score + WEIGHTS.presence * PRESENCE_OFF_BRANCH * rarity, 0);

/** For a term that a passage mentions so many times. */
export const mentionScore = (weight: number, mentions: number): number =>
  (WEIGHTS.passage * weight * mentions) / (mentions + SATURATION);

export const pairScore = (first: ScoredTerm, second: ScoredTerm): number =>
  (WEIGHTS.pair * (first.weight + second.weight)) / 2;

export const verbatimScore = (terms: readonly ScoredTerm[], phrase: Term): number =>
  WEIGHTS.verbatim *
  (Math.min(phrase.words.length, VERBATIM_WORD_LIMIT) - 1) *
  terms.reduce((sum, { weight }) => sum + weight, 0);

/** Multiplies the score, and mostly settles ties. */
export const priorOf = (ageMs: number, isSubagent: boolean): number =>
  (1 + (RECENCY * MONTH_MS) / (MONTH_MS + Math.max(0, ageMs))) * (isSubagent ? SUBAGENT : 1);
