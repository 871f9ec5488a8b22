import * as z from 'zod';
import { exportFileName, exportSessions } from '../../../core/transfer/export/export.ts';
import { importUpload } from '../../../core/transfer/import/import.ts';
import { call, stream } from '../route.ts';

const Export = z.object({ ref: z.string(), format: z.enum(['json', 'md', 'html']), full: z.boolean() });

export const transferRoutes = {
  /** The file's name, and then its text in pieces. */
  'session.export': stream(Export, async function* (request, { history }) {
    const pieces = exportSessions(history, request);
    yield exportFileName(history.session(request.ref), request.format);
    yield* pieces;
  }),

  'session.import': call(
    z.object({ name: z.string(), content: z.string() }),
    (upload, { history, watcher }) =>
      importUpload(history, upload, { alwaysInThreads: true }).finally(() => watcher.changes.notify()),
  ),
};
