// How every app words a scan for secrets.
import { counted, withCommas } from '../../session/labels.ts';
import type { LeakReport } from './scan.ts';

export const ONLY_KEPT = "only in Rethread's own copy";

export const scanProgress = (done: number, total: number): string =>
  `Looking for secrets: ${withCommas(done)} of ${counted(total, 'session')}`;

export function leakSummary({ secrets, scanned, problems }: LeakReport): string {
  const holders = new Set(secrets.flatMap(({ sessions }) => sessions.map(({ ref }) => ref)));
  const unread = new Set(problems.map(({ ref }) => ref)).size;
  return [
    secrets.length === 0
      ? `No secret of a known kind in ${counted(scanned, 'session')}.`
      : `${counted(secrets.length, 'secret')} in ${withCommas(holders.size)} of ${counted(scanned, 'session')}.`,
    unread > 0 && `${counted(unread, 'session')} could not be read whole.`,
    secrets.length > 0 && 'Replace a real one: it has most likely been sent to a model.',
  ]
    .filter(Boolean)
    .join(' ');
}
