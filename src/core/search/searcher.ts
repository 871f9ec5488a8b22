import { Recent } from '../base/recent.ts';
import type { Roster } from '../index/roster.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { Span } from '../index/words/documents.ts';
import { WordIndex } from '../index/words/word-index.ts';
import { type AttemptContext, Attempts, type Found } from './attempts.ts';
import type { Query } from './query/parse.ts';
import type { Term } from './query/term.ts';
import { Budget, Job } from './rank/budget.ts';
import { weighTerms } from './rank/candidates.ts';
import { Findings, Inspector } from './rank/evidence.ts';
import { Lookup, newPresences } from './rank/lookup.ts';
import type { Presence } from './rank/presence.ts';
import { titleMatch } from './rank/ranking.ts';
import { closeSpellings } from './rank/spelling.ts';
import { type LoadEntries, Texts } from './rank/texts.ts';
import { Titles } from './rank/titles.ts';
import { type Veil, Veiled } from './rank/veil.ts';

/** A paste is read in up to eight ways, which must all get further, and several windows may be searching. */
const REMEMBERED_QUERIES = 12;
const REMEMBERED_FIELDS = 2;
const REMEMBERED_SPELLINGS = 200;
const REMEMBERED_STEMS = 40;

/** What stays true while the index grows, since the id of a chunk is never used again. */
interface Memory {
  readonly epoch: string;
  readonly texts: Texts;
  readonly findings: Recent<string, Findings>;
  /** They may be out of date. */
  titles?: Titles;
}

/** Searches one state of the index. Make a new one when the index or the marks have changed. */
export class Searcher {
  readonly #index: SearchIndex;
  readonly #all: () => Roster;
  readonly #memory: Memory;
  readonly #lookups = new Recent<string, Lookup>(REMEMBERED_QUERIES);
  readonly #presences = new Recent<string, Recent<string, Presence>>(REMEMBERED_FIELDS);
  readonly #spellings = new Recent<string, Job<string[]>>(REMEMBERED_SPELLINGS);
  #words?: WordIndex;
  /** By stem, or all under the empty one. */
  readonly #titles = new Recent<string, Titles>(REMEMBERED_STEMS);
  #spans?: Span[];

  constructor(index: SearchIndex, all: () => Roster, loadEntries: LoadEntries, previous?: Searcher) {
    this.#index = index;
    this.#all = all;
    const { epoch } = index.db;
    this.#memory =
      previous && previous.#memory.epoch === epoch && !previous.#memory.texts.hasGaps
        ? previous.#memory
        : { epoch, texts: new Texts(index, loadEntries), findings: new Recent(REMEMBERED_QUERIES) };
  }

  #titlesFor(term: Term): Titles {
    const [all, memory] = [this.#all(), this.#memory];
    const stem = all.isLazy ? term.stem : '';
    return this.#titles.get(stem, () => {
      const columns = all.titles(stem);
      return (memory.titles = memory.titles?.are(columns) ? memory.titles : new Titles(columns));
    });
  }

  /** The segments of conversation, by the latest activity of the first session in each. */
  #latestFirst({ documents }: WordIndex): Span[] {
    const { sources } = this.#all();
    const ageOf = ({ first }: Span) => Math.max(0, sources.indexOf(documents.sourceOf(first)));
    const ages = new Map(documents.saidSpans.map((span) => [span, ageOf(span)]));
    return documents.saidSpans.toSorted((a, b) => ages.get(a)! - ages.get(b)!);
  }

  get isPrepared(): boolean {
    return this.#words !== undefined;
  }

  /** `roster` has passed the query's filters. See `Budget` for `budgetMs`. */
  search(query: Query, roster: Roster, limit: number, budgetMs: number, veil?: Veil): Found {
    if (query.terms.length + query.excluded.length === 0) {
      const rows = query.text ? [] : roster.sources.slice(0, limit).map((_, at) => roster.row(at));
      const hits = rows.map((row) => ({ row, match: titleMatch(row, []) }));
      return { hits, approximate: null, corrections: {}, terms: [], isCutShort: false };
    }
    const { fields } = query;
    const words = (this.#words ??= new WordIndex(this.#index.segments));
    const spans = () => (this.#spans ??= this.#latestFirst(words));
    const places = [...fields].join();
    const { texts } = this.#memory;
    const isHurried = budgetMs < Infinity && !veil && !this.#memory.findings.has(query.text);
    // What a veiled search finds is its own.
    const veiled = veil && new Veiled(veil, texts, words.documents, roster);
    const lookup = veiled
      ? new Lookup(words, fields, spans, newPresences(), (term, found) => veiled.sift(term, found))
      : this.#lookups.get(
          `${places} ${query.text}`,
          () => new Lookup(words, fields, spans, this.#presences.get(places, newPresences)),
        );
    const findings = veiled ? new Findings() : this.#memory.findings.get(query.text, () => new Findings());
    const { sourceLimit } = words.documents;
    const inTitles = (term: Term) => {
      const matches = fields.has('title')
        ? this.#titlesFor(term).matching(term, sourceLimit)
        : { has: new Uint8Array(sourceLimit), count: 0 };
      return veiled?.inTitles(term, matches) ?? matches;
    };
    const budget = new Budget(budgetMs, isHurried);
    const context: AttemptContext = {
      index: this.#index,
      lookup,
      inspector: new Inspector(texts, lookup, findings, budget, veiled),
      budget,
      roster,
      limit,
      weigh: (terms, presenceOf) =>
        weighTerms(
          terms,
          (term) => ({ ...presenceOf(term), inTitles: inTitles(term) }),
          this.#all().sources.length,
        ),
      closeSpellings: (word) =>
        budget.finish(
          'spelling',
          this.#spellings.get(word, () => new Job(closeSpellings(words, word))),
        ),
    };
    const found = new Attempts(query, context).run();
    return {
      approximate: null,
      corrections: {},
      terms: query.terms,
      ...found,
      isCutShort: budget.refusals > 0,
    };
  }
}
