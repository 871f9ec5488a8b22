import { type SessionColumns, type SessionRow, STATE } from '../../index/session-rows.ts';
import type { StoredSummary } from '../../index/source-table.ts';
import type { Field } from '../../index/text/passages.ts';
import type { Documents } from '../../index/words/documents.ts';
import type { OtherBranch } from '../../session/model.ts';
import type { Term } from '../query/term.ts';
import { type Lookup, type Matches, PLACE } from './lookup.ts';
import { documentScore, isOffBranch, type Passage, PassageFinder } from './passage.ts';
// Ranks sessions in two steps. The index gives each an estimate. Then, best first, their text is read: to check phrases,
// which the index cannot, and to score the best passage.
import { PriorityQueue } from './priority-queue.ts';
import {
  branchScore,
  offBranchScore,
  priorOf,
  type ScoredTerm,
  sessionScore,
  verbatimScore,
} from './score.ts';
import { type Snippet, snippetAt } from './snippet.ts';
import type { MessageText, Texts } from './texts.ts';

export interface Match extends Snippet {
  readonly matchedIn: Field | 'summary' | 'notice';
  readonly messageId: string | null;
  /** Of the matching entry within its session. Null if only the title matches. */
  readonly position: number | null;
  /** Set if the match is not on the current branch. */
  readonly matchedBranch: OtherBranch | null;
  /** The words of the query that the session lacks, as they were typed. */
  readonly missing: readonly string[];
}

/** Notices have no field of their own: a compaction's summary is indexed as reasoning, and the others as tool text. */
function kindOf({ field, entry }: MessageText): Match['matchedIn'] {
  const parts = entry?.kind === 'message' ? entry.parts : [];
  if (parts.some(({ type }) => type === field) || !parts.some(({ type }) => type === 'notice')) return field;
  return field === 'reasoning' ? 'summary' : 'notice';
}

export interface RankedRow {
  readonly row: SessionRow;
  readonly match: Match;
}

export interface RankingContext {
  readonly summaryOf: (source: number) => StoredSummary | undefined;
  readonly lookup: Lookup;
  readonly texts: Texts;
  /** Those that pass the filters. */
  readonly sessions: SessionColumns;
}

export interface RankingRequest {
  /** In the order of the query. Ranking removes from their matches what the text does not bear out. */
  readonly terms: readonly ScoredTerm[];
  readonly excluded: readonly ScoredTerm[];
  /** Otherwise only quoted terms are required. */
  readonly requiresAll: boolean;
  /** The whole query as a phrase, and where it may be. */
  readonly verbatim?: { readonly phrase: Term; readonly matches: Matches };
  /** For a guess at what the query means: gives up after reading so many documents in vain. */
  readonly missLimit?: number;
}

interface Examined {
  readonly row: SessionRow;
  readonly score: number;
  readonly passage?: Passage;
}

/**
 * A session is the next hit once it has a safe lead on every estimate that is left, or is the best of so many that were read.
 * So the order does not depend on the limit. Estimates are the less sure, the more terms there are. The order matters
 * less further down, so every second hit takes one off.
 */
const LOOKAHEAD = { perFurtherTerm: 5, most: 16 };
/** An estimate leaves out pairs and the git branch, which seldom raise a score by more than this factor. */
const SAFE_LEAD = 1.3;
/** The filter says little of a phrase whose last word is only begun. After so many documents read in vain, that word must be whole. */
const OPEN_PHRASE_MISSES = 12;
/** The whole query is sought word for word in so many documents, and until so many have been read in vain. */
const VERBATIM_LIMITS = { documents: 400, misses: 8 };

/**
 * How far a session's phrases are checked, cheapest first: in its conversation, in its tool text by the phrase filter
 * alone, and by reading that text. After each step it may no longer be among the best, and is then spared the next.
 */
const CHECKS = ['conversation', 'filter', 'text'] as const;

type Check = (typeof CHECKS)[number];

export const titleMatch = (
  row: SessionRow,
  terms: readonly Term[],
  missing: readonly string[] = [],
): Match => ({
  ...snippetAt(row.title, 0, terms),
  matchedIn: 'title',
  messageId: null,
  position: null,
  matchedBranch: null,
  missing,
});

export const mayHave = ({ matches, inTitle }: ScoredTerm, source: number): boolean =>
  matches.places[source] !== PLACE.none || inTitle[source] === 1;

/** One pass over the sessions, for one reading of a query. */
export class Ranking {
  readonly #request: RankingRequest;
  readonly #context: RankingContext;
  readonly #documents: Documents;
  readonly #passages: PassageFinder;
  readonly #averageLength: number;
  readonly #verbatimScore: number;
  readonly #verbatimLeft = { ...VERBATIM_LIMITS };
  /** By source, a document that has the whole query word for word. */
  readonly #verbatimIn = new Map<number, number>();
  /** The parents whose text has been shown in a fork. */
  readonly #shownParents = new Set<string | null>();
  readonly #now = Date.now();
  #misses = 0;

  constructor(request: RankingRequest, context: RankingContext) {
    const { terms, verbatim } = request;
    const { documents } = context.lookup.words;
    const { sources } = context.sessions;
    this.#request = request;
    this.#context = context;
    this.#documents = documents;
    this.#passages = new PassageFinder(context.texts, documents, terms);
    let length = 1;
    for (let at = 0; at < sources.length; at++) length += documents.lengths[sources[at]!]!;
    this.#averageLength = length / sources.length;
    this.#verbatimScore = verbatim ? verbatimScore(terms, verbatim.phrase) : 0;
  }

  /** Best first. Without terms, latest first. */
  top(limit: number): RankedRow[] {
    const lookahead = Math.min(
      LOOKAHEAD.most,
      LOOKAHEAD.perFurtherTerm * Math.max(0, this.#request.terms.length - 1),
    );
    const hits: Examined[] = [];
    const waiting: Examined[] = [];
    for (const [examined, nextEstimate] of this.#byEstimate()) {
      waiting.push(examined);
      waiting.sort((a, b) => b.score - a.score);
      while (
        waiting.length > Math.max(0, lookahead - hits.length / 2) ||
        (waiting[0]?.score ?? 0) > nextEstimate * SAFE_LEAD
      )
        hits.push(waiting.shift()!);
      if (hits.length >= limit) break;
    }
    return [...hits, ...waiting].slice(0, limit).map((hit) => ({ row: hit.row, match: this.#matchOf(hit) }));
  }

  /** The sessions that match, read one at a time. One whose estimate proves too high goes back into the queue. */
  *#byEstimate(): Iterable<[Examined, nextEstimate: number]> {
    const { sources } = this.#context.sessions;
    const estimates = new Float64Array(sources.length);
    for (let at = 0; at < estimates.length; at++) estimates[at] = this.#estimate(at);
    const queue = new PriorityQueue(estimates);
    const hasPhrases = this.#context.texts.mask || this.#request.terms.some(({ term }) => term.isPhrase);
    const checks: readonly Check[] = hasPhrases ? CHECKS : ['text'];
    const [checksDone, offBranch] = [new Uint8Array(sources.length), new Map<number, Examined>()];
    for (let at; (at = queue.pop()) !== undefined && this.#misses < (this.#request.missLimit ?? Infinity);) {
      let estimate = estimates[at]!;
      while (checksDone[at]! < checks.length && estimate >= estimates[at]!) {
        this.#checkPhrases(sources[at]!, checks[checksDone[at]!]!);
        if (checksDone[at]!++ === 0) this.#checkVerbatim(sources[at]!);
        estimate = this.#estimate(at);
      }
      if (estimate < estimates[at]!) {
        queue.push(at, estimate);
        continue;
      }
      const examined = offBranch.get(at) ?? this.#examine(at);
      if (examined && !offBranch.has(at) && this.#isOnlyOffBranch(examined.row.source, examined.passage)) {
        offBranch.set(at, examined);
        queue.push(at, examined.score);
      } else if (examined) yield [examined, queue.highest];
    }
  }

  #prior(at: number): number {
    const { updatedAt, states } = this.#context.sessions;
    return priorOf(this.#now - updatedAt[at]!, (states[at]! & STATE.subagent) !== 0);
  }

  #sessionScore(source: number): number {
    return sessionScore(this.#request.terms, source, this.#documents.lengths[source]! / this.#averageLength);
  }

  /** Takes the best document for the best passage, and every phrase that may be there for being there. 0 is no match. */
  #estimate(at: number): number {
    const { terms, requiresAll, verbatim } = this.#request;
    if (terms.length === 0) return 1;
    const source = this.#context.sessions.sources[at]!;
    // Then it has every term, also those that were not looked up in tool text.
    const mayBeVerbatim = verbatim !== undefined && verbatim.matches.places[source] !== PLACE.none;
    let hasAny = mayBeVerbatim;
    for (let term = 0; term < terms.length && !mayBeVerbatim; term++) {
      if (mayHave(terms[term]!, source)) hasAny = true;
      else if (requiresAll || terms[term]!.term.isQuoted) return 0;
    }
    if (!hasAny) return 0;
    const documents = this.#documents;
    let passage = 0;
    for (let one = documents.lastConversation(source); one >= 0; one = documents.before(one))
      passage = Math.max(passage, documentScore(terms, documents, one));
    if (mayBeVerbatim) passage += this.#verbatimScore;
    return (this.#sessionScore(source) + passage) * this.#prior(at);
  }

  /** Reads up to the first document that has the term, and removes those before it from the matches. */
  #confirm(term: Term, matches: Matches, source: number, check: Check = 'text'): boolean {
    const { texts } = this.#context;
    if ((!term.isPhrase && !texts.mask) || matches.places[source] === PLACE.none)
      return matches.places[source] !== PLACE.none;
    const documents = matches.documentsOf(source);
    const first = documents.findIndex((document) => {
      const isToolText = document >= this.#documents.conversationCount;
      if (isToolText && check === 'conversation') return true;
      if (!texts.mayHave(document, this.#misses < OPEN_PHRASE_MISSES ? term : term.closed)) return false;
      if (isToolText && check === 'filter') return true;
      if (this.#misses >= (this.#request.missLimit ?? Infinity)) return false;
      if (texts.has(document, term)) return true;
      this.#misses++;
      return false;
    });
    if (first !== 0) matches.remove(source, first < 0 ? documents : documents.slice(0, first));
    return first >= 0;
  }

  #checkPhrases(source: number, check: Check): void {
    const { terms, requiresAll } = this.#request;
    for (const { term, matches, inTitle } of terms) {
      const isRequired = requiresAll || term.isQuoted;
      // A long paste has many phrases such as `a.ts:12`. None is required, so in tool text the filter's word is taken.
      if (check === 'text' && !isRequired && !this.#context.texts.mask) continue;
      if (!this.#confirm(term, matches, source, check) && isRequired && inTitle[source] !== 1) return;
    }
  }

  #checkVerbatim(source: number): void {
    const { terms, verbatim } = this.#request;
    if (!verbatim?.matches.places[source]) return;
    const { phrase, matches } = verbatim;
    const [{ texts }, left] = [this.#context, this.#verbatimLeft];
    const found = (left.documents > 0 && left.misses > 0 ? matches.documentsOf(source) : []).find(
      (document) => {
        if (terms.some(({ matches: { counts } }) => counts[document] === 0)) return false;
        if (left.documents-- <= 0 || left.misses <= 0 || !texts.mayHave(document, phrase)) return false;
        if (texts.has(document, phrase)) return true;
        left.misses--;
        return false;
      },
    );
    if (found === undefined) matches.places[source] = PLACE.none;
    else this.#verbatimIn.set(source, found);
  }

  #has({ term, matches, inTitle }: ScoredTerm, source: number): boolean {
    return inTitle[source] === 1 || this.#confirm(term, matches, source);
  }

  #isOnlyOffBranch(source: number, passage?: Passage): boolean {
    const isInTitle = this.#request.terms.some(({ inTitle }) => inTitle[source] === 1);
    return passage !== undefined && isOffBranch(passage) && !isInTitle;
  }

  /** Undefined for a session that is not to be shown after all. */
  #examine(at: number): Examined | undefined {
    const { terms, excluded, verbatim } = this.#request;
    const source = this.#context.sessions.sources[at]!;
    if (excluded.some((term) => this.#has(term, source))) return undefined;
    const row = this.#context.sessions.row(at);
    if (terms.length === 0) return { row, score: 1 };
    const summary = this.#context.summaryOf(source);
    if (!summary) return undefined;
    const document = this.#verbatimIn.get(source);
    const known = verbatim && document !== undefined ? { phrase: verbatim.phrase, document } : undefined;
    const passage = this.#passages.best(source, summary, known);
    if (!passage && !terms.some(({ inTitle }) => inTitle[source] === 1)) return undefined;
    if (passage?.isInherited && this.#isShownElsewhere(row)) return undefined;
    const score = this.#isOnlyOffBranch(source, passage)
      ? offBranchScore(terms.filter((term) => mayHave(term, source)))
      : this.#sessionScore(source) + branchScore(terms, row.branch) + (passage?.score ?? 0);
    return { row, score: score * this.#prior(at), passage };
  }

  /** Inherited text is shown once: in the parent if that matches as well, else in the first fork. */
  #isShownElsewhere(fork: SessionRow): boolean {
    const { terms, excluded } = this.#request;
    const { sessions } = this.#context;
    const parent = fork.parent === null ? undefined : sessions.sources[sessions.placeOf(fork.parent)];
    if (parent !== undefined) {
      const addsToParent = terms.some((term) =>
        term.inTitle[fork.source] === 1
          ? term.inTitle[parent] !== 1
          : mayHave(term, fork.source) && !this.#has(term, parent),
      );
      if (addsToParent) return false;
      if (!excluded.some((term) => this.#has(term, parent))) return true;
    }
    if (this.#shownParents.has(fork.parent)) return true;
    this.#shownParents.add(fork.parent);
    return false;
  }

  #matchOf({ row, passage }: Examined): Match {
    const { terms } = this.#request;
    const { lookup, texts } = this.#context;
    const plain = terms.map(({ term }) => term);
    // Tool text may not have been looked up for the ranking.
    const isInTools = ({ term, matches }: ScoredTerm) =>
      matches.counts.length < this.#documents.count &&
      !term.isPhrase &&
      lookup
        .find(term, 'tools')
        .documentsOf(row.source)
        .some((document) => !texts.mask || texts.has(document, term));
    const missing = terms
      .filter((term) => !mayHave(term, row.source) && !isInTools(term))
      .map(({ term }) => term.label);
    if (!passage) return titleMatch(row, plain, missing);
    const { content, messageId, position } = passage.text;
    return {
      ...snippetAt(content.text, passage.at, plain),
      matchedIn: terms.every(({ inTitle }) => inTitle[row.source] === 1) ? 'title' : kindOf(passage.text),
      messageId,
      position,
      matchedBranch: passage.branch ?? null,
      missing,
    };
  }
}
