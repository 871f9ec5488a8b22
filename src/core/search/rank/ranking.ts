import type { OtherBranch } from '../../session/model.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { SessionRow } from '../query/filters.ts';
import type { Term } from '../query/term.ts';
import type { Field } from '../text/passages.ts';
import { type Candidate, PASTED_SCORE, scoreCandidates, type WeighedTerm } from './candidates.ts';
import type { Evidence, Inspector } from './evidence.ts';
import { type Lookup, patternsOf, WEIGHTS } from './lookup.ts';
import { type Snippet, snippetAt } from './snippet.ts';

export interface Match extends Snippet {
  readonly matchedIn: Field;
  readonly messageId: string | null;
  /** Of the matching entry within its session. Null if only the title matches. */
  readonly position: number | null;
  /** Set if the match is not on the current branch. */
  readonly matchedBranch: OtherBranch | null;
}

export interface RankedRow {
  readonly row: SessionRow;
  readonly match: Match;
  readonly score: number;
  /** Whether one message has all the words. */
  readonly isWhole: boolean;
}

export interface RankingContext {
  readonly index: SearchIndex;
  readonly lookup: Lookup;
  readonly inspector: Inspector;
  /** The sessions that pass the filters. */
  readonly rows: readonly SessionRow[];

  readonly limit: number;
}

export interface Demand {
  readonly terms: readonly WeighedTerm[];
  readonly excluded: readonly WeighedTerm[];
  readonly phrase: Term;
  readonly isRequired: (term: Term) => boolean;
  readonly accepts?: (evidence: Evidence | undefined) => boolean;
}

const SAME_MESSAGE_BONUS = 3;
/** Hits beyond the limit that are read, since reading may change their order. */
const EXTRA_HITS = 10;
const PASTED_WORDS = 3;
/** With fewer, the pair filters rule out too little. */
const PASTED_BITS = 4;
/** Most are ruled out by their pair filter, without being read. */
const PASTED_DOCUMENTS = 200;

export const hasTerm = (weighed: WeighedTerm, row: SessionRow, inspector: Inspector): boolean =>
  weighed.inTitles.has(row) || inspector.has(weighed, row.source);

/** A pasted error message is in tool output, where the index cannot tell a phrase from scattered words. */
function findPasted(
  candidates: Candidate[],
  { terms, phrase }: Demand,
  { lookup, inspector, limit }: RankingContext,
): Map<Candidate, number> {
  const found = new Map<Candidate, number>();
  if (
    terms.length < 2 ||
    phrase.words.length < PASTED_WORDS ||
    candidates[0]?.hasPhrase ||
    phrase.pairBits.some((bits) => bits.length < PASTED_BITS)
  )
    return found;
  const withWords = lookup.words.all('work', patternsOf(phrase.words, phrase.isPrefix));
  let budget = PASTED_DOCUMENTS;
  for (const candidate of withWords.includes(1) ? candidates : []) {
    const own = lookup.words
      .documentsOf(candidate.row.source)
      .filter((document) => withWords[document] && lookup.isSearched(document));
    const document = inspector.confirm(phrase, own.slice(0, PASTED_DOCUMENTS / 4));
    if (document !== undefined && found.set(candidate, document).size >= limit) break;
    if ((budget -= Math.min(own.length, PASTED_DOCUMENTS / 4)) <= 0) break;
  }
  for (const candidate of found.keys()) candidate.score = Math.max(candidate.score, PASTED_SCORE);
  candidates.sort((a, b) => b.score - a.score);
  return found;
}

export const titleMatch = (row: SessionRow, terms: readonly Term[]): Match => ({
  ...snippetAt(row.title, 0, terms),
  matchedIn: 'title',
  messageId: null,
  position: null,
  matchedBranch: null,
});

function matchOf(row: SessionRow, evidence: Evidence | undefined, terms: readonly WeighedTerm[]): Match {
  const plain = terms.map(({ term }) => term);
  const inTitle = terms.every(({ inTitles }) => inTitles.has(row));
  if (!evidence) return titleMatch(row, plain);
  const { passage, at, branch } = evidence;
  const { messageId, position, field } = passage;
  return {
    ...snippetAt(passage.text, at, plain),
    matchedIn: inTitle ? 'title' : field,
    messageId,
    position,
    matchedBranch: branch ?? null,
  };
}

/** Best first, and at most `limit`. */
export function rank(demand: Demand, context: RankingContext): RankedRow[] {
  const { terms, excluded, phrase, isRequired, accepts } = demand;
  const { index, lookup, inspector, limit } = context;
  const candidates = scoreCandidates(context.rows, { terms, phrase, isRequired, lookup });
  const pasted = findPasted(candidates, demand, context);
  const qualifies = (row: SessionRow) =>
    terms.every((weighed) => !isRequired(weighed.term) || hasTerm(weighed, row, inspector)) &&
    !excluded.some((weighed) => hasTerm(weighed, row, inspector));
  let byRef: Map<string, SessionRow> | undefined;
  const inheritedFrom = new Set<string | null>();
  /** Inherited text is shown once: in the parent if that matches, else in the first fork. */
  const isEcho = ({ parent }: SessionRow) => {
    const parentRow = (byRef ??= new Map(candidates.map(({ row }) => [row.ref, row]))).get(parent ?? '');
    return (
      (parentRow !== undefined && qualifies(parentRow)) ||
      inheritedFrom.size === inheritedFrom.add(parent).size
    );
  };

  const ranked: RankedRow[] = [];
  let wanted = limit + (terms.length > 1 ? EXTRA_HITS : 0);
  for (const candidate of candidates) {
    if (wanted <= 0 || (ranked.length > 0 && !inspector.hasTime())) break;
    const { row } = candidate;
    const summary = index.sources.summary(row.source);
    if (!summary || !qualifies(row)) continue;
    const evidence = inspector.bestPlace(candidate, terms, phrase, summary, pasted.get(candidate));
    const inTitle = terms.some(({ inTitles }) => inTitles.has(row));
    const hasOwnTitle = () =>
      inTitle && !terms.some(({ inTitles }) => inTitles.has(byRef?.get(row.parent ?? '') ?? row));
    if (
      (!evidence && !inTitle) ||
      accepts?.(evidence) === false ||
      (evidence?.isInherited && isEcho(row) && !hasOwnTitle())
    )
      continue;

    const isAbandoned = evidence?.branch === 'abandoned' && !inTitle;
    const score = candidate.score + (terms.length > 1 ? SAME_MESSAGE_BONUS * (evidence?.share ?? 0) : 0);
    const isWhole = (evidence?.share ?? 0) > 0.999 || terms.every(({ inTitles }) => inTitles.has(row));
    ranked.push({
      row,
      match: matchOf(row, evidence, terms),
      score: isAbandoned ? (score * WEIGHTS.otherBranch) / WEIGHTS.title : score,
      isWhole,
    });
    if (!isAbandoned) wanted--;
  }
  return ranked.sort((a, b) => b.score - a.score).slice(0, limit);
}
