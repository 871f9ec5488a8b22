import type { Documents } from '../../index/words/documents.ts';
import { DOCUMENT_SIZE } from '../../index/words/segment-table.ts';

/** Where the index has a term. In tool text and reasoning, a phrase only may be there. */
export interface Presence {
  /** From 0 to 1, by document: 0 where it is absent. */
  readonly strengths: Float32Array;
  /** By source: the score of its best document. */
  readonly scores: Float32Array;
  /** Each source's documents that have it, as a chain: the last by source, and the one before by document. Both plus 1. */
  readonly last: Int32Array;
  readonly before: Int32Array;
  /** In how many sessions it is said, with those that have it only in their work counting less. */
  readonly spread: number;
}

/** Each step is larger than all that is added within one. */
export const WEIGHTS = { title: 16, conversation: 8, tool: 3, reasoning: 1.5, otherBranch: 0.5 };
const STRENGTH_BONUS = 2;
/** For the word as typed, rather than a longer one or another form. */
const EXACT_BONUS = 2;
const WORK_SPREAD = 0.25;
/** The constants of BM25, with the usual length of a document in words. */
const [SATURATION, LENGTH_EFFECT, USUAL_LENGTH] = [1.2, 0.5, 1500];
const SHORT = SATURATION * (1 - LENGTH_EFFECT);
const PER_WORD = (SATURATION * LENGTH_EFFECT) / USUAL_LENGTH;

// These two run over every document, in a new process before anything is compiled. So they call nothing.

/** `factors` weigh the counts of each field, and are 0 for one that is not searched. */
export function scoreSaid(
  documents: Documents,
  counts: Int32Array,
  exact: Int32Array,
  factors: Float64Array,
): Presence {
  const { numbers, live, saidCount, sourceLimit } = documents;
  const [strengths, before] = [new Float32Array(saidCount), new Int32Array(saidCount)];
  const [scores, last] = [new Float32Array(sourceLimit), new Int32Array(sourceLimit)];
  const [least, size] = [WEIGHTS.conversation, DOCUMENT_SIZE];
  let spread = 0;
  for (let document = 0; document < saidCount; document++) {
    if (counts[document] === 0) continue;
    const at = document * size;
    const count = counts[document]! * factors[numbers[at + 2]!]!;
    if (count === 0 || live[numbers[at]!] !== 1) continue;
    const source = numbers[at + 1]!;
    const strength = count / (count + SHORT + PER_WORD * numbers[at + 3]!);
    const score = least + STRENGTH_BONUS * strength + (exact[document] === 0 ? 0 : EXACT_BONUS);
    strengths[document] = strength;
    if ((before[document] = last[source]!) === 0) spread++;
    last[source] = document + 1;
    if (score > scores[source]!) scores[source] = score;
  }
  return { strengths, scores, last, before, spread };
}

/** `worth` is the score of each field, and 0 for one that is not searched. */
export function scoreWork(
  documents: Documents,
  counts: Int32Array,
  said: Presence,
  worth: Float64Array,
): Presence {
  const { numbers, live, count } = documents;
  const [strengths, before] = [new Float32Array(count), new Int32Array(count)];
  strengths.set(said.strengths);
  before.set(said.before);
  const [scores, last] = [said.scores.slice(), said.last.slice()];
  let { spread } = said;
  for (let document = documents.saidCount; document < count; document++) {
    if (counts[document] === 0) continue;
    const at = document * DOCUMENT_SIZE;
    const score = worth[numbers[at + 2]!]!;
    if (score === 0 || live[numbers[at]!] !== 1) continue;
    const source = numbers[at + 1]!;
    strengths[document] = 1;
    if ((before[document] = last[source]!) === 0) spread += WORK_SPREAD;
    last[source] = document + 1;
    if (score > scores[source]!) scores[source] = score;
  }
  return { strengths, scores, last, before, spread };
}
