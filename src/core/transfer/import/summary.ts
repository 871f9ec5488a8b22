import { counted } from '../../session/labels.ts';
import type { ImportResult } from './import.ts';

const OUTCOMES = {
  added: 'added',
  updated: 'updated',
  present: 'already here',
  excluded: 'in an excluded folder',
};

/** One sentence on what an import did. */
export function importSummary({ sessions, deleted, notes }: ImportResult): string {
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const count = sessions.filter((session) => session.outcome === outcome).length;
    return count > 0 ? `${counted(count, 'session')} ${words}` : [];
  });
  if (notes > 0) counts.push(`${counted(notes, 'note')} added to project memory`);
  if (deleted.length > 0)
    counts.push(
      `${counted(deleted.length, 'session')} deleted as in the backup ("rethread re-add" undoes that)`,
    );
  return `${counts.join(', ') || 'The file holds no session'}.`;
}
