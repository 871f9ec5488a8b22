// The messages that a fork can end at.
import { RethreadError } from '../base/errors.ts';
import type { Transcript } from '../history/transcript.ts';

export interface ForkPoint {
  readonly label: string;
  readonly detail?: string;
  /** For the intent. Absent for the end. */
  readonly at?: string;
}

const NUMBER = /^[1-9]\d*$/;

/** The place of a message, by its id, else its number from 1, else a start of its id that no other has. */
export function placeOfMessage(transcript: Transcript, given: string): number {
  const whole = transcript.indexOf(given);
  if (whole >= 0) return whole;
  if (NUMBER.test(given) && Number(given) <= transcript.length) return Number(given) - 1;
  // A number that is a little too high must not be taken for the start of an id.
  const mayBeStart =
    given !== '' && !(NUMBER.test(given) && given.length <= `${transcript.length}`.length + 1);
  const places = mayBeStart ? transcript.items.flatMap(({ id }, at) => (id.startsWith(given) ? at : [])) : [];
  const [place, another] = places;
  if (place !== undefined && another === undefined) return place;
  const hint = '"rethread show --ids" gives the numbers and ids.';
  throw place === undefined
    ? new RethreadError('not-found', `The session's current branch has no message "${given}". ${hint}`)
    : new RethreadError('ambiguous', `The ids of ${places.length} messages start with "${given}". ${hint}`);
}

/** The end, a message that the user has come to, and then just before each prompt, latest first. */
export function forkPoints({ items }: Transcript, chosen?: ForkPoint): ForkPoint[] {
  const first = items.findIndex((item) => item.isPrompt);
  const beforePrompts = items.flatMap((item, index) =>
    item.isPrompt && index > first
      ? [{ label: 'Before', detail: item.prompt, at: items[index - 1]?.id }]
      : [],
  );
  return [{ label: 'At the end' }, ...(chosen ? [chosen] : []), ...beforePrompts.reverse()];
}
