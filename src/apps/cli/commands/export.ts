import path from 'node:path';
import { RethreadError } from '../../../core/base/errors.ts';
import { type ExportFormat, exportSessions, exportToFile } from '../../../core/transfer/export/export.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, tell } from '../output.ts';
import { stream } from '../pager.ts';

interface ExportOptions extends ReadingOptions {
  readonly format?: ExportFormat;
  readonly full?: boolean;
  readonly all?: boolean;
  readonly output?: string;
}

const BY_EXTENSION: Record<string, ExportFormat> = {
  '.md': 'md',
  '.markdown': 'md',
  '.html': 'html',
  '.htm': 'html',
};

export function exportCommand(ref: string | undefined, options: ExportOptions): Promise<void> {
  const { all = false, full, output, json } = options;
  const format = options.format ?? BY_EXTENSION[path.extname(output ?? '').toLowerCase()] ?? 'json';
  if (all === (ref !== undefined)) throw new RethreadError('usage', 'Give either a session or --all.');
  if (json && output === undefined && format !== 'json')
    throw new RethreadError('usage', `--json and --format ${format} go together only with --output.`);
  return withHistory(options, async (history) => {
    if (output === undefined || output === '-') await stream(exportSessions(history, { ref, format, full }));
    else {
      await exportToFile(history, { ref, format, full }, output);
      if (json) printJson({ file: path.resolve(output), format, masked: !full });
      else tell(`Exported to ${output}.`);
    }
    if (full) tell('A full export is not masked: it holds any secret that the sessions do.');
  });
}
