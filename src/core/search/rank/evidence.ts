// The second half of ranking: reads the text of a promising session, to confirm the match and find its best place.
import type { OtherBranch } from '../../session/model.ts';
import type { StoredSummary } from '../index/source-table.ts';
import type { Term } from '../query/term.ts';
import { type Candidate, shareOf, type WeighedTerm } from './candidates.ts';
import { endsInFragment, type Lookup, WEIGHTS } from './lookup.ts';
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

/** Whether even a match in conversation must be checked in the text. */
const isUnsure = (term: Term) => term.symbols !== '' || endsInFragment(term);

export class Inspector {
  readonly #texts: Texts;
  readonly #lookup: Lookup;
  /** Whether a document of tool text has a phrase. Kept across runs of a query, so that one cut short can go on. */
  readonly #verdicts: Map<string, boolean>;
  readonly #deadline: number;
  readonly #veiled?: Veiled;
  ranOutOfTime = false;

  constructor(
    texts: Texts,
    lookup: Lookup,
    verdicts: Map<string, boolean>,
    deadline: number,
    veiled?: Veiled,
  ) {
    this.#veiled = veiled;
    this.#texts = texts;
    this.#lookup = lookup;
    this.#verdicts = verdicts;
    this.#deadline = deadline;
  }

  hasTime(): boolean {
    this.ranOutOfTime ||= performance.now() > this.#deadline;
    return !this.ranOutOfTime;
  }

  /** The first of the documents that really holds the term. */
  confirm(term: Term, documents: readonly number[]): number | undefined {
    if (this.#veiled) return documents.find((document) => this.#veiled?.has(document, term));
    if (!term.isPhrase) return documents[0];
    return documents.find((document) => {
      const key = `${document} ${term.isPrefix} ${term.text}`;
      if (!this.#verdicts.has(key) && this.hasTime())
        this.#verdicts.set(key, this.#texts.has(document, term));
      return this.#verdicts.get(key);
    });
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
    const isReasoning = (document: number) => Number(this.#lookup.words.fieldOf(document) === 'reasoning');
    for (const document of said.sort((a, b) => shareOf(terms, b) - shareOf(terms, a))) {
      if (!isUnsure(rarest.term) || this.confirm(rarest.term, [document]) !== undefined) yield document;
    }
    for (const document of work.sort((a, b) => isReasoning(a) - isReasoning(b))) {
      if (this.confirm(rarest.term, [document]) !== undefined) yield document;
    }
  }

  #find(term: Term, passage: PassageText) {
    const [range] = term.find(passage);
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
    const branch = summary.otherBranches.find(([first, last]) => first <= position && position <= last)?.[2];
    return {
      passage,
      at: whole?.[0] ?? at,
      share: whole ? 1.1 : share,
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
      share < rarest ? share : share + (branch === 'abandoned' ? 0 : 4) + (isInherited ? 0 : 2);
    let best: Evidence | undefined;
    let read = 0;
    for (const document of this.#places(candidate, terms, pastedIn)) {
      for (const passage of this.#texts.of(document)) {
        const evidence = this.#weigh(passage, terms, phrase, summary);
        if (evidence && (!best || worth(evidence) > worth(best))) best = evidence;
      }
      if ((best && worth(best) >= 6) || ++read >= PATIENCE) break;
    }
    return best;
  }
}
