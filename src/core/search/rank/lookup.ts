import type { Term } from '../query/term.ts';
import type { Field } from '../text/passages.ts';
import type { Pattern, WordIndex } from '../words/word-index.ts';

/** Where the index has a term. In tool text and reasoning, a phrase only may be there. */
export interface Presence {
  /** From 0 to 1, by document: 0 where it is absent. */
  readonly strengths: Float32Array;
  /** By source: the score of its best document. */
  readonly scores: Float32Array;
  /** In how many sessions it is said, with those that have it only in their work counting less. */
  readonly spread: number;
}

/** Each step is larger than all that is added within one. */
export const WEIGHTS = { title: 16, conversation: 8, tool: 3, reasoning: 1.5, otherBranch: 0.5 };
const STRENGTH_BONUS = 2;
/** For the word as typed, rather than a longer one or another form. */
const EXACT_BONUS = 2;
/** The constants of BM25, with the usual length of a document in words. */
const [SATURATION, LENGTH_EFFECT, USUAL_LENGTH] = [1.2, 0.5, 1500];
const PHRASE = { isOrdered: true, slack: 0 };

export const isConversation = (field: Field): boolean => field === 'prompt' || field === 'reply';

export const patternsOf = (words: readonly string[], isPrefix: boolean): Pattern[] =>
  words.map((word, at) => ({ word, isPrefix: isPrefix && at === words.length - 1 }));

/** A phrase that ends in a letter or two. They start too many words to place, so it is checked in the text. */
export const endsInFragment = ({ isPrefix, sequences }: Term): boolean =>
  isPrefix && sequences.some((words) => words.length > 1 && /^[a-z\d]{1,2}$/.test(words.at(-1) ?? ''));

/** Asks the word index, within the fields that a query searches. */
export class Lookup {
  readonly words: WordIndex;
  readonly #fields: ReadonlySet<Field>;

  constructor(words: WordIndex, fields: ReadonlySet<Field>) {
    this.words = words;
    this.#fields = fields;
  }

  isSearched(document: number): boolean {
    return this.words.sources[document] !== 0 && this.#fields.has(this.words.fieldOf(document));
  }

  #countSaid(term: Term, isPrefix: boolean): Int32Array {
    const counts = this.words.newCounts();
    for (const words of term.sequences) {
      const patterns =
        words.length > 1 && endsInFragment(term)
          ? patternsOf(words.slice(0, -1), false)
          : patternsOf(words, isPrefix);
      if (patterns[0] && patterns.length === 1) this.words.count('conversation', patterns[0], counts);
      else this.words.together(patterns, PHRASE, counts);
    }
    if (!endsInFragment(term)) return counts;
    const hasAll = term.sequences.map((words) => this.words.all('conversation', patternsOf(words, true)));
    for (let at = 0; at < counts.length; at++)
      if (counts[at] && !hasAll.some((has) => has[at])) counts[at] = 0;
    return counts;
  }

  #count(term: Term): Int32Array {
    const { words } = this;
    // Mere symbols may be anywhere. Only the conversation is quick enough to read through.
    if (term.words.length === 0)
      return words.newCounts().map((_, document) => Number(isConversation(words.fieldOf(document))));
    const counts = this.#countSaid(term, term.isPrefix);
    const hasWork = this.#fields.has('tool') || this.#fields.has('reasoning');
    for (const sequence of hasWork ? term.sequences : []) {
      const found = words.all('work', patternsOf(sequence, term.isPrefix));
      for (let at = 0; at < found.length; at++) counts[at]! += found[at] ?? 0;
    }
    for (const word of term.variants) {
      if (term.isPrefix && word.startsWith(term.words[0] ?? '')) continue;
      words.count('conversation', { word }, counts);
      if (hasWork) words.count('work', { word }, counts);
    }
    return counts;
  }

  /** `sift` is given the documents that have the term, and returns those that are to count. */
  presence(term: Term, sift?: (documents: readonly number[]) => readonly number[]): Presence {
    const { words } = this;
    const counts = this.#count(term);
    if (sift) {
      const found = [...counts.keys()].filter((document) => counts[document] && this.isSearched(document));
      const kept = new Set(sift(found));
      for (const document of found) if (!kept.has(document)) counts[document] = 0;
    }
    // A phrase is looked up only once, since that costs much more.
    const exact =
      (term.isPrefix || term.variants.length > 0) && !term.isPhrase ? this.#countSaid(term, false) : counts;
    const strengths = new Float32Array(counts.length);
    const scores = new Float32Array(words.sourceLimit);
    for (let document = 0; document < counts.length; document++) {
      if (counts[document] === 0 || !this.isSearched(document)) continue;
      const field = words.fieldOf(document);
      const count = (counts[document] ?? 0) * (field === 'prompt' ? 1.5 : 1);
      const strength =
        count /
        (count +
          SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * (words.lengths[document] ?? 0)) / USUAL_LENGTH));
      const said = WEIGHTS.conversation + STRENGTH_BONUS * strength + (exact[document] ? EXACT_BONUS : 0);
      const score = isConversation(field) ? said : field === 'tool' ? WEIGHTS.tool : WEIGHTS.reasoning;
      const source = words.sources[document] ?? 0;
      strengths[document] = strength;
      if (score > (scores[source] ?? 0)) scores[source] = score;
    }
    let spread = 0;
    for (const score of scores) spread += score >= WEIGHTS.conversation ? 1 : score > 0 ? 0.25 : 0;
    return { strengths, scores, spread };
  }

  /** The documents of a source that have the term, latest first. */
  documents({ strengths, scores }: Presence, source: number): { said: number[]; work: number[] } {
    const all = scores[source]
      ? this.words.documentsOf(source).filter((document) => strengths[document])
      : [];
    const said = (document: number) => isConversation(this.words.fieldOf(document));
    return { said: all.filter(said), work: all.filter((document) => !said(document)) };
  }
}
