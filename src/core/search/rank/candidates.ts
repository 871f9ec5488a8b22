// The first half of ranking: scores from the index alone, for every session that may match.
import type { SessionRow } from '../query/filters.ts';
import { type Searchable, Term } from '../query/term.ts';
import { chunkOfWork, fieldOfWork, type Lookup, type Presence } from './lookup.ts';

export interface WeighedTerm {
  readonly term: Term;
  /** Its share of the query: rare words have more. */
  readonly weight: number;
  readonly inTitles: ReadonlySet<SessionRow>;
  readonly presences: ReadonlyMap<number, Presence>;
}

export interface Candidate {
  readonly row: SessionRow;
  score: number;
  /** A conversation chunk that has the words together. */
  readonly together?: number;
  readonly hasPhrase: boolean;
}

/** Each step is larger than all that is added within one. */
export const WEIGHTS = { title: 16, conversation: 8, tool: 3, reasoning: 1.5, otherBranch: 0.5 };
const PHRASE_BONUS = 8;
const NEAR_BONUS = 3;
/** For the whole query in tool text: below the same in conversation, above its words merely close together. */
export const PASTED_SCORE = 19;
const SAME_CHUNK_BONUS = 2;
const EXACT_BONUS = 2;
const MONTH = 30 * 86_400_000;

/** Rarest first. */
export function weighTerms(
  terms: readonly Term[],
  lookup: Lookup,
  titles: ReadonlyMap<SessionRow, Searchable>,
  total: number,
): WeighedTerm[] {
  const found = terms.map((term) => {
    const presences = lookup.presences(term);
    const inTitles = new Set<SessionRow>();
    for (const [row, title] of titles) if (term.find(title).length > 0) inTitles.add(row);
    let spoken = 0;
    for (const presence of presences.values()) spoken += presence.conversation.size > 0 ? 1 : 0.25;
    return {
      term,
      presences,
      inTitles,
      rarity: Math.log(1 + (total + 1) / (Math.max(spoken, inTitles.size) + 0.5)) ** 2,
    };
  });
  const sum = found.reduce((weight, { rarity }) => weight + rarity, 0);
  return found
    .map(({ rarity, ...rest }) => ({ ...rest, weight: rarity / sum }))
    .sort((a, b) => b.weight - a.weight);
}

function termScore({ inTitles, presences }: WeighedTerm, row: SessionRow): number {
  const presence = presences.get(row.source);
  let strength = 0;
  for (const one of presence?.conversation.values() ?? []) strength = Math.max(strength, one);
  const within = 2 * strength + (presence?.exactInConversation ? EXACT_BONUS : 0);
  if (inTitles.has(row)) return WEIGHTS.title + within;
  if (!presence) return 0;
  if (presence.conversation.size > 0) return WEIGHTS.conversation + within;
  return presence.work.some((work) => fieldOfWork(work) === 'tool') ? WEIGHTS.tool : WEIGHTS.reasoning;
}

/** The conversation chunks of a source, by the share of the query that each holds, best first. */
export function chunksByShare(
  terms: readonly WeighedTerm[],
  source: number,
): [chunk: number, share: number][] {
  const shares = new Map<number, number>();
  for (const { presences, weight } of terms) {
    for (const [chunk, strength] of presences.get(source)?.conversation ?? []) {
      shares.set(chunk, (shares.get(chunk) ?? 0) + weight * (0.8 + 0.2 * strength));
    }
  }
  return [...shares].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
}

/** The whole query as one phrase. */
export const phraseOf = (terms: readonly Term[]): Term =>
  new Term(terms.map((term) => term.text).join(' '), { isQuoted: true, isPrefix: terms.at(-1)?.isPrefix });

/** Reading the positions of common words is slow, and their closeness says little. */
const POSITIONS_LIMIT = 12_000;

/** Sources whose conversation has the words as a phrase, or close together. */
function closeness(
  terms: readonly WeighedTerm[],
  phrase: Term,
  lookup: Lookup,
): Map<number, { chunk: number; bonus: number }> {
  const close = new Map<number, { chunk: number; bonus: number }>();
  let rarest = 0;
  for (const presence of terms[0]?.presences.values() ?? []) rarest += presence.conversation.size;
  if (terms.length < 2 || rarest > POSITIONS_LIMIT) return close;
  const mark = (expression: string, bonus: number) => {
    for (const chunk of lookup.conversationChunks(expression))
      close.set(lookup.sourceOf(chunk), { chunk, bonus });
  };
  const telling = terms.slice(0, 4).map(({ term }) => `"${term.words.join(' ')}"`);
  mark(`NEAR(${telling.join(' ')}, ${10 + 2 * terms.length})`, NEAR_BONUS);
  const isShortPrefix = (phrase.words.at(-1) ?? '').length < 4;
  mark(phrase.expression({ hasPositions: true, loosely: !isShortPrefix }), PHRASE_BONUS);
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
  const close = closeness(terms, phrase, lookup);
  const now = Date.now();
  const candidates: Candidate[] = [];
  const scoreOf = (row: SessionRow) => {
    let sum = 0;
    for (const weighed of terms) {
      const score = termScore(weighed, row);
      if (score === 0 && isRequired(weighed.term)) return 0;
      sum += score * weighed.weight;
    }
    return sum;
  };
  for (const row of rows) {
    let score = scoreOf(row);
    if (score === 0) continue;
    const together = close.get(row.source);
    // A long session has every word somewhere.
    if (terms.length > 1)
      score += SAME_CHUNK_BONUS * (chunksByShare(terms, row.source)[0]?.[1] ?? 0) + (together?.bonus ?? 0);
    const freshness = MONTH / (MONTH + Math.max(0, now - row.updatedAt));
    score *= (1 + 0.04 * freshness) * (row.relation === 'subagent' ? 0.9 : 1);
    candidates.push({ row, score, together: together?.chunk, hasPhrase: together?.bonus === PHRASE_BONUS });
  }
  return candidates.sort((a, b) => b.score - a.score || b.row.updatedAt - a.row.updatedAt);
}

/** Rows of tool text that have every word of a phrase, by source. */
export function workWithWords(phrase: Term, lookup: Lookup): Map<number, number[]> {
  const rows = new Map<number, number[]>();
  for (const row of lookup.workRows(phrase.expression({ hasPositions: false, loosely: true }))) {
    const source = lookup.sourceOf(chunkOfWork(row));
    rows.set(source, [...(rows.get(source) ?? []), row]);
  }
  return rows;
}
