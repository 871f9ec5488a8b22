import { fold } from '../index/text/characters.ts';
import { isFillerWord } from '../index/text/word-forms.ts';
import type { Query } from './query/parse.ts';
import { Term } from './query/term.ts';
import { Budget } from './rank/budget.ts';
import { countWithAll, phraseOf, type WeighedTerm } from './rank/candidates.ts';
import { type Presence, WEIGHTS } from './rank/presence.ts';
import {
  hasTerm,
  mayBePasted,
  rank,
  type RankedRow,
  type RankingContext,
  titleMatch,
} from './rank/ranking.ts';

export interface Found {
  readonly hits: readonly Pick<RankedRow, 'row' | 'match'>[];
  /** What was done because nothing matched exactly. `text`: a filter was taken for text. */
  readonly approximate: 'spelling' | 'partial' | 'text' | null;
  /** The words that were searched for in place of the ones typed. */
  readonly corrections: Readonly<Record<string, readonly string[]>>;
  /** The terms that the hits matched, for highlighting. */
  readonly terms: readonly Term[];
  /** Time ran out. The same search again gets further. */
  readonly isCutShort: boolean;
}

const QUESTION = /^(?:why|what|how|when|where|which|who|did|does|do|is|was|can)\b.* .* |\s.*\?$/i;
const PARTIAL_FROM_WORDS = 3;
/** With this many sessions that have all the words in their conversation, those that have some only in work are not sought. */
const AMPLE_SESSIONS = 100;
/** Where `rm -rf` is a command, most sessions that have `rm rf` have it. */
const LITERAL_PATIENCE = 20;

export interface AttemptContext extends RankingContext {
  readonly weigh: (terms: readonly Term[], presenceOf: (term: Term) => Presence) => WeighedTerm[];
  /** Undefined if time ran out. */
  readonly closeSpellings: (word: string) => readonly string[] | undefined;
}

type Outcome = Pick<Found, 'hits'> & Partial<Found>;

/** The ways of reading a query, from the strictest on. */
export class Attempts {
  readonly #query: Query;
  readonly #context: AttemptContext;
  readonly #excluded: WeighedTerm[];

  constructor(query: Query, context: AttemptContext) {
    this.#query = query;
    this.#context = context;
    // Part of the answer here would let in sessions that do not belong.
    this.#excluded = this.#weigh(query.excluded, new Budget(Infinity));
  }

  #weigh(terms: readonly Term[], budget = this.#context.budget): WeighedTerm[] {
    const { weigh, lookup } = this.#context;
    return weigh(terms, (term) => lookup.everywhere(term, budget));
  }

  run(): Outcome {
    const { terms, text, asCommand, isLiteral } = this.#query;
    if (isLiteral) return this.#literal(text, this.#context.limit, LITERAL_PATIENCE) ?? { hits: [] };
    if (terms.length === 0) return { hits: this.#unranked() };
    // In `rm -rf build` the minus is no negation, if some session has `rm -rf`.
    if (asCommand && this.#literal(asCommand.pair, 1, LITERAL_PATIENCE)) {
      const query = { ...this.#query, terms: asCommand.terms, excluded: [], asCommand: undefined };
      return (
        this.#literal(text, this.#context.limit, Infinity) ?? {
          terms: query.terms,
          ...new Attempts(query, this.#context).run(),
        }
      );
    }

    const exact = this.#exact(terms);
    if (this.#query.isExact) return { hits: exact };
    // A long session has all the words of a question somewhere, which makes it no answer.
    const isQuestion = QUESTION.test(text);
    if (exact.some((hit) => hit.isWhole || !isQuestion) || this.#isCutShort) return { hits: exact };

    const { respelt, corrections } = this.#respell(this.#weigh(terms));
    if (this.#isCutShort) return { hits: exact };
    const isRespelt = Object.keys(corrections).length > 0;
    const close = isRespelt && !isQuestion ? this.#exact(respelt) : [];
    if (close.length > 0) return { hits: close, approximate: 'spelling', corrections, terms: respelt };

    const telling = respelt.filter((term) => term.isQuoted || !term.words.every(isFillerWord));
    if (telling.length === 0 || (!isQuestion && terms.length < PARTIAL_FROM_WORDS)) return { hits: exact };
    const partial = this.#rank(this.#weigh(telling), (term) => term.isQuoted);
    return partial.length > 0
      ? { hits: partial, approximate: 'partial', corrections, terms: telling }
      : { hits: exact };
  }

  get #isCutShort(): boolean {
    return this.#context.budget.refusals > 0;
  }

  /** Work has most of the words of the index, and ranks last. It is left alone while conversation fills the answer. */
  #exact(terms: readonly Term[]): RankedRow[] {
    const { weigh, lookup, budget, roster, limit } = this.#context;
    const isRequired = () => true;
    const { refusals } = budget;
    const said = weigh(terms, (term) => lookup.said(term, budget));
    const rankSaid = () => this.#rank(said, isRequired, { seeksPasted: false });
    if (budget.refusals > refusals) return rankSaid();
    const ample = Math.max(AMPLE_SESSIONS, limit);
    const count = countWithAll(roster, said, ample);
    if (count >= ample && !mayBePasted(terms, phraseOf(terms))) {
      const hits = rankSaid();
      if (budget.refusals > refusals || (hits[limit - 1]?.score ?? 0) > WEIGHTS.conversation / 2) return hits;
    } else if (count >= limit && lookup.searchesWork && budget.putsOff()) {
      return rankSaid();
    }
    return this.#rank(this.#weigh(terms), isRequired);
  }

  #rank(
    terms: readonly WeighedTerm[],
    isRequired: (term: Term) => boolean,
    { seeksPasted = true } = {},
  ): RankedRow[] {
    return rank(
      { terms, excluded: this.#excluded, phrase: phraseOf(this.#query.terms), isRequired, seeksPasted },
      this.#context,
    );
  }

  #unranked(): Found['hits'] {
    const { roster, inspector, limit } = this.#context;
    const hits: Found['hits'][number][] = [];
    for (let at = 0; at < roster.sources.length && hits.length < limit; at++) {
      const row = roster.row(at);
      const isExcluded = this.#excluded.some((weighed) => hasTerm(weighed, row, inspector));
      if (this.#isCutShort) break;
      if (!isExcluded) hits.push({ row, match: titleMatch(row, []) });
    }
    return hits;
  }

  /** The sessions that have a text with its punctuation. */
  #literal(text: string, limit: number, patience: number): Outcome | undefined {
    const phrase = new Term(text, { isQuoted: true, isPrefix: true });
    const spaced = (folded: string) => folded.replace(/\s+/g, ' ').trim();
    const wanted = spaced(fold(text.normalize()));
    const demand = { terms: this.#weigh([phrase]), excluded: [], phrase, isRequired: () => true, patience };
    const hits = rank(
      {
        ...demand,
        accepts: (evidence) => spaced(evidence?.passage.content.folded ?? '').includes(wanted),
      },
      { ...this.#context, limit },
    );
    return hits.length > 0 ? { hits, terms: [phrase] } : undefined;
  }

  /** The index also has the words of sessions that are hidden or filtered out, which are not to be suggested. */
  #spellingsOf(word: string): string[] {
    const { lookup, roster, budget, closeSpellings } = this.#context;
    return (closeSpellings(word) ?? []).filter((spelling) => {
      const { scores } = lookup.everywhere(new Term(spelling, { isQuoted: true }), budget);
      return roster.sources.some((source) => scores[source]);
    });
  }

  /** Only words that no session has are taken for slips. */
  #respell(weighed: readonly WeighedTerm[]): { respelt: Term[]; corrections: Record<string, string[]> } {
    const unknown = new Set(
      weighed.filter(({ spread, inTitles }) => spread + inTitles.count === 0).map(({ term }) => term),
    );
    const corrections = new Map<string, string[]>();
    const respelt = this.#query.terms.map((term) => {
      const [word, ...more] = term.words;
      const isSlip =
        unknown.has(term) &&
        word &&
        more.length === 0 &&
        !term.isQuoted &&
        !term.symbols &&
        !isFillerWord(word);
      const spellings = isSlip ? this.#spellingsOf(word) : [];
      if (spellings.length === 0) return term;
      corrections.set(term.text, spellings);
      return new Term(term.text, { spellings });
    });
    return { respelt, corrections: Object.fromEntries(corrections) };
  }
}
