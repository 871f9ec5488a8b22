// Finds the passage of a session that matches a query best. It adds to the session's score, and is its snippet.
import type { StoredSummary } from '../../index/source-table.ts';
import type { Field } from '../../index/text/passages.ts';
import type { Documents } from '../../index/words/documents.ts';
import { FIRST_EARLIER_POSITION, FIRST_LOGGED_POSITION } from '../../session/earlier.ts';
import type { OtherBranch } from '../../session/model.ts';
import type { Term } from '../query/term.ts';
import { AS_TYPED, PLACE } from './lookup.ts';
import { mentionScore, pairScore, type ScoredTerm, verbatimScore, WEIGHTS } from './score.ts';
import { isConversation, type MessageText, type Texts } from './texts.ts';

export interface Passage {
  readonly text: MessageText;
  /** Where it starts in that text. */
  readonly at: number;
  readonly score: number;
  /** The sum of the weights of the terms that it has. */
  readonly coverage: number;
  readonly branch?: OtherBranch;
  /** Whether a fork has it from its parent. */
  readonly isInherited: boolean;
}

interface Mention {
  readonly start: number;
  readonly end: number;
  /** Its place in the query. */
  readonly term: number;
}

/** In characters: the length of a passage, and the most between two words that count as a pair. */
const [PASSAGE_LENGTH, PAIR_GAP] = [200, 20];
/** Of one term in one message. A query of one term needs few, since any of them is a whole match. */
const MENTION_LIMIT = { single: 8, several: 100 };
/** After so many mentions for each term, a document is read no further if a passage has had all its terms. */
const ENOUGH_MENTIONS = 8;
/** How many documents are read in the hope of a passage that is the session's own and on its current branch. */
const DOCUMENT_LIMIT = 12;
/** Such a passage is preferred to any other, if it has this share of the other's coverage. */
const OWN_COVERAGE = 0.7;

/** Only settles a tie between two documents. */
const REASONING_AFTER_TOOLS = 0.99;

export const isOffBranch = ({ branch }: Passage): boolean => branch !== undefined && branch !== 'subagent';

/** 0 for the session's own text on its current branch, and higher for what is less its own. */
const distanceOf = (passage: Passage) => (isOffBranch(passage) ? 2 : 0) + Number(passage.isInherited);

const branchAt = (position: number, { otherBranches }: StoredSummary): OtherBranch | undefined =>
  position >= FIRST_EARLIER_POSITION && position < FIRST_LOGGED_POSITION
    ? 'earlier'
    : otherBranches.find(([first, last]) => first <= position && position <= last)?.[2];

/** What one mention in this field counts as. */
const mentionsIn = (field: Field) =>
  field === 'prompt' ? WEIGHTS.prompt : field === 'reply' ? 1 : WEIGHTS.tool;

/** The score that a document of conversation would have if it were one passage. The index alone gives it. */
export function documentScore(terms: readonly ScoredTerm[], documents: Documents, document: number): number {
  let score = 0;
  for (let at = 0; at < terms.length; at++) {
    const count = terms[at]!.matches.counts[document]!;
    if (count !== 0)
      score += mentionScore(terms[at]!.weight, (mentionsIn(documents.fieldOf(document)) * count) / AS_TYPED);
  }
  return score;
}

/** Slides a window over the mentions in one text. */
function bestWindow(mentions: readonly Mention[], terms: readonly ScoredTerm[], field: Field) {
  const counts = terms.map(() => 0);
  /** By the later term of a pair, where the pair last began. */
  const pairStarts = terms.map(() => -1);
  const worth = mentionsIn(field);
  let best = { at: 0, score: 0, coverage: 0 };
  for (let first = 0, last = 0; last < mentions.length; last++) {
    const mention = mentions[last]!;
    const before = last > 0 ? mentions[last - 1] : undefined;
    counts[mention.term]!++;
    while (mention.start - mentions[first]!.start > PASSAGE_LENGTH) counts[mentions[first++]!.term]!--;
    if (before && Math.abs(before.term - mention.term) === 1 && mention.start - before.end <= PAIR_GAP)
      pairStarts[Math.max(before.term, mention.term)] = before.start;
    const at = mentions[first]!.start;
    let score = 0;
    let coverage = 0;
    for (let term = 0; term < terms.length; term++) {
      if (counts[term] === 0) continue;
      score += mentionScore(terms[term]!.weight, counts[term]! * worth);
      if (pairStarts[term]! >= at) score += pairScore(terms[term - 1]!, terms[term]!) * Math.min(1, worth);
      coverage += terms[term]!.weight;
    }
    if (score > best.score) best = { at, score, coverage };
  }
  return best;
}

/** Of those with nearly the most coverage, the kind that is most the session's own; and of that kind, the highest score. */
function bestOf(passages: readonly Passage[]): Passage | undefined {
  const least = OWN_COVERAGE * passages.reduce((most, { coverage }) => Math.max(most, coverage), 0);
  const nearest = passages.reduce(
    (distance, passage) => (passage.coverage < least ? distance : Math.min(distance, distanceOf(passage))),
    Infinity,
  );
  return passages.filter((passage) => distanceOf(passage) === nearest).sort((a, b) => b.score - a.score)[0];
}

export class PassageFinder {
  readonly #texts: Texts;
  readonly #documents: Documents;
  readonly #terms: readonly ScoredTerm[];
  /** One for each term. */
  readonly #finders: readonly ReturnType<Texts['finderOf']>[];

  constructor(texts: Texts, documents: Documents, terms: readonly ScoredTerm[]) {
    this.#texts = texts;
    this.#documents = documents;
    this.#terms = terms;
    const limit = terms.length > 1 ? MENTION_LIMIT.several : MENTION_LIMIT.single;
    this.#finders = terms.map(({ term }) => texts.finderOf(term, limit));
  }

  /** `verbatim` names a document that is known to have the whole query word for word. */
  best(
    source: number,
    summary: StoredSummary,
    verbatim?: { phrase: Term; document: number },
  ): Passage | undefined {
    const found: Passage[] = [];
    let best: Passage | undefined;
    let read = 0;
    for (const document of this.#documentsToRead(source, verbatim?.document)) {
      if (best && distanceOf(best) === 0 && !(read === 1 && this.#mayBeat(document, best))) break;
      found.push(
        ...this.#passagesIn(document, summary, document === verbatim?.document ? verbatim.phrase : undefined),
      );
      best = bestOf(found);
      if (++read >= DOCUMENT_LIMIT) break;
    }
    return best;
  }

  /** With three terms or more, the document that has most of them often has them far apart. */
  #mayBeat(document: number, best: Passage): boolean {
    if (
      this.#terms.length < 3 ||
      document >= this.#documents.conversationCount ||
      !isConversation(best.text.field)
    )
      return false;
    return documentScore(this.#terms, this.#documents, document) > best.score;
  }

  /** Most promising first. Tool text leads only if the session has all the terms, and the rare ones nowhere else. */
  *#documentsToRead(source: number, verbatim?: number): Iterable<number> {
    const [terms, documents] = [this.#terms, this.#documents];
    if (verbatim !== undefined) yield verbatim;
    const own = documents.of(source).filter((document) => document !== verbatim);
    const ranked = (some: readonly number[], scoreOf: (document: number) => number) =>
      some
        .map((document) => ({ document, score: scoreOf(document) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .map(({ document }) => document);
    const rarityIn = (isIn: (term: ScoredTerm) => unknown) =>
      terms.reduce((sum, term) => sum + (isIn(term) ? term.rarity : 0), 0);
    const conversation = () =>
      ranked(
        own.filter((document) => document < documents.conversationCount),
        (document) => documentScore(terms, documents, document),
      );
    const tools = () =>
      ranked(
        own.filter((document) => document >= documents.conversationCount),
        (document) =>
          rarityIn(({ matches }) => matches.counts[document]) *
          (documents.fieldOf(document) === 'tool' ? 1 : REASONING_AFTER_TOOLS),
      );
    const placeOf = ({ matches }: ScoredTerm) => matches.places[source];
    const toolsLead =
      terms.every(placeOf) &&
      rarityIn((term) => term.isRare && placeOf(term) !== PLACE.conversation) >
        rarityIn((term) => placeOf(term) === PLACE.conversation);
    for (const list of toolsLead ? [tools, conversation] : [conversation, tools]) yield* list();
  }

  /** The best passage of each text. */
  #passagesIn(document: number, summary: StoredSummary, verbatim?: Term): Passage[] {
    const terms = this.#terms;
    const present = terms.flatMap(({ term, matches }, at) =>
      matches.counts[document] || verbatim ? { term, at } : [],
    );
    const fullCoverage = present.reduce((sum, { at }) => sum + terms[at]!.weight, 0);
    const passages: Passage[] = [];
    let [seen, isCovered] = [0, false];
    for (const text of this.#texts.of(
      document,
      present.map(({ term }) => term),
    )) {
      const mentions: Mention[] = [];
      for (const { at } of present)
        for (const range of this.#finders[at]!(text.content))
          mentions.push({ start: range[0], end: range[1], term: at });
      if (mentions.length === 0) continue;
      mentions.sort((a, b) => a.start - b.start);
      const whole = verbatim?.next(text.content);
      const window = bestWindow(mentions, terms, text.field);
      const { position } = text;
      const passage = {
        text,
        at: whole?.[0] ?? window.at,
        score: window.score + (verbatim && whole ? verbatimScore(terms, verbatim) : 0),
        coverage: whole ? fullCoverage : window.coverage,
        branch: branchAt(position, summary),
        isInherited: position < summary.ownFrom,
      };
      passages.push(passage);
      isCovered ||=
        distanceOf(passage) === 0 && (verbatim ? whole !== undefined : passage.coverage === fullCoverage);
      if ((seen += mentions.length) >= ENOUGH_MENTIONS * terms.length && isCovered) break;
    }
    return passages;
  }
}
