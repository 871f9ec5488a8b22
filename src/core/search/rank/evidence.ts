// The second half of ranking: reads the text of a promising session, to confirm the match and find its best place.
import type { OtherBranch } from '../../session/model.ts';
import type { StoredSummary } from '../index/source-table.ts';
import type { Term } from '../query/term.ts';
import type { Field } from '../text/passages.ts';
import { type Candidate, chunksByShare, type WeighedTerm } from './candidates.ts';
import type { Presence } from './lookup.ts';
import type { PassageText, Texts } from './texts.ts';

export interface Evidence {
  readonly passage: PassageText;
  readonly at: number;
  /** The share of the query that this one passage holds. */
  readonly share: number;
  readonly branch?: OtherBranch;
  readonly isInherited: boolean;
}

/** How many chunks of one session are read in the hope of a better place than the one found. */
const PATIENCE = 12;

export class Inspector {
  readonly #texts: Texts;
  readonly #fields: ReadonlySet<Field>;
  /** Whether a row of tool text has a phrase. Kept across runs of a query, so that one cut short can go on. */
  readonly #verdicts: Map<string, boolean>;
  readonly #deadline: number;
  ranOutOfTime = false;

  constructor(texts: Texts, fields: ReadonlySet<Field>, verdicts: Map<string, boolean>, deadline: number) {
    this.#texts = texts;
    this.#fields = fields;
    this.#verdicts = verdicts;
    this.#deadline = deadline;
  }

  hasTime(): boolean {
    this.ranOutOfTime ||= performance.now() > this.#deadline;
    return !this.ranOutOfTime;
  }

  /** The first of the rows that really holds the term. */
  confirm(term: Term, rows: readonly number[]): number | undefined {
    if (!term.isPhrase) return rows[0];
    return rows.find((row) => {
      const key = `${row} ${term.isPrefix} ${term.text}`;
      if (!this.#verdicts.has(key) && this.hasTime())
        this.#verdicts.set(
          key,
          this.#texts.work(row).some((text) => term.find(text).length > 0),
        );
      return this.#verdicts.get(key);
    });
  }

  has(term: Term, presence: Presence | undefined): boolean {
    return (
      presence !== undefined &&
      (presence.conversation.size > 0 || this.confirm(term, presence.work) !== undefined)
    );
  }

  /** Where to look, most promising first. Tool text is read only if the conversation lacks the rarest word. */
  *#places(
    { row, together }: Candidate,
    terms: readonly WeighedTerm[],
    phraseRow?: number,
  ): Iterable<readonly PassageText[]> {
    if (phraseRow !== undefined) yield this.#texts.work(phraseRow);
    if (together !== undefined) yield this.#texts.conversation(together);
    const rarest = terms.find(({ presences }) => presences.has(row.source));
    const presence = rarest?.presences.get(row.source);
    if (!rarest || !presence) return;
    for (const [chunk] of chunksByShare(terms, row.source))
      if (presence.conversation.has(chunk)) yield this.#texts.conversation(chunk);
    // Tool rows are even, and come before reasoning.
    for (const work of presence.work.toSorted((a, b) => (a % 2) - (b % 2) || b - a)) {
      if (this.confirm(rarest.term, [work]) !== undefined) yield this.#texts.work(work);
    }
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
      const [range] = term.find(passage);
      at ??= range?.[0];
      if (range) share += weight;
    }
    if (at === undefined) return undefined;
    const whole = terms.length > 1 && share > 0.999 ? phrase.find(passage)[0] : undefined;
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
    phraseRow?: number,
  ): Evidence | undefined {
    const rarest = terms.find(({ presences }) => presences.has(candidate.row.source))?.weight ?? 0;
    const worth = ({ share, branch, isInherited }: Evidence) =>
      share < rarest ? share : share + (branch === 'abandoned' ? 0 : 4) + (isInherited ? 0 : 2);
    let best: Evidence | undefined;
    let read = 0;
    for (const passages of this.#places(candidate, terms, phraseRow)) {
      for (const passage of passages) {
        const evidence = this.#fields.has(passage.field)
          ? this.#weigh(passage, terms, phrase, summary)
          : undefined;
        if (evidence && (!best || worth(evidence) > worth(best))) best = evidence;
      }
      if ((best && worth(best) >= 6) || ++read >= PATIENCE) break;
    }
    return best;
  }
}
