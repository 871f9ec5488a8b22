import type { SessionRow } from '../../index/session-rows.ts';
import { ABANDONED_MS, SESSION_STATES } from '../../session/state.ts';
import type { History } from '../history.ts';
import { type Row, rowsOf } from '../listing.ts';

const rankOf = ({ state }: Row) => (state ? SESSION_STATES.indexOf(state) : SESSION_STATES.length);

/**
 * What is waiting for the user: every open session, and those that failed in the last day and were not carried on or
 * archived since. The most pressing come first, then the latest.
 */
export function attentionOf(history: History): Row[] {
  const { states } = history;
  const isNew = ({ updatedAt }: Pick<SessionRow, 'updatedAt'>) => states.takenAt - updatedAt < ABANDONED_MS;
  const failed = history
    .list({ refs: states.refsIn('failed'), where: isNew })
    .filter(({ ref }) => !states.holders.has(ref) && !history.wasCarriedOn(ref));
  const open = history
    .list({ refs: [...states.holders.keys()], all: true })
    .filter(({ relation }) => relation !== 'subagent');
  return rowsOf(history, [...open, ...failed]).sort(
    (a, b) => rankOf(a) - rankOf(b) || b.updatedAt.localeCompare(a.updatedAt),
  );
}
