import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { RethreadError } from '../../../core/base/errors.ts';
import { PRIVATE_FILE } from '../../../core/base/places.ts';
import { exportFileName, exportSessions } from '../../../core/history/export/export.ts';
import { importFile } from '../../../core/history/import/import.ts';
import { call, stream } from '../route.ts';

const Export = z.object({ ref: z.string(), format: z.enum(['json', 'md', 'html']), full: z.boolean() });

export const transferRoutes = {
  /** The file's name, and then its text in pieces. */
  'session.export': stream(Export, async function* (request, { history }) {
    const pieces = exportSessions(history, request);
    yield exportFileName(history.session(request.ref), request.format);
    yield* pieces;
  }),

  /** `name` is only for messages. */
  'session.import': call(
    z.object({ name: z.string(), content: z.string() }),
    async ({ name, content }, { history, watcher }) => {
      const folder = fs.mkdtempSync(path.join(history.storage.library.folder, 'upload-'));
      const file = path.join(folder, 'export.json');
      try {
        await fs.promises.writeFile(file, content, { mode: PRIVATE_FILE });
        return await importFile(history, file, { alwaysInThreads: true });
      } catch (error) {
        throw error instanceof RethreadError
          ? new RethreadError(
              error.code,
              error.message.replace(file, () => name),
            )
          : error;
      } finally {
        fs.rmSync(folder, { recursive: true });
        watcher.changes.notify();
      }
    },
  ),
};
