import fs from 'node:fs';
import { maskingReport } from '../../../core/session/secrets/tally.ts';
import { exportFileName, exportToFile } from '../../../core/transfer/export/export.ts';
import { ExportReport } from '../../../core/transfer/export/report.ts';
import { pathLine } from '../../terminal/text.ts';
import { choose, confirm, enterPath, type Handler } from './context.ts';

const KINDS = [
  { label: 'Markdown', detail: 'secrets masked', format: 'md', full: false },
  { label: 'HTML', detail: 'one page, secrets masked', format: 'html', full: false },
  { label: 'JSON', detail: 'secrets masked', format: 'json', full: false },
  {
    label: 'Full JSON',
    detail: 'resumes on another machine; secrets are not masked',
    format: 'json',
    full: true,
  },
] as const;

export const exportSession: Handler = async (row, context) => {
  const kind = await choose(context, 'Export as', KINDS);
  const file = kind && (await enterPath(context, 'Export to', exportFileName(row, kind.format)));
  if (!kind || !file) return undefined;
  const shown = pathLine(file, context.history.places.home);
  const isTaken = fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  if (isTaken && !(await confirm(context, 'Replace this file?', [shown]))) return undefined;
  const mayReplace = (loss: string) => confirm(context, 'Replace it all the same?', [`${loss}.`]);
  const report = new ExportReport();
  await exportToFile(context.history, { ref: row.ref, format: kind.format, full: kind.full }, file, {
    report,
    mayReplace,
  });
  return kind.full ? `Exported to ${shown}` : `Exported to ${shown}. ${maskingReport(report.maskedValues)}`;
};
