import fs from 'node:fs';
import { maskingReport } from '../../../core/session/secrets/tally.ts';
import { exportFileName, type ExportRequest, exportToFile } from '../../../core/transfer/export/export.ts';
import { ExportReport } from '../../../core/transfer/export/report.ts';
import { pathLine } from '../../terminal/text.ts';
import { choose, chooseMany, confirm, type Context, enter, enterPath, type Handler } from './context.ts';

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
  { label: 'Part of it…', detail: 'a range, without tools, or with subagents', format: 'md', full: false },
] as const;

const FORMATS = KINDS.slice(0, 3);
const CONTENTS = [{ label: 'Tool calls' }, { label: 'Reasoning' }, { label: 'Subagents' }];

async function askForPart(context: Context): Promise<Omit<ExportRequest, 'ref'> | undefined> {
  const kind = await choose(context, 'Export as', FORMATS);
  const included = kind && (await chooseMany(context, 'Include', CONTENTS));
  const range =
    included &&
    (await enter(context, 'Which messages?', '', [
      'By the numbers of the outline: 12-40, 12- or -40. Enter alone takes all.',
    ]));
  if (!kind || !included || range === undefined) return undefined;
  const [tools, reasoning, subagents] = CONTENTS.map((one) => included.includes(one));
  const [from, to = from] = range.split('-').map((end) => end.trim());
  return { format: kind.format, tools, reasoning, subagents, from: from || undefined, to: to || undefined };
}

export const exportSession: Handler = async (row, context) => {
  const chosen = await choose(context, 'Export as', KINDS);
  const kind = chosen === KINDS.at(-1) ? await askForPart(context) : chosen;
  const file = kind && (await enterPath(context, 'Export to', exportFileName(row, kind.format)));
  if (!kind || !file) return undefined;
  const shown = pathLine(file, context.history.places.home);
  const isTaken = fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  if (isTaken && !(await confirm(context, 'Replace this file?', [shown]))) return undefined;
  const mayReplace = (loss: string) => confirm(context, 'Replace it all the same?', [`${loss}.`]);
  const report = new ExportReport();
  await exportToFile(context.history, { ...kind, ref: row.ref }, file, {
    report,
    mayReplace,
  });
  return kind.full ? `Exported to ${shown}` : `Exported to ${shown}. ${maskingReport(report.maskedValues)}`;
};
