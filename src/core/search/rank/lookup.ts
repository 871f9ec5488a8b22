import { Recent } from '../../base/recent.ts';
import type { Field } from '../../index/text/passages.ts';
import type { Span } from '../../index/words/documents.ts';
import { FIELDS } from '../../index/words/segment-table.ts';
import { Together } from '../../index/words/together.ts';
import type { Pattern, WordIndex } from '../../index/words/word-index.ts';
import type { Term } from '../query/term.ts';
import { type Budget, Job } from './budget.ts';
import { type Presence, scoreSaid, scoreWork, WEIGHTS } from './presence.ts';

const PROMPT_FACTOR = 1.5;
/** While a query is typed, all its words but the last stay the same. */
const PRESENCE_CACHE_BYTES = 16 * 1024 * 1024;

export const isConversation = (field: Field): boolean => field === 'prompt' || field === 'reply';

export const patternsOf = (words: readonly string[], isPrefix: boolean): Pattern[] =>
  words.map((word, at) => ({ word, isPrefix: isPrefix && at === words.length - 1 }));

/** A phrase that ends in a letter or two. They start too many words to place, so it is checked in the text. */
export const endsInFragment = ({ isPrefix, sequences }: Term): boolean =>
  isPrefix && sequences.some((words) => words.length > 1 && /^[a-z\d]{1,2}$/.test(words.at(-1) ?? ''));

/** Is given the documents that have a term, and returns those that are to count. */
type Sift = (term: Term, documents: readonly number[]) => readonly number[];

export const newPresences = (): Recent<string, Presence> =>
  new Recent(PRESENCE_CACHE_BYTES, ({ strengths, scores }) => 2 * (strengths.byteLength + scores.byteLength));

/** Asks the word index for one query, within the fields that it searches. */
export class Lookup {
  readonly words: WordIndex;
  readonly fields: ReadonlySet<Field>;
  /** Of conversation, in the order in which work that may be cut short takes them. */
  readonly spans: () => readonly Span[];
  readonly searchesWork: boolean;
  readonly #presences: Recent<string, Presence>;
  readonly #sift?: Sift;
  readonly #placings = new Map<string, { counts: Int32Array; job: Job<true> }>();
  readonly #inWork = new Recent<string, ReadonlyMap<number, readonly number[]>>(1);

  /** All queries of the same fields may share `presences`, unless they sift. */
  constructor(
    words: WordIndex,
    fields: ReadonlySet<Field>,
    spans: () => readonly Span[],
    presences: Recent<string, Presence>,
    sift?: Sift,
  ) {
    this.#presences = presences;
    this.#sift = sift;
    this.words = words;
    this.fields = fields;
    this.spans = spans;
    this.searchesWork = fields.has('tool') || fields.has('reasoning');
  }

  isSearched(document: number): boolean {
    const { documents } = this.words;
    return documents.sourceOf(document) !== 0 && this.fields.has(documents.fieldOf(document));
  }

  *#place(term: Term, counts: Int32Array): Generator<void, true> {
    const { words } = this;
    for (const sequence of term.sequences) {
      const isCut = sequence.length > 1 && endsInFragment(term);
      const patterns = isCut ? patternsOf(sequence.slice(0, -1), false) : patternsOf(sequence, term.isPrefix);
      const [only, second] = patterns;
      if (only && !second) words.count('conversation', only, counts);
      const together = second && new Together(words, patterns, { isOrdered: true });
      for (const span of together ? this.spans() : []) yield together?.count(span, counts);
    }
    return true;
  }

  /** As far as the budget allows. */
  #phrase(term: Term, budget: Budget): Presence {
    const { words } = this;
    let placing = this.#placings.get(term.key);
    if (!placing) {
      const counts = words.newCounts('conversation');
      this.#placings.set(term.key, (placing = { counts, job: new Job(this.#place(term, counts)) }));
    }
    const isDone = budget.finish('placing', placing.job);
    const counts = placing.counts.slice();
    if (endsInFragment(term)) {
      const hasAll = term.sequences.map((sequence) => words.all('conversation', patternsOf(sequence, true)));
      const [whole = counts, parts = whole] = hasAll;
      for (let at = 0; at < counts.length; at++) if (whole[at] === 0 && parts[at] === 0) counts[at] = 0;
    }
    this.#addVariants('conversation', term, counts);
    const presence = this.#scoreSaid(term, counts, counts);
    return isDone ? this.#presences.get(term.key, () => presence) : presence;
  }

  #addVariants(kind: 'conversation' | 'work', term: Term, counts: Int32Array): void {
    for (const word of term.variants)
      if (!term.isPrefix || !word.startsWith(term.words[0] ?? '')) this.words.count(kind, { word }, counts);
  }

  #word(term: Term): Presence {
    const { words } = this;
    const [word] = term.words;
    const exact = words.newCounts('conversation');
    // Mere symbols may be anywhere. Only the conversation is quick enough to read through.
    if (word === undefined) return this.#scoreSaid(term, exact.fill(1), exact);
    const counts = term.isPrefix
      ? words.count('conversation', { word, isPrefix: true }, words.newCounts('conversation'), exact)
      : words.count('conversation', { word }, exact).slice();
    this.#addVariants('conversation', term, counts);
    return this.#scoreSaid(term, counts, exact);
  }

  #sifted(term: Term, counts: Int32Array): Int32Array {
    if (!this.#sift) return counts;
    const found = [];
    for (let at = 0; at < counts.length; at++) if (counts[at] !== 0 && this.isSearched(at)) found.push(at);
    const kept = new Int32Array(counts.length);
    for (const document of this.#sift(term, found)) kept[document] = counts[document]!;
    return kept;
  }

  #scoreSaid(term: Term, counts: Int32Array, exact: Int32Array): Presence {
    const factors = Float64Array.from(FIELDS, (field) =>
      this.fields.has(field) ? (field === 'prompt' ? PROMPT_FACTOR : 1) : 0,
    );
    return scoreSaid(this.words.documents, this.#sifted(term, counts), exact, factors);
  }

  /** In conversation. A phrase that the budget cuts short lacks some of its older places. */
  said(term: Term, budget: Budget): Presence {
    const isPlaced = term.sequences.some((words) => words.length > 1);
    if (isPlaced && !this.#presences.has(term.key)) return this.#phrase(term, budget);
    return this.#presences.get(term.key, () => this.#word(term));
  }

  /** In conversation and in work. */
  everywhere(term: Term, budget: Budget): Presence {
    const key = `work ${term.key}`;
    const { refusals } = budget;
    const said = () => this.said(term, budget);
    if (!this.searchesWork || term.words.length === 0) return said();
    const known = this.#presences.has(key) ? undefined : said();
    if (known && budget.refusals > refusals) return known;
    return this.#presences.get(key, () => this.#withWork(term, known ?? said()));
  }

  #withWork(term: Term, said: Presence): Presence {
    const { words } = this;
    const [counts = words.newCounts('work'), ofParts] = term.sequences.map((sequence) =>
      words.all('work', patternsOf(sequence, term.isPrefix)),
    );
    for (let at = 0; ofParts && at < counts.length; at++) counts[at]! += ofParts[at]!;
    this.#addVariants('work', term, counts);
    const worth = Float64Array.from(FIELDS, (field) =>
      this.fields.has(field) ? (field === 'tool' ? WEIGHTS.tool : WEIGHTS.reasoning) : 0,
    );
    return scoreWork(words.documents, this.#sifted(term, counts), said, worth);
  }

  /** By source, the documents of work that have all of a phrase's words, latest first. */
  workWithWordsOf(phrase: Term): ReadonlyMap<number, readonly number[]> {
    const { words } = this;
    return this.#inWork.get(phrase.key, () =>
      words.documents.workBySource(words.all('work', patternsOf(phrase.words, phrase.isPrefix))),
    );
  }

  /** The documents of a source that have the term, latest first. */
  documents({ last, before }: Presence, source: number): { said: number[]; work: number[] } {
    const [said, work]: [number[], number[]] = [[], []];
    const { saidCount } = this.words.documents;
    for (let at = last[source]! - 1; at >= 0; at = before[at]! - 1) (at < saidCount ? said : work).push(at);
    return { said, work };
  }
}
