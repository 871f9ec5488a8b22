import path from 'node:path';
import { storageOf } from '../../src/core/history/history.ts';
import { exportSessions } from '../../src/core/transfer/export/export.ts';
import { importFile } from '../../src/core/transfer/import/import.ts';
import { scratchHome } from './scratch.ts';

export const exported = (history, request = {}) =>
  [...exportSessions(history, { format: 'json', ...request })].join('');

/** Takes a file's content as `writeFiles` does. */
export const importInto = (history, content) =>
  importFile(history, path.join(scratchHome({ 'export.json': content }), 'export.json'));

/** Every kept revision of a session, as the content of each path. */
export function keptFiles(history, ref) {
  const originals = storageOf(history).library.openOriginals(history.locate(ref).source);
  const revisions = originals.revisions.map(({ files }) =>
    Object.fromEntries(
      [...files.values()].map((file) => [
        file.path,
        originals.bytes(file).read(0, Infinity).toString('latin1'),
      ]),
    ),
  );
  originals.close();
  return revisions;
}
