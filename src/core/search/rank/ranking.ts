import type { Roster, SessionRow } from '../../index/roster.ts';
import type { SearchIndex } from '../../index/search-index.ts';
import type { Field } from '../../index/text/passages.ts';
import type { OtherBranch } from '../../session/model.ts';
import type { Term } from '../query/term.ts';
import type { Budget } from './budget.ts';
import { Candidates, type WeighedTerm } from './candidates.ts';
import { type Evidence, type Inspector, PHRASE_SHARE } from './evidence.ts';
import type { Lookup } from './lookup.ts';
import { WEIGHTS } from './presence.ts';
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
  readonly budget: Budget;
  /** The sessions that pass the filters. */
  readonly roster: Roster;
  readonly limit: number;
}

export interface Demand {
  readonly terms: readonly WeighedTerm[];
  readonly excluded: readonly WeighedTerm[];
  readonly phrase: Term;
  readonly isRequired: (term: Term) => boolean;
  /** Whether tool text is tried for the whole query as a phrase. */
  readonly seeksPasted?: boolean;
  readonly accepts?: (evidence: Evidence | undefined) => boolean;
  /** If it accepts none of the first so many sessions, the rest are not tried. */
  readonly patience?: number;
}

const SAME_MESSAGE_BONUS = 3;
/** Hits beyond the limit that are read, since reading may change their order. */
const EXTRA_HITS = 10;
const PASTED_WORDS = 3;
/** With fewer, the pair filters rule out too little. */
const PASTED_BITS = 4;
/** Most are ruled out by their pair filter, without being read. */
const PASTED_DOCUMENTS = 200;
/** If this many pass their filter and still lack it, the words are too common to be a message. */
const PASTED_MISSES = 24;

const isInTitle = ({ inTitles }: WeighedTerm, { source }: SessionRow) => inTitles.has[source] === 1;

export const hasTerm = (weighed: WeighedTerm, row: SessionRow, inspector: Inspector): boolean =>
  isInTitle(weighed, row) || inspector.has(weighed, row.source);

export const mayBePasted = (terms: readonly unknown[], phrase: Term): boolean =>
  terms.length > 1 &&
  phrase.words.length >= PASTED_WORDS &&
  phrase.bits.every(({ pairs }) => pairs.length >= PASTED_BITS);

/**
 * A pasted error message is in tool output, where the index cannot tell a phrase from scattered words.
 * Returns a document for each source that has it.
 */
function findPasted(
  candidates: Candidates,
  { terms, phrase, seeksPasted }: Demand,
  { lookup, inspector, budget, limit }: RankingContext,
): Map<number, number> {
  const found = new Map<number, number>();
  const [best] = candidates;
  if (!seeksPasted || !best || best.hasPhrase || !lookup.searchesWork || !mayBePasted(terms, phrase))
    return found;
  const withWords = lookup.workWithWordsOf(phrase);
  const [misses, refusals] = [inspector.misses, budget.refusals];
  let left = PASTED_DOCUMENTS;
  for (const { row } of withWords.size > 0 ? candidates : []) {
    const own = (withWords.get(row.source) ?? [])
      .filter((document) => lookup.isSearched(document))
      .slice(0, PASTED_DOCUMENTS / 4);
    const document = inspector.confirm(phrase, own, 'pasted');
    if (document !== undefined && found.set(row.source, document).size >= limit) break;
    const isFruitless = found.size === 0 && inspector.misses - misses >= PASTED_MISSES;
    if ((left -= own.length) <= 0 || isFruitless || budget.refusals > refusals) break;
  }
  candidates.raisePasted(found);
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
  const inTitle = terms.every((weighed) => isInTitle(weighed, row));
  if (!evidence) return titleMatch(row, plain);
  const { passage, at, branch } = evidence;
  const { messageId, position, field } = passage;
  return {
    ...snippetAt(passage.content.text, at, plain),
    matchedIn: inTitle ? 'title' : field,
    messageId,
    position,
    matchedBranch: branch ?? null,
  };
}

/** Best first, and at most `limit`. */
export function rank(demand: Demand, context: RankingContext): RankedRow[] {
  const { terms, excluded, phrase, isRequired, accepts } = demand;
  const { index, lookup, inspector, budget, limit } = context;
  const candidates = new Candidates(context.roster, { terms, phrase, isRequired, lookup, budget });
  const pasted = findPasted(candidates, demand, context);
  const qualifies = (row: SessionRow) =>
    terms.every((weighed) => !isRequired(weighed.term) || hasTerm(weighed, row, inspector)) &&
    !excluded.some((weighed) => hasTerm(weighed, row, inspector));
  const inheritedFrom = new Set<string | null>();
  /** Inherited text is shown once: in the parent if that matches, else in the first fork. */
  const isEcho = ({ parent }: SessionRow) => {
    const parentRow = candidates.find(parent);
    return (
      (parentRow !== undefined && qualifies(parentRow)) ||
      inheritedFrom.size === inheritedFrom.add(parent).size
    );
  };

  const ranked: (Omit<RankedRow, 'match'> & { evidence?: Evidence })[] = [];
  const { refusals } = budget;
  // The order of an answer that is cut short is not the last word anyway.
  let wanted = limit + (terms.length > 1 && refusals === 0 ? EXTRA_HITS : 0);
  let { patience = Infinity } = demand;
  for (const candidate of candidates) {
    if (wanted <= 0 || (patience <= 0 && ranked.length === 0) || budget.refusals > refusals) break;
    // Nor can any that follow get among the best.
    const ceiling = candidate.score + SAME_MESSAGE_BONUS * PHRASE_SHARE;
    if (ranked.length >= limit && ranked.filter(({ score }) => score >= ceiling).length >= limit) break;
    const { row } = candidate;
    const summary = qualifies(row) && index.sources.summary(row.source);
    if (!summary) continue;
    const evidence = inspector.bestPlace(candidate, terms, phrase, summary, pasted.get(row.source));
    const inTitle = terms.some((weighed) => isInTitle(weighed, row));
    const hasOwnTitle = () => {
      const parent = candidates.find(row.parent) ?? row;
      return inTitle && !terms.some((weighed) => isInTitle(weighed, parent));
    };
    if (!evidence && !inTitle) continue;
    if (accepts?.(evidence) === false) {
      patience--;
      continue;
    }
    if ((evidence?.isInherited && isEcho(row) && !hasOwnTitle()) || budget.refusals > refusals) continue;

    const isAbandoned = (evidence?.branch === 'abandoned' || evidence?.branch === 'earlier') && !inTitle;
    const score = candidate.score + (terms.length > 1 ? SAME_MESSAGE_BONUS * (evidence?.share ?? 0) : 0);
    const isWhole = (evidence?.share ?? 0) > 0.999 || terms.every((weighed) => isInTitle(weighed, row));
    ranked.push({
      row,
      evidence,
      score: isAbandoned ? (score * WEIGHTS.otherBranch) / WEIGHTS.title : score,
      isWhole,
    });
    if (!isAbandoned) wanted--;
  }
  return ranked
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ row, evidence, score, isWhole }) => ({
      row,
      match: matchOf(row, evidence, terms),
      score,
      isWhole,
    }));
}
