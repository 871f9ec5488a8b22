import type { StoredSummary } from '../../index/source-table.ts';
import type { Field } from '../../index/text/passages.ts';
import { FIRST_EARLIER_POSITION } from '../../session/earlier.ts';
// The second half of ranking: reads the text of a promising session, to confirm the match and find its best place.
import type { OtherBranch } from '../../session/model.ts';
import type { Term } from '../query/term.ts';
import type { Budget } from './budget.ts';
import { type Candidate, shareOf, type WeighedTerm } from './candidates.ts';
import { endsInFragment, isConversation, type Lookup } from './lookup.ts';
import { WEIGHTS } from './presence.ts';
import type { PassageText, Texts } from './texts.ts';
import type { Veiled } from './veil.ts';

export interface Evidence {
  readonly passage: PassageText;
  readonly at: number;
  /** The share of the query that this one passage holds. */
  readonly share: number;
  readonly branch?: OtherBranch;
  readonly isInherited: boolean;
}

/** How many documents of one session are read in the hope of a better place than the one found. */
const PATIENCE = 12;
/** The share of a passage that has the whole query as a phrase. None is higher. */
export const PHRASE_SHARE = 1.1;
/** What a place gains by being on the current branch, and by not being inherited. */
const [CURRENT_WORTH, UNINHERITED_WORTH] = [4, 2];
const OWN_WORTH = CURRENT_WORTH + UNINHERITED_WORTH;

/** Whether even a match in conversation must be checked in the text. */
const isUnsure = (term: Term) => term.symbols !== '' || endsInFragment(term);

/** What reading has shown. It is kept across runs of a query, so that one that was cut short goes on. */
export class Findings {
  /** By phrase, then by chunk and field: whether the text has it. */
  readonly verdicts = new Map<string, Map<string, Verdict>>();
  /** The best passage of a chunk's work. */
  readonly places = new Map<string, Evidence | undefined>();
}

type Verdict = 'present' | 'absent' | 'ruled out';

export class Inspector {
  /** How many documents it has found to lack a phrase only by reading them, in this run or an earlier one. */
  misses = 0;
  readonly #texts: Texts;
  readonly #lookup: Lookup;
  readonly #findings: Findings;
  readonly #budget: Budget;
  readonly #veiled?: Veiled;

  constructor(texts: Texts, lookup: Lookup, findings: Findings, budget: Budget, veiled?: Veiled) {
    this.#veiled = veiled;
    this.#texts = texts;
    this.#lookup = lookup;
    this.#findings = findings;
    this.#budget = budget;
  }

  /** The first of the documents that really holds the term. Undefined too if time runs out. */
  confirm(
    term: Term,
    among: readonly number[],
    activity: 'reading' | 'pasted' = 'reading',
  ): number | undefined {
    if (!term.isPhrase && !this.#veiled) return among[0];
    const { documents } = this.#lookup.words;
    const verdicts = this.#findings.verdicts.get(term.key) ?? new Map<string, Verdict>();
    this.#findings.verdicts.set(term.key, verdicts);
    for (const document of among) {
      const [chunk, field] = [documents.chunkOf(document), documents.fieldOf(document)];
      const key = `${chunk} ${field}`;
      const judge = (): Verdict => {
        if (!this.#texts.mayHave(chunk, field, term)) return 'ruled out';
        return this.#texts.of(chunk, field).some((passage) => this.#find(term, passage))
          ? 'present'
          : 'absent';
      };
      if (!verdicts.has(key) && !this.#budget.spend(activity, () => verdicts.set(key, judge()))) break;
      if (verdicts.get(key) === 'present') return document;
      if (verdicts.get(key) === 'absent') this.misses++;
    }
    return undefined;
  }

  has(weighed: WeighedTerm, source: number): boolean {
    const score = weighed.scores[source] ?? 0;
    const { term } = weighed;
    const isSure = !term.isPhrase || (score >= WEIGHTS.conversation && !isUnsure(term));
    if (score === 0 || (isSure && !this.#veiled)) return score > 0;
    const { said, work } = this.#lookup.documents(weighed, source);
    return this.confirm(term, [...said, ...work]) !== undefined;
  }

  /** Where to look, most promising first. */
  *#places({ row, together }: Candidate, terms: readonly WeighedTerm[], pastedIn?: number): Iterable<number> {
    if (pastedIn !== undefined) yield pastedIn;
    if (together !== undefined) yield together;
    const rarest = terms.find(({ scores }) => scores[row.source]);
    if (!rarest) return;
    const { said, work } = this.#lookup.documents(rarest, row.source);
    const isReasoning = (document: number) =>
      Number(this.#lookup.words.documents.fieldOf(document) === 'reasoning');
    for (const document of said.sort((a, b) => shareOf(terms, b) - shareOf(terms, a))) {
      if (!isUnsure(rarest.term) || this.confirm(rarest.term, [document]) !== undefined) yield document;
    }
    for (const document of work.sort((a, b) => isReasoning(a) - isReasoning(b))) {
      if (this.confirm(rarest.term, [document]) !== undefined) yield document;
    }
  }

  #find(term: Term, passage: PassageText) {
    const range = term.next(passage.content);
    return range && this.#veiled?.shows(passage, term) !== false ? range : undefined;
  }

  #weigh(
    passage: PassageText,
    terms: readonly WeighedTerm[],
    phrase: Term,
    summary: StoredSummary,
  ): Evidence | undefined {
    let at: number | undefined;
    let share = 0;
    for (const { term, weight } of terms) {
      const range = this.#find(term, passage);
      at ??= range?.[0];
      if (range) share += weight;
    }
    if (at === undefined) return undefined;
    const whole = terms.length > 1 && share > 0.999 ? this.#find(phrase, passage) : undefined;
    const { position } = passage;
    const branch =
      position >= FIRST_EARLIER_POSITION
        ? 'earlier'
        : summary.otherBranches.find(([first, last]) => first <= position && position <= last)?.[2];
    return {
      passage,
      at: whole?.[0] ?? at,
      share: whole ? PHRASE_SHARE : share,
      branch,
      isInherited: position < summary.ownFrom,
    };
  }

  /** The best place: the session's own and on its current branch, if there is one. */
  bestPlace(
    candidate: Candidate,
    terms: readonly WeighedTerm[],
    phrase: Term,
    summary: StoredSummary,
    pastedIn?: number,
  ): Evidence | undefined {
    const rarest = terms.find(({ scores }) => scores[candidate.row.source])?.weight ?? 0;
    const worth = ({ share, branch, isInherited }: Evidence) =>
      share < rarest
        ? share
        : share +
          (branch && branch !== 'subagent' ? 0 : CURRENT_WORTH) +
          (isInherited ? 0 : UNINHERITED_WORTH);
    const better = (best?: Evidence, other?: Evidence) =>
      other && (!best || worth(other) > worth(best)) ? other : best;
    const unbeatable = OWN_WORTH + (terms.length > 1 ? PHRASE_SHARE : 1) - 0.001;
    const bestIn = (chunk: number, field: Field) => {
      let best: Evidence | undefined;
      for (const passage of this.#texts.of(chunk, field)) {
        best = better(best, this.#weigh(passage, terms, phrase, summary));
        if (best && worth(best) >= unbeatable) break;
      }
      return best;
    };

    const { documents } = this.#lookup.words;
    const { places } = this.#findings;
    let best: Evidence | undefined;
    let read = 0;
    for (const document of this.#places(candidate, terms, pastedIn)) {
      const [chunk, field] = [documents.chunkOf(document), documents.fieldOf(document)];
      // Conversation is in the index. Work is decoded from its source, which takes ten times as long.
      if (isConversation(field)) best = better(best, bestIn(chunk, field));
      else {
        const key = [
          chunk,
          field,
          summary.ownFrom,
          summary.otherBranches,
          ...terms.map(({ term }) => term.key),
        ].join();
        if (!places.has(key) && !this.#budget.spend('reading', () => places.set(key, bestIn(chunk, field))))
          break;
        best = better(best, places.get(key));
      }
      if ((best && worth(best) >= OWN_WORTH) || ++read >= PATIENCE) break;
    }
    return best;
  }
}
