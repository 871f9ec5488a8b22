import type { Term } from '../query/term.ts';
import { type Spacing, Together } from '../words/together.ts';
import type { Pattern } from '../words/word-index.ts';
import type { Budget } from './budget.ts';
import { type Lookup, patternsOf } from './lookup.ts';
import type { Presence } from './presence.ts';

export const PHRASE_BONUS = 8;
const NEAR_BONUS = 3;
const NEAR_WORDS = 4;
/** Only a query of the commonest words runs into this, and their closeness says little. */
const POSITION_BUDGET = 100_000;
const HURRIED_LISTS = 100;

/** By source, whether its conversation has the words as a phrase or close together, and in which document. */
export interface Closeness {
  /** 0 if it has neither. */
  readonly bonuses: Uint8Array;
  readonly documents: Int32Array;
}

export interface Wording {
  /** Rarest first. */
  readonly terms: readonly (Presence & { readonly term: Term })[];
  readonly phrase: Term;
  readonly lookup: Lookup;
  readonly budget: Budget;
}

/** A short prefix stands for too many words to place them all. */
const isOpen = (term: Term) => term.isPrefix && (term.words.at(-1) ?? '').length > 3;

function find({ terms, phrase, lookup, budget }: Wording, among: Uint8Array): Closeness {
  const { words } = lookup;
  const close = { bonuses: new Uint8Array(among.length), documents: new Int32Array(among.length) };
  const mark = (patterns: Pattern[], spacing: Spacing, positions: number, bonus: number) => {
    const together = new Together(words, patterns, spacing);
    for (const span of lookup.spans()) {
      if (together.cost.positions >= positions || (together.cost.lists > HURRIED_LISTS && budget.putsOff()))
        break;
      for (const document of together.documents(span, among)) {
        if (!terms.every(({ strengths }) => strengths[document])) continue;
        const source = words.documents.sourceOf(document);
        close.bonuses[source] = bonus;
        close.documents[source] = document;
      }
    }
  };
  const telling = terms
    .slice(0, NEAR_WORDS)
    .flatMap(({ term }) => patternsOf(term.words, isOpen(term)).slice(-1));
  mark(telling, { isOrdered: false, slack: 6 + 2 * terms.length }, POSITION_BUDGET, NEAR_BONUS);
  mark(patternsOf(phrase.words, isOpen(phrase)), { isOrdered: true }, POSITION_BUDGET * 2, PHRASE_BONUS);
  return close;
}

/** The last whole answer for each query, since a search that is cut short for other reasons asks again. */
const known = new WeakMap<Lookup, { key: string; among: Uint8Array; close: Closeness }>();

/** For the sources that are 1 in `among`. */
export function closeness(wording: Wording, among: Uint8Array): Closeness {
  const { terms, phrase, lookup, budget } = wording;
  const key = [phrase.key, ...terms.map(({ term, spread }) => `${term.key} ${spread}`)].join();
  const last = known.get(lookup);
  if (last?.key === key && Buffer.compare(last.among, among) === 0) return last.close;
  const close = find(wording, among);
  if (budget.refusals === 0) known.set(lookup, { key, among, close });
  return close;
}
