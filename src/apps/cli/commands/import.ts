import { importFile } from '../../../core/transfer/import/import.ts';
import { importSummary } from '../../../core/transfer/import/summary.ts';
import { plainLine } from '../../terminal/text.ts';
import { withHistory } from '../open-history.ts';
import { print, printJson, tell, withProgress } from '../output.ts';

export function importCommand(file: string, options: { json?: boolean }): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const result = await withProgress((onProgress) => importFile(history, file, { onProgress }));
    if (options.json) return printJson(result);
    for (const { ref, outcome, note } of result.sessions) {
      if (outcome === 'added' || outcome === 'updated') print(plainLine(ref));
      if (note) tell(`${ref}: ${note}`);
    }
    tell(importSummary(result));
  });
}
