import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../../base/private-files.ts';
import type { History } from '../../history/history.ts';
import { deleteSessions } from '../../history/organise/delete.ts';
import { Families } from '../../history/organise/family.ts';
import { isOnlyHere } from '../../history/organise/removable.ts';
import type { StageOptions } from '../../ingest/threads.ts';
import { commitImport, settleImport } from './commit.ts';
import { Fault } from './fault.ts';
import { parseExport } from './parse.ts';
import { type ImportedSession, Staging } from './staging.ts';

export interface ImportResult {
  readonly sessions: readonly ImportedSession[];
  /** Listed here until now, and deleted according to the backup. */
  readonly deleted: readonly string[];
}

/** A file may delete only what `re-add` can bring back whole. Returns the refs that left the list. */
async function restoreDeletions(history: History, refs: readonly string[]): Promise<string[]> {
  const { storage, catalog } = history;
  const { index, library } = storage;
  const [wanted, marks, kin] = [new Set(refs), library.marks.all(), new Families(catalog)];
  library.db.write(() => {
    for (const ref of wanted)
      if (!marks.has(ref) && !index.sources.shown(ref)) library.marks.set(ref, { deleted: true });
  });
  const families = catalog.rows
    .filter(({ ref }) => wanted.has(ref))
    .map((row) => kin.of(row))
    .filter((family) =>
      family.every(
        (row) =>
          catalog.rows.includes(row) &&
          !marks.has(row.ref) &&
          !isOnlyHere(storage, row) &&
          !fs.existsSync(library.sessionFolder(row.ref)) &&
          history.transcript(row.ref).revisions().length < 2,
      ),
    )
    .map((family) => family.map(({ ref }) => ref));
  const subagents = new Set(families.flatMap((family) => family.slice(1)));
  const outermost = families.filter(([ref = '']) => !subagents.has(ref));
  await deleteSessions(history, { families: outermost });
  return outermost.flatMap((family) => family.slice(0, 1));
}

/** `fileIn` gives the file to read. What it writes in the import's own folder goes with that, even after a crash. */
async function importFrom(
  history: History,
  name: string,
  fileIn: (folder: string) => string | Promise<string>,
  options: StageOptions,
): Promise<ImportResult> {
  const { storage, refresher } = history;
  // Telling what is new takes knowing what is here.
  await refresher.refresh(options);
  const staging = new Staging(history);
  const deleted = await withLock(storage.lockFile('keeping'), async () => {
    const folder = storage.library.incomingFolder;
    await settleImport(storage);
    createPrivateFolder(folder);
    try {
      const refs = await parseExport(
        await fileIn(folder),
        path.join(folder, 'spool'),
        (entry, spool, where) => staging.add({ entry, spool, where }, path.join(folder, 'layout')),
      );
      await commitImport(storage, staging.additions);
      return refs;
    } catch (error) {
      throw error instanceof Fault
        ? new RethreadError('damaged', `${name}: ${error.message}. Nothing was imported.`)
        : error;
    } finally {
      await settleImport(storage);
    }
  });
  await refresher.refresh(options);
  return { sessions: staging.sessions, deleted: await restoreDeletions(history, deleted) };
}

/** Adds every session of an export, or none. When it resolves they are listed and searchable. */
export async function importFile(
  history: History,
  file: string,
  options: StageOptions = {},
): Promise<ImportResult> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new RethreadError('not-found', `There is no file ${file}.`);
  if (stats.isDirectory()) throw new RethreadError('usage', `${file} is a folder, not an export.`);
  return importFrom(history, file, () => file, options);
}

/** The same for an export's text. `name` is only for messages. */
export function importUpload(
  history: History,
  { name, content }: { readonly name: string; readonly content: string },
  options: StageOptions = {},
): Promise<ImportResult> {
  async function writeIn(folder: string): Promise<string> {
    const file = path.join(folder, 'upload.json');
    await fs.promises.writeFile(file, content, { mode: PRIVATE_FILE });
    return file;
  }
  return importFrom(history, name, writeIn, options);
}
