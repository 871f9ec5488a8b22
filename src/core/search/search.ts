// Answers one parsed query: chooses the terms to rank by, and says where the answer departs from what was typed.
import { STOP_WORDS } from '../base/stop-words.ts';
import type { Kind } from '../index/words/segment.ts';
import type { Query } from './query/parse.ts';
import { Term } from './query/term.ts';
import type { Matches } from './rank/lookup.ts';
import { mayHave, type RankedRow, Ranking, type RankingContext } from './rank/ranking.ts';
import { type ScoredTerm, scoredTerm } from './rank/score.ts';

export interface Found {
  readonly hits: readonly RankedRow[];
  /** `spelling`: a word was corrected. `partial`: no hit has all the words. `text`: a filter was taken for text. */
  readonly approximate: 'spelling' | 'partial' | 'text' | null;
  /** The words that were searched for in place of the ones typed. */
  readonly corrections: Readonly<Record<string, readonly string[]>>;
  /** The terms that the hits matched, for highlighting. */
  readonly terms: readonly Term[];
}

export interface SearchContext extends RankingContext {
  /** 1 for each source whose title has the term. */
  readonly inTitles: (term: Term) => Uint8Array;
  readonly closeSpellings: (word: string, keepsStart: boolean) => readonly string[];
}

/** A query of up to this many words finds the sessions that have them all, if there are any. */
const SHORT_QUERY = 2;
/** Tool text is most of the index and ranks low, so it is skipped when this many conversations have all the words. */
const AMPLE_SESSIONS = 100;
/** A query of this many words may be a pasted message, and is sought word for word in tool text too. */
const PASTED_WORDS = 3;
/** The phrase filter cannot rule out a last word of which fewer letters are typed. */
const PREFIX_LETTERS = 3;
/** Where `rm -rf` is a command, most texts that have `rm rf` have it, so few need to be read to find out. */
const COMMAND_MISSES = 20;
/** A paste may have dozens of words that no session has, and they are no slips. */
const SLIP_LIMIT = 6;
/** A slip in a word's first two letters takes a hundred lookups to find, so it is sought only among so few. */
const EARLY_SLIP_LIMIT = 2;
/** Under a mask, a term in more documents than this, which is unmasked in one of the first, is taken for no secret. */
const MASK_CHECKED_DOCUMENTS = 64;

const isStopWord = (term: Term) =>
  !term.isQuoted && !term.symbols && term.words.every((word) => STOP_WORDS.has(word));

/** The session may have "enable again" for `re-enabling`. Where the words do stand together, they score as a pair. */
function unhyphenated(term: Term): Term[] {
  if (term.isQuoted || !/^[a-z]+(?:-[a-z]+)+[,.?]?$/.test(term.text)) return [term];
  return term.words.map(
    (word, at) => new Term(word, { isPrefix: term.isPrefix && at === term.words.length - 1 }),
  );
}

export function search(query: Query, context: SearchContext, limit: number): Found {
  const { asCommand } = query;
  if (!asCommand) return searchTerms(query, context, limit);
  const hasLiteral = (text: string) => {
    const terms = [score(new Term(text, { isLiteral: true, isPrefix: true }), 'tools', context)];
    const request = { terms, excluded: [], requiresAll: true, missLimit: COMMAND_MISSES };
    return new Ranking(request, context).top(1).length > 0;
  };
  const searchCommand = () => searchTerms({ ...query, terms: asCommand.terms, excluded: [] }, context, limit);
  // The minus is no negation if a session has `rm -rf`, or has an option of one letter such as `-v`.
  if (hasLiteral(/^-[a-z]$/i.test(asCommand.option) ? asCommand.option : asCommand.pair))
    return searchCommand();
  const found = searchTerms(query, context, limit);
  // Nor is it if that leaves nothing, while a session has `-rf` and the other words.
  const command = found.hits.length === 0 && hasLiteral(asCommand.option) ? searchCommand() : undefined;
  return command?.approximate === null ? command : found;
}

function searchTerms(query: Query, context: SearchContext, limit: number): Found {
  const { isExact = false } = query;
  const excluded = query.excluded.map((term) => score(term, 'tools', context));
  const corrections = new Map<string, readonly string[]>();

  function rank(terms: readonly Term[], requiresAll: boolean): Pick<Found, 'hits' | 'terms'> {
    const top = (scored: readonly ScoredTerm[]) => ({
      hits: new Ranking(
        { terms: scored, excluded, requiresAll, verbatim: verbatimOf(query, context) },
        context,
      ).top(limit),
      terms: scored.map(({ term }) => term),
    });
    const inConversation = terms.some(({ isPhrase }) => isPhrase)
      ? []
      : terms.map((term) => score(term, 'conversation', context));
    const found = isAmple(inConversation, context) ? top(inConversation) : undefined;
    if (found?.hits.length === limit) return found;
    const everywhere = terms.map((term) => score(term, 'tools', context));
    const slips = isExact
      ? []
      : everywhere.filter((scored) => mayBeSlip(scored, context)).slice(0, SLIP_LIMIT);
    return top(
      everywhere.map((scored) => {
        const { term } = scored;
        const spellings = slips.includes(scored)
          ? spellingsFor(term, slips.length > EARLY_SLIP_LIMIT, context)
          : [];
        if (spellings.length === 0) return scored;
        corrections.set(term.label, spellings);
        return score(new Term(term.text, { spellings }), 'tools', context);
      }),
    );
  }

  const telling = query.terms
    .flatMap(unhyphenated)
    .filter(
      (term, at, all) =>
        !isStopWord(term) &&
        at === all.findIndex(({ key, isQuoted }) => key === term.key && isQuoted === term.isQuoted),
    );
  const isStrict = isExact || query.terms.length <= SHORT_QUERY || telling.length === 0;
  let found = isStrict ? rank(query.terms, true) : undefined;
  if (!found || (found.hits.length === 0 && !isExact && query.terms.length > 1 && telling.length > 0))
    found = rank(
      telling.map(({ text, options }) => new Term(text, { ...options, withSynonyms: true })),
      false,
    );
  const { hits } = found;
  const isPartial = hits.every(({ match }) => match.missing.length > 0);
  return {
    ...found,
    approximate: hits.length === 0 ? null : isPartial ? 'partial' : corrections.size > 0 ? 'spelling' : null,
    corrections: hits.length === 0 ? {} : Object.fromEntries(corrections),
  };
}

function score(term: Term, kind: Kind, context: SearchContext): ScoredTerm {
  const { lookup, texts, sessions, inTitles } = context;
  const shared = lookup.find(term, kind);
  const matches = term.isPhrase || texts.mask ? shared.copy() : shared;
  if (texts.mask) removeMasked(term, matches, context);
  return scoredTerm(term, matches, inTitles(term), sessions.sources);
}

/** Before anything is scored, so that a secret cannot affect a rank. Ranking checks again in each session that it shows. */
function removeMasked(term: Term, matches: Matches, { sessions, texts }: SearchContext): void {
  const sources = sessions.sources.filter((source) => matches.places[source]);
  const isShown = (document: number) => texts.mayHave(document, term) && texts.has(document, term);
  const first = sources.slice(0, MASK_CHECKED_DOCUMENTS + 1).flatMap((source) => matches.documentsOf(source));
  if (first.length > MASK_CHECKED_DOCUMENTS && first.sort((a, b) => a - b).some(isShown)) return;
  for (const source of sources)
    matches.remove(
      source,
      matches.documentsOf(source).filter((document) => !isShown(document)),
    );
}

function isAmple(terms: readonly ScoredTerm[], { sessions: { sources } }: SearchContext): boolean {
  let count = 0;
  for (let at = 0; terms.length > 0 && at < sources.length && count < AMPLE_SESSIONS; at++)
    if (terms.every((term) => mayHave(term, sources[at]!))) count++;
  return count >= AMPLE_SESSIONS;
}

function verbatimOf({ terms }: Query, { lookup }: SearchContext) {
  if (terms.length < 2 || terms.some(({ isQuoted }) => isQuoted) || terms.every(isStopWord)) return undefined;
  const { isPrefix, words } = terms.at(-1)!;
  const phrase = new Term(terms.map(({ text }) => text).join(' '), {
    isQuoted: true,
    isPrefix: isPrefix && words.at(-1)!.length >= PREFIX_LETTERS,
  });
  const kind = phrase.words.length >= PASTED_WORDS ? 'tools' : 'conversation';
  return { phrase, matches: lookup.findRoughly(phrase, kind) };
}

/** The index also has the words of sessions that are hidden or filtered out. */
const isKnown = (term: ScoredTerm, { sessions }: SearchContext) =>
  sessions.sources.some((source) => mayHave(term, source));

/** Only a word that no session has is taken for a slip. */
function mayBeSlip(scored: ScoredTerm, context: SearchContext): boolean {
  const { term } = scored;
  const isPlainWord = term.words.length === 1 && !term.isQuoted && !term.symbols;
  return isPlainWord && !isStopWord(term) && !isKnown(scored, context);
}

const spellingsFor = ({ words: [word = ''] }: Term, keepsStart: boolean, context: SearchContext): string[] =>
  context
    .closeSpellings(word, keepsStart)
    .filter((spelling) => isKnown(score(new Term(spelling, { isQuoted: true }), 'tools', context), context));
