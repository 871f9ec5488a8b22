// The messages of a session that its own agent does not have in full.
import { memoryLimits } from '../../core/continuity/excerpt.ts';
import type { Transcript } from '../../core/history/transcript.ts';
import type { MessageRange } from '../../core/session/model.ts';
import type { Gap } from './model.ts';

/** What a handoff left out, as far as this transcript shows it. */
export const handoffGaps = (transcript: Transcript, dropped: readonly MessageRange[]): Gap[] =>
  dropped
    .map(({ first, last }): Gap => ({
      cause: 'left-out',
      start: transcript.indexOf(first),
      end: transcript.indexOf(last) + 1,
    }))
    .filter(({ start, end }) => start >= 0 && end > start);

/** For an agent that takes up its own record. They are in order, and do not overlap. */
export function recordGaps(transcript: Transcript, dropped: readonly MessageRange[]): Gap[] {
  const { compactedAt, cutOffAt } = memoryLimits(transcript.items, transcript.skeleton.brokenAt);
  const gaps: Gap[] = [
    { cause: 'broken', start: 0, end: cutOffAt },
    { cause: 'compacted', start: cutOffAt, end: compactedAt },
    ...handoffGaps(transcript, dropped).filter(({ start }) => start >= Math.max(cutOffAt, compactedAt)),
  ];
  return gaps.filter(({ start, end }) => end > start);
}
