// What the command line and the workbench both say of sync.
import { agoOf, counted, joinedWithAnd } from '../../session/labels.ts';
import type { SyncStatus } from './manage.ts';

export const WHAT_LEAVES =
  'Every session that Rethread keeps will leave this machine, whole and with no secret masked, with your titles, marks and notes. ' +
  'All of it is encrypted first: the store sees only sizes, times and how many machines there are. Excluded folders, settings, tabs and drafts stay here.';

export const KEY_WARNING =
  'A lost key cannot be replaced: without it nobody can read the store, you included. Whoever has both can read everything.';

export const RETIRING =
  'It stops syncing once it hears of this, and its sessions stay. It still has the key: if it was lost or stolen, set up a new place with a new key.';

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e5) / 10} MB`;

/** When a machine was last seen, and what is waiting. */
export function deviceState(
  { isThis, isRetired, lastSeen, waiting }: SyncStatus['devices'][number],
  { lastSync, waitingChanges }: SyncStatus,
): { seen: string; waiting: string } {
  const at = isThis ? lastSync : lastSeen;
  const when = at ? agoOf(at) : 'never';
  const parts = [
    waiting.sessions > 0 && `${counted(waiting.sessions, 'session')} (${megabytes(waiting.bytes)})`,
    isThis && waitingChanges > 0 && counted(waitingChanges, 'change'),
  ].filter((part) => part !== false);
  return {
    seen: `${isRetired ? 'retired; ' : ''}${isThis ? 'synced' : 'seen'} ${when}`,
    waiting: parts.length > 0 ? `${joinedWithAnd(parts)} to ${isThis ? 'send' : 'fetch'}` : 'nothing waiting',
  };
}
