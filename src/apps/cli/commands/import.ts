import { RethreadError } from '../../../core/base/errors.ts';
import { importFile, importStream } from '../../../core/transfer/import/import.ts';
import { importSummary } from '../../../core/transfer/import/summary.ts';
import { plainLine } from '../../terminal/text.ts';
import { withHistory } from '../open-history.ts';
import { print, printJson, tell, withProgress } from '../output.ts';

export function importCommand(file: string, options: { json?: boolean }): Promise<void> {
  if (file === '-' && process.stdin.isTTY)
    throw new RethreadError(
      'usage',
      '"import -" reads standard input. Pipe an export into it, or name a file.',
    );
  return withHistory({ refresh: false }, async (history) => {
    const result = await withProgress((onProgress) =>
      file === '-'
        ? importStream(history, 'standard input', process.stdin, { onProgress })
        : importFile(history, file, { onProgress }),
    );
    if (options.json) return printJson(result);
    for (const { ref, outcome, note } of result.sessions) {
      if (outcome === 'added' || outcome === 'updated') print(plainLine(ref));
      if (note) tell(`${ref}: ${note}`);
    }
    tell(importSummary(result));
  });
}
