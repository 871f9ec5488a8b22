import type { Hit } from '../../../core/history/history.ts';
import type { Quote } from '../../../core/session/find.ts';
import type { Session } from '../../../core/session/model.ts';

/** A message to show a session at, such as a search hit. */
export interface Spot {
  readonly messageId: string;
  readonly quote?: Quote;
  readonly isOnOtherBranch: boolean;
}

/** Undefined if the title says all that matched. */
export const hitOf = (session?: Session | Hit): Hit | undefined =>
  session && 'snippet' in session && (session.matchedIn !== 'title' || session.missing.length > 0)
    ? session
    : undefined;

export function spotOf(session?: Session | Hit): Spot | undefined {
  const hit = hitOf(session);
  if (!hit?.messageId) return undefined;
  const { messageId, snippet, highlights, matchedBranch } = hit;
  return { messageId, quote: { snippet, highlights }, isOnOtherBranch: matchedBranch !== null };
}
