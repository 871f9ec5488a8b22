import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { RethreadError } from '../../base/errors.ts';
import { createPrivateFolder } from '../../base/private-files.ts';
import { type History, storageOf } from '../../history/history.ts';
import { deleteSessions } from '../../history/organise/delete.ts';
import { commitImport, settleImport } from '../../ingest/incoming.ts';
import { hasLastCopy } from '../../ingest/removal/removable.ts';
import type { StageOptions } from '../../ingest/threads.ts';
import type { ExportHeader } from '../export/schema.ts';
import { Fault } from './fault.ts';
import { parseExport } from './parse.ts';
import { type ImportedSession, Staging } from './staging.ts';

export interface ImportResult {
  readonly sessions: readonly ImportedSession[];
  /** Listed here until now, and deleted according to the backup. */
  readonly deleted: readonly string[];
  /** How many notes of project memory were added. */
  readonly notes: number;
}

const READ_SIZE = 1 << 18;

/**
 * A file may delete only what `re-add` can bring back whole, and nothing that has gone on since it was deleted there.
 * Returns the refs that left the list.
 */
async function restoreDeletions(history: History, header: ExportHeader): Promise<string[]> {
  const { deleted: refs = [], deletedUpTo = {}, exportedAt } = header;
  const deletedTimes = new Map(Object.entries(deletedUpTo));
  const lastActiveAt = (ref: string) => Date.parse(deletedTimes.get(ref) ?? exportedAt);
  const { catalog } = history;
  const storage = storageOf(history);
  const { index, library } = storage;
  const [wanted, marks] = [new Set(refs), library.marks.all()];
  library.write(() => {
    for (const ref of wanted)
      if (!marks.has(ref) && !index.sources.shown(ref))
        library.marks.set(ref, { deleted: true, lastActiveAt: lastActiveAt(ref) });
  });
  const families = catalog.rows
    .filter(({ ref }) => wanted.has(ref))
    .map((row) => catalog.familyOf(row))
    .filter((family) =>
      family.every(
        (row) =>
          catalog.rows.includes(row) &&
          row.updatedAt <= lastActiveAt(wanted.has(row.ref) ? row.ref : (family[0]?.ref ?? '')) &&
          !marks.has(row.ref) &&
          !hasLastCopy(storage, row) &&
          !fs.existsSync(library.local.sessionFolder(row.ref)) &&
          history.transcript(row.ref).revisions().length < 2,
      ),
    )
    .map((family) => family.map(({ ref }) => ref));
  const subagents = new Set(families.flatMap((family) => family.slice(1)));
  const outermost = families.filter(([ref = '']) => !subagents.has(ref));
  await deleteSessions(history, { families: outermost });
  return outermost.flatMap((family) => family.slice(0, 1));
}

/** Adds every session of an export, or none. When it resolves they are listed and searchable. `name` is for messages. */
async function importFrom(
  history: History,
  name: string,
  open: () => AsyncIterable<Buffer>,
  options: StageOptions,
): Promise<ImportResult> {
  const { refresher } = history;
  const storage = storageOf(history);
  // Telling what is new takes knowing what is here.
  await refresher.refresh(options);
  const staging = new Staging(history);
  const header = await storage.locks.keeping(async () => {
    const folder = storage.library.incomingFolder;
    await settleImport(storage);
    createPrivateFolder(folder);
    try {
      const parsed = await parseExport(open(), path.join(folder, 'spool'), (entry, spool, where) =>
        staging.add({ entry, spool, where }, path.join(folder, 'layout')),
      );
      await commitImport(storage, staging.additions);
      return parsed;
    } catch (error) {
      throw error instanceof Fault
        ? new RethreadError('damaged', `${name}: ${error.message}. Nothing was imported.`)
        : error;
    } finally {
      await settleImport(storage);
    }
  });
  // A file has a say only on the folders of its own sessions.
  const imported = new Set(
    staging.sessions.flatMap(({ ref, outcome }) => (outcome === 'excluded' ? [] : ref)),
  );
  history.projects.restore(
    (header.folders ?? []).map((folder) => ({
      ...folder,
      refs: folder.refs.filter((ref) => imported.has(ref)),
    })),
  );
  const survey = history.projects.survey(header.notes?.map(({ project }) => project));
  const notes = storage.library.notes.addMissing(header.notes ?? [], (root) => survey.ofFolder(root));
  await refresher.refresh(options);
  // The refresh has named the sessions that parted.
  const sessions = staging.sessions.map((one) => ({ ...one, ref: storage.library.aliases.current(one.ref) }));
  return { sessions, deleted: await restoreDeletions(history, header), notes };
}

export async function importFile(
  history: History,
  file: string,
  options: StageOptions = {},
): Promise<ImportResult> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new RethreadError('not-found', `There is no file ${file}.`);
  if (stats.isDirectory()) throw new RethreadError('usage', `${file} is a folder, not an export.`);
  return importFrom(history, file, () => fs.createReadStream(file, { highWaterMark: READ_SIZE }), options);
}

/** No lock is taken until the stream has begun: what writes it may be an export of this library, which refreshes first. */
export async function importStream(
  history: History,
  name: string,
  input: AsyncIterable<Buffer>,
  options: StageOptions = {},
): Promise<ImportResult> {
  const chunks = input[Symbol.asyncIterator]();
  const first = await chunks.next();
  async function* whole() {
    for (let next = first; !next.done; next = await chunks.next()) yield next.value;
  }
  return importFrom(history, name, whole, options);
}

export const importUpload = (
  history: History,
  { name, content }: { readonly name: string; readonly content: string },
  options: StageOptions = {},
): Promise<ImportResult> =>
  importFrom(history, name, () => Readable.from(piecesOf(Buffer.from(content))), options);

function* piecesOf(bytes: Buffer): Iterable<Buffer> {
  for (let at = 0; at < bytes.length; at += READ_SIZE) yield bytes.subarray(at, at + READ_SIZE);
}
