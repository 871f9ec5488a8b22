// The first half of ranking: scores from the index alone, for every session that may match.
import type { SessionRow } from '../query/filters.ts';
import { Term } from '../query/term.ts';
import { isConversation, type Lookup, patternsOf, type Presence, WEIGHTS } from './lookup.ts';

export interface WeighedTerm extends Presence {
  readonly term: Term;
  /** Its share of the query: rare words have more. */
  readonly weight: number;
  readonly inTitles: ReadonlySet<SessionRow>;
}

export interface Candidate {
  readonly row: SessionRow;
  score: number;
  /** A conversation document that has the words together. */
  readonly together?: number;
  readonly hasPhrase: boolean;
}

const PHRASE_BONUS = 8;
const NEAR_BONUS = 3;
/** For the whole query in tool text: below the same in conversation, above its words merely close together. */
export const PASTED_SCORE = 19;
const SAME_DOCUMENT_BONUS = 2;
const NEAR_WORDS = 4;
/** Only a query of the commonest words runs into this, and their closeness says little. */
const POSITION_BUDGET = 100_000;
const MONTH = 30 * 86_400_000;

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
    .map(({ rarity, ...rest }) => ({ ...rest, weight: rarity / sum }))
    .sort((a, b) => b.weight - a.weight);
}

function termScore({ inTitles, scores }: WeighedTerm, row: SessionRow): number {
  const score = scores[row.source] ?? 0;
  return inTitles.has(row) ? WEIGHTS.title + Math.max(0, score - WEIGHTS.conversation) : score;
}

/** How much of the query a document holds, from 0 to 1. */
export function shareOf(terms: readonly WeighedTerm[], document: number): number {
  let share = 0;
  for (const { strengths, weight } of terms)
    if (strengths[document]) share += weight * (0.8 + 0.2 * (strengths[document] ?? 0));
  return share;
}

/** By source, the share of its best conversation document that has the rarest word. */
function bestShares(terms: readonly WeighedTerm[], { words }: Lookup): Float32Array {
  const best = new Float32Array(words.sourceLimit);
  for (let document = 0; document < words.sources.length; document++) {
    const source = words.sources[document] ?? 0;
    if (terms[0]?.strengths[document] && isConversation(words.fieldOf(document)))
      best[source] = Math.max(best[source] ?? 0, shareOf(terms, document));
  }
  return best;
}

/** The whole query as one phrase. */
export const phraseOf = (terms: readonly Term[]): Term =>
  new Term(terms.map((term) => term.text).join(' '), { isQuoted: true, isPrefix: terms.at(-1)?.isPrefix });

/** Sources whose conversation has the words as a phrase, or close together. */
function closeness(
  terms: readonly WeighedTerm[],
  phrase: Term,
  lookup: Lookup,
): Map<number, { document: number; bonus: number }> {
  const { words } = lookup;
  const close = new Map<number, { document: number; bonus: number }>();
  const mark = (counts: Int32Array, bonus: number) => {
    for (let document = 0; document < counts.length; document++) {
      if (counts[document] && terms.every(({ strengths }) => strengths[document]))
        close.set(words.sources[document] ?? 0, { document, bonus });
    }
  };
  // A short prefix stands for too many words to place them all.
  const isOpen = (term: Term) => term.isPrefix && (term.words.at(-1) ?? '').length > 3;
  const telling = terms
    .slice(0, NEAR_WORDS)
    .flatMap(({ term }) => patternsOf(term.words, isOpen(term)).slice(-1));
  mark(
    words.together(
      telling,
      { isOrdered: false, slack: 6 + 2 * terms.length, budget: POSITION_BUDGET },
      words.newCounts(),
    ),
    NEAR_BONUS,
  );
  const whole = patternsOf(phrase.words, isOpen(phrase));
  mark(
    words.together(whole, { isOrdered: true, slack: 0, budget: POSITION_BUDGET * 2 }, words.newCounts()),
    PHRASE_BONUS,
  );
  return close;
}

export interface Scoring {
  readonly terms: readonly WeighedTerm[];
  readonly phrase: Term;
  /** Which terms a session must have. */
  readonly isRequired: (term: Term) => boolean;
  readonly lookup: Lookup;
}

/** Best first. */
export function scoreCandidates(
  rows: readonly SessionRow[],
  { terms, phrase, isRequired, lookup }: Scoring,
): Candidate[] {
  const scoreOf = (row: SessionRow) => {
    let sum = 0;
    for (const weighed of terms) {
      const score = termScore(weighed, row);
      if (score === 0 && isRequired(weighed.term)) return 0;
      sum += score * weighed.weight;
    }
    return sum;
  };
  const matching = rows.filter((row) => scoreOf(row) > 0);
  // A long session has every word somewhere, so words that stand together count for more.
  const isSeveral = terms.length > 1 && matching.length > 0;
  const close = isSeveral ? closeness(terms, phrase, lookup) : undefined;
  const shares = isSeveral ? bestShares(terms, lookup) : undefined;
  const now = Date.now();
  const candidates = matching.map((row): Candidate => {
    const together = close?.get(row.source);
    const score = scoreOf(row) + SAME_DOCUMENT_BONUS * (shares?.[row.source] ?? 0) + (together?.bonus ?? 0);
    const freshness = MONTH / (MONTH + Math.max(0, now - row.updatedAt));
    const factor = (1 + 0.04 * freshness) * (row.relation === 'subagent' ? 0.9 : 1);
    return {
      row,
      score: score * factor,
      together: together?.document,
      hasPhrase: together?.bonus === PHRASE_BONUS,
    };
  });
  return candidates.sort((a, b) => b.score - a.score || b.row.updatedAt - a.row.updatedAt);
}
