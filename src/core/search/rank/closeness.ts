import { Recent } from '../../base/recent.ts';
import { type Spacing, Together } from '../../index/words/together.ts';
import type { Term } from '../query/term.ts';
import { type Budget, Job } from './budget.ts';
import { type Lookup, patternsOf } from './lookup.ts';
import type { Presence } from './presence.ts';

export const PHRASE_BONUS = 8;
const NEAR_BONUS = 3;
const NEAR_WORDS = 4;
/** Only a query of the commonest words runs into this, and their closeness says little. */
const POSITION_BUDGET = 100_000;
/** One query is ranked in several ways, which must all get further. */
const REMEMBERED_WAYS = 8;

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

function* find(
  { terms, phrase, lookup }: Wording,
  among: Uint8Array,
  close: Closeness,
): Generator<void, true> {
  const { words } = lookup;
  const telling = terms
    .slice(0, NEAR_WORDS)
    .flatMap(({ term }) => patternsOf(term.words, isOpen(term)).slice(-1));
  const near: Spacing = { isOrdered: false, slack: 6 + 2 * terms.length };
  const passes = [
    {
      together: new Together(words, patternsOf(phrase.words, isOpen(phrase)), { isOrdered: true }),
      positions: POSITION_BUDGET * 2,
      bonus: PHRASE_BONUS,
    },
    { together: new Together(words, telling, near), positions: POSITION_BUDGET, bonus: NEAR_BONUS },
  ];
  const note = (document: number, bonus: number) => {
    const source = words.documents.sourceOf(document);
    if (close.bonuses[source]! > bonus || !terms.every(({ strengths }) => strengths[document])) return;
    close.bonuses[source] = bonus;
    close.documents[source] = document;
  };
  for (const { together, positions, bonus } of passes) {
    for (const span of lookup.spans()) {
      if (together.positions >= positions) break;
      together.documents(span, among).forEach((document) => note(document, bonus));
      yield;
    }
  }
  return true;
}

const started = new WeakMap<Lookup, Recent<string, { close: Closeness; job: Job<true> }>>();

/** For the sources that are 1 in `among`. If the budget cuts it short, it lacks older sessions until asked again. */
export function closeness(wording: Wording, among: Uint8Array): Closeness {
  const { terms, phrase, lookup, budget } = wording;
  const start = () => {
    const close = { bonuses: new Uint8Array(among.length), documents: new Int32Array(among.length) };
    return { close, job: new Job(find(wording, among, close)) };
  };
  const ways = started.get(lookup) ?? new Recent(REMEMBERED_WAYS);
  started.set(lookup, ways);
  const key = [
    phrase.key,
    ...terms.map(({ term }) => term.key),
    Buffer.from(among).toString('latin1'),
  ].join();
  // Terms that were cut short will have more places next time.
  const { close, job } = budget.refusals > 0 ? start() : ways.get(key, start);
  budget.finish('closeness', job);
  return close;
}
