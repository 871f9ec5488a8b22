import { importFile } from '../../../core/history/import/import.ts';
import { counted } from '../../../core/session/labels.ts';
import { plainLine } from '../../terminal/text.ts';
import { withHistory } from '../open-history.ts';
import { print, printJson, tell, withProgress } from '../output.ts';

const OUTCOMES = {
  added: 'added',
  updated: 'updated',
  present: 'already here',
  excluded: 'in an excluded folder',
};

export function importCommand(file: string, options: { json?: boolean }): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const result = await withProgress((onProgress) => importFile(history, file, { onProgress }));
    if (options.json) return printJson(result);
    const { sessions, deleted } = result;
    for (const { ref, outcome, note } of sessions) {
      if (outcome === 'added' || outcome === 'updated') print(plainLine(ref));
      if (note) tell(`${ref}: ${note}`);
    }
    const counts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
      const count = sessions.filter((session) => session.outcome === outcome).length;
      return count > 0 ? `${counted(count, 'session')} ${words}` : [];
    });
    if (deleted.length > 0)
      counts.push(
        `${counted(deleted.length, 'session')} deleted as in the backup ("rethread re-add" undoes that)`,
      );
    tell(`${counts.join(', ') || 'The file holds no session'}.`);
  });
}
