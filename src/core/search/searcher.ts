import type { SearchIndex } from './index/search-index.ts';
import type { SessionRow } from './query/filters.ts';
import type { Query } from './query/parse.ts';
import { Term } from './query/term.ts';
import { type Occurrence, phraseOf, type WeighedTerm, weighTerms } from './rank/candidates.ts';
import { Inspector } from './rank/evidence.ts';
import { Lookup } from './rank/lookup.ts';
import { hasTerm, rank, type RankedRow, type RankingContext, titleMatch } from './rank/ranking.ts';
import { closeSpellings } from './rank/spelling.ts';
import { type LoadEntries, Texts } from './rank/texts.ts';
import { Titles } from './rank/titles.ts';
import { type Veil, Veiled } from './rank/veil.ts';
import { fold } from './text/characters.ts';
import { isFillerWord } from './text/word-forms.ts';
import { WordIndex } from './words/word-index.ts';

export interface Found {
  readonly hits: readonly Pick<RankedRow, 'row' | 'match'>[];
  /** What was done because nothing matched exactly. */
  readonly approximate: 'spelling' | 'partial' | null;
  /** The words that were searched for in place of the ones typed. */
  readonly corrections: Readonly<Record<string, readonly string[]>>;
  /** The terms that the hits matched, for highlighting. */
  readonly terms: readonly Term[];
  /** Time ran out. The same search again gets further. */
  readonly isCutShort: boolean;
}

const QUESTION = /^(?:why|what|how|when|where|which|who|did|does|do|is|was|can)\b.* .* |\s.*\?$/i;
const PARTIAL_FROM_WORDS = 3;
const VERDICT_LIMIT = 100_000;
const REMEMBERED_TERMS = 16;

/** Searches one state of the index. Make a new one when the index or the marks have changed. */
export class Searcher {
  readonly #index: SearchIndex;
  readonly #loadEntries: LoadEntries;
  readonly #all: readonly SessionRow[];
  readonly #verdicts = new Map<string, boolean>();
  /** While a query is typed, all its words but the last stay the same. */
  readonly #occurrences = new Map<string, Occurrence>();
  #loaded?: { words: WordIndex; texts: Texts; titles: Titles };

  constructor(index: SearchIndex, all: readonly SessionRow[], loadEntries: LoadEntries) {
    this.#index = index;
    this.#all = all;
    this.#loadEntries = loadEntries;
  }

  #load() {
    const words = new WordIndex(this.#index.segments);
    return { words, texts: new Texts(this.#index, words, this.#loadEntries), titles: new Titles(this.#all) };
  }

  #occurrence(term: Term, { fields }: Query, lookup: Lookup, titles: Titles): Occurrence {
    const key = JSON.stringify([[...fields], term]);
    const found = this.#occurrences.get(key) ?? {
      ...lookup.presence(term),
      inTitles: fields.has('title') ? titles.matching(term) : new Set(),
    };
    this.#occurrences.delete(key);
    this.#occurrences.set(key, found);
    for (const oldest of [...this.#occurrences.keys()].slice(0, -REMEMBERED_TERMS))
      this.#occurrences.delete(oldest);
    return found;
  }

  /** `rows` have passed the query's filters, and are in the order for a query without words. */
  search(query: Query, rows: readonly SessionRow[], limit: number, deadline: number, veil?: Veil): Found {
    if (this.#verdicts.size > VERDICT_LIMIT) this.#verdicts.clear();
    if (query.terms.length + query.excluded.length === 0) {
      const hits = query.text ? [] : rows.slice(0, limit).map((row) => ({ row, match: titleMatch(row, []) }));
      return { hits, approximate: null, corrections: {}, terms: [], isCutShort: false };
    }
    const { words, texts, titles } = (this.#loaded ??= this.#load());
    const lookup = new Lookup(words, query.fields);
    const veiled = veil && new Veiled(veil, texts);
    const inspector = new Inspector(texts, lookup, this.#verdicts, deadline, veiled);
    const occurrenceOf = (term: Term) =>
      veiled?.occurrence(term, rows, lookup, query.fields.has('title') ? titles : undefined) ??
      this.#occurrence(term, query, lookup, titles);

    const context = { index: this.#index, lookup, inspector, rows, limit };
    const found = new Attempts(query, context, (terms) =>
      weighTerms(terms, occurrenceOf, this.#all.length),
    ).run();
    return {
      approximate: null,
      corrections: {},
      terms: query.terms,
      ...found,
      isCutShort: inspector.ranOutOfTime,
    };
  }
}

type Outcome = Pick<Found, 'hits'> & Partial<Found>;

/** The ways of reading a query, from the strictest on. */
class Attempts {
  readonly #query: Query;
  readonly #context: RankingContext;
  readonly #weigh: (terms: readonly Term[]) => WeighedTerm[];
  readonly #excluded: WeighedTerm[];

  constructor(query: Query, context: RankingContext, weigh: (terms: readonly Term[]) => WeighedTerm[]) {
    this.#query = query;
    this.#context = context;
    this.#weigh = weigh;
    this.#excluded = weigh(query.excluded);
  }

  run(): Outcome {
    const { terms, text, asCommand } = this.#query;
    if (terms.length === 0) return { hits: this.#unranked() };
    // In `rm -rf build` the minus is no negation, if some session has `rm -rf`.
    if (asCommand && this.#literal(asCommand.pair, 1)) {
      const query = { ...this.#query, terms: asCommand.terms, excluded: [], asCommand: undefined };
      return (
        this.#literal(text, this.#context.limit) ?? {
          terms: query.terms,
          ...new Attempts(query, this.#context, this.#weigh).run(),
        }
      );
    }

    const weighed = this.#weigh(terms);
    const exact = this.#rank(weighed, () => true);
    // A long session has all the words of a question somewhere, which makes it no answer.
    const isQuestion = QUESTION.test(text);
    if (exact.some((hit) => hit.isWhole || !isQuestion) || !this.#context.inspector.hasTime())
      return { hits: exact };

    const { respelt, corrections } = this.#respell(weighed);
    const isRespelt = Object.keys(corrections).length > 0;
    const close = isRespelt && !isQuestion ? this.#rank(this.#weigh(respelt), () => true) : [];
    if (close.length > 0) return { hits: close, approximate: 'spelling', corrections, terms: respelt };

    const telling = respelt.filter((term) => term.isQuoted || !term.words.every(isFillerWord));
    if (telling.length === 0 || (!isQuestion && terms.length < PARTIAL_FROM_WORDS)) return { hits: exact };
    const partial = this.#rank(this.#weigh(telling), (term) => term.isQuoted);
    return partial.length > 0
      ? { hits: partial, approximate: 'partial', corrections, terms: telling }
      : { hits: exact };
  }

  #rank(terms: readonly WeighedTerm[], isRequired: (term: Term) => boolean): RankedRow[] {
    return rank(
      { terms, excluded: this.#excluded, phrase: phraseOf(this.#query.terms), isRequired },
      this.#context,
    );
  }

  #unranked(): Found['hits'] {
    const { rows, inspector, limit } = this.#context;
    const hits: Found['hits'][number][] = [];
    for (const row of rows) {
      if (hits.length >= limit) break;
      if (this.#excluded.some((weighed) => hasTerm(weighed, row, inspector))) continue;
      hits.push({
        row,
        match: titleMatch(row, []),
      });
    }
    return hits;
  }

  /** The sessions that have a text with its punctuation. */
  #literal(text: string, limit: number): Outcome | undefined {
    const phrase = new Term(text, { isQuoted: true, isPrefix: true });
    const spaced = (folded: string) => folded.replace(/\s+/g, ' ').trim();
    const wanted = spaced(fold(text.normalize()));
    const demand = { terms: this.#weigh([phrase]), excluded: [], phrase, isRequired: () => true };
    const hits = rank(
      {
        ...demand,
        accepts: (evidence) => spaced(evidence?.passage.folded ?? '').includes(wanted),
      },
      { ...this.#context, limit },
    );
    return hits.length > 0 ? { hits, terms: [phrase] } : undefined;
  }

  /** The index also has the words of sessions that are hidden or filtered out, which are not to be suggested. */
  #spellingsOf(word: string): string[] {
    const { lookup, rows } = this.#context;
    return closeSpellings(lookup.words, word).filter((spelling) => {
      const { scores } = lookup.presence(new Term(spelling, { isQuoted: true }));
      return rows.some(({ source }) => scores[source]);
    });
  }

  /** Only words that no session has are taken for slips. */
  #respell(weighed: readonly WeighedTerm[]): { respelt: Term[]; corrections: Record<string, string[]> } {
    const unknown = new Set(
      weighed.filter(({ spread, inTitles }) => spread + inTitles.size === 0).map(({ term }) => term),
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
      const spellings = isSlip && this.#context.inspector.hasTime() ? this.#spellingsOf(word) : [];
      if (spellings.length === 0) return term;
      corrections.set(term.text, spellings);
      return new Term(term.text, { spellings });
    });
    return { respelt, corrections: Object.fromEntries(corrections) };
  }
}
