import * as z from 'zod';
import { exportFileName, exportSessions } from '../../../core/transfer/export/export.ts';
import { ExportReport } from '../../../core/transfer/export/report.ts';
import { importUpload } from '../../../core/transfer/import/import.ts';
import { call, stream } from '../route.ts';

const Export = z.object({
  ref: z.string(),
  format: z.enum(['json', 'md', 'html']),
  full: z.boolean(),
  from: z.string().optional(),
  to: z.string().optional(),
  tools: z.boolean().optional(),
  reasoning: z.boolean().optional(),
  subagents: z.boolean().optional(),
});

export const transferRoutes = {
  /** The file's text in pieces, and last its name and how many values were masked. */
  'session.export': stream(Export, async function* (request, { history }) {
    const report = new ExportReport();
    const name = exportFileName(history.session(request.ref), request.format);
    yield* exportSessions(history, request, report);
    yield { name, maskedValues: report.maskedValues };
  }),

  'session.import': call(
    z.object({ name: z.string(), content: z.string() }),
    (upload, { history, watcher }) =>
      importUpload(history, upload, { alwaysInThreads: true }).finally(() => watcher.changes.notify()),
  ),
};
