import path from 'node:path';
import { RethreadError } from '../../../core/base/errors.ts';
import { counted } from '../../../core/session/labels.ts';
import { maskingReport } from '../../../core/session/secrets/tally.ts';
import { type ExportFormat, exportSessions, exportToFile } from '../../../core/transfer/export/export.ts';
import { ExportReport } from '../../../core/transfer/export/report.ts';
import type { ExportScope } from '../../../core/transfer/export/scope.ts';
import { plainLine } from '../../terminal/text.ts';
import { askYesOrNo } from '../asking.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, tell } from '../output.ts';
import { stream } from '../pager.ts';

interface ExportOptions extends ReadingOptions, ExportScope {
  readonly format?: ExportFormat;
  readonly full?: boolean;
  readonly all?: boolean;
  readonly output?: string;
  readonly force?: boolean;
}

const BY_EXTENSION: Record<string, ExportFormat> = {
  '.md': 'md',
  '.markdown': 'md',
  '.html': 'html',
  '.htm': 'html',
};

export function exportCommand(ref: string | undefined, options: ExportOptions): Promise<void> {
  const { all = false, force = false, full, output, json, from, to, tools, reasoning, subagents } = options;
  const format = options.format ?? BY_EXTENSION[path.extname(output ?? '').toLowerCase()] ?? 'json';
  if (all === (ref !== undefined)) throw new RethreadError('usage', 'Give either a session or --all.');
  if (json && output === undefined && format !== 'json')
    throw new RethreadError('usage', `--json and --format ${format} go together only with --output.`);
  return withHistory(options, async (history) => {
    const [request, report] = [
      { ref, format, full, from, to, tools, reasoning, subagents },
      new ExportReport(),
    ];
    const { failures } = report;
    const isStreamed = output === undefined || output === '-';
    const mayReplace = (loss: string) =>
      force || (process.stdin.isTTY && process.stderr.isTTY && askYesOrNo(plainLine(`${loss}. Replace it?`)));
    try {
      if (isStreamed) await stream(exportSessions(history, request, report));
      else await exportToFile(history, request, output, { report, mayReplace });
    } finally {
      for (const failure of failures) tell(`rethread: Cannot export ${failure.ref}: ${failure.message}`);
    }
    if (failures.length > 0) process.exitCode = 1;
    const { maskedValues } = report;
    if (!isStreamed && json)
      printJson({ file: path.resolve(output), format, masked: !full, maskedValues, failures });
    else if (!isStreamed) tell(`Exported ${failures.length > 0 ? 'the rest ' : ''}to ${output}.`);
    if (report.omittedSubagents > 0 && subagents === undefined)
      tell(`It leaves out ${counted(report.omittedSubagents, 'subagent')}. --subagents adds their messages.`);
    tell(
      full
        ? 'A full export is not masked: it holds any secret that the sessions do.'
        : maskingReport(maskedValues),
    );
  });
}
