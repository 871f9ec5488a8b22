import { messageOf, RethreadError } from '../../base/errors.ts';
import { PORTABLE_PATH } from '../../base/paths.ts';
import { toJson } from '../../base/plain-text.ts';
import { type History, storageOf } from '../../history/history.ts';
import { Transcript } from '../../history/transcript.ts';
import type { Catalog } from '../../index/catalog.ts';
import type { Request } from '../../index/projections/usage.ts';
// Written piece by piece, with a line for each message and block, so that its size does not matter.
import type { SessionRow } from '../../index/session-rows.ts';
import { counted } from '../../session/labels.ts';
import { maskSession } from '../../session/secrets/mask.ts';
import { EXPORT_FORMAT, EXPORT_VERSION, PORTABLE_ID } from './format.ts';
import { isAgentFormat, SessionPacker } from './originals.ts';
import type { ExportReport } from './report.ts';
import { type ExportScope, messagesIn, withoutRange } from './scope.ts';

/** A session is held back up to this length, so that one which cannot be read leaves nothing in the file. */
const HELD_CHARACTERS = 4 * 1024 * 1024;

interface JsonOptions {
  readonly report: ExportReport;
  /** Whether a session that cannot be read is reported and left out. If not, it ends the export. */
  readonly skipsFailures: boolean;
  readonly full: boolean;
  readonly isBackup: boolean;
  readonly scope: ExportScope;
  /** The session that the scope's range is of. */
  readonly rangedRef?: string;
}

function* listField(name: string, items: Iterable<unknown>): Iterable<string> {
  let separator = '';
  yield `,\n"${name}":[`;
  try {
    for (const item of items) {
      yield `${separator}\n${toJson(item)}`;
      separator = ',';
    }
  } catch (error) {
    // The file goes on with the next session, so it must stay valid JSON.
    yield '\n]';
    throw error;
  }
  yield '\n]';
}

const usageOf = ({ time, tokens, model, cacheWriteHour, cost, isTotal = false }: Request) => ({
  time: time === undefined ? undefined : new Date(time).toISOString(),
  tokens,
  model,
  cacheWriteHour,
  cost,
  isTotal,
});

const field = (name: string, value: unknown) => `,\n"${name}":${toJson(value)}`;

/** Better now than when the backup is needed. */
function requirePortable(name: string, pattern: RegExp): void {
  if (!pattern.test(name)) throw new Error(`No import would take the name ${toJson(name)}.`);
}

function* entry(
  history: History,
  catalog: Catalog,
  listed: SessionRow,
  options: JsonOptions,
): Iterable<string> {
  const storage = storageOf(history);
  const { index, library } = storage;
  const { full, isBackup } = options;
  const row = index.sources.shown(listed.ref);
  const origin = row && index.sources.origin(row.id);
  if (!row || !origin) throw new Error('It left the history during the export.');
  const session = catalog.session({ ...listed, source: row.id });
  requirePortable(session.id, PORTABLE_ID);
  const hasOriginals = full && isAgentFormat(origin.store);

  yield `\n{"session":${toJson(full ? session : maskSession(session))}`;
  if (!(isBackup && hasOriginals)) {
    const scope = listed.ref === options.rangedRef ? options.scope : withoutRange(options.scope);
    const messages = messagesIn(new Transcript(storage, row, origin, {}), scope);
    yield* listField('messages', full ? messages : options.report.mask(messages));
  }
  if (!hasOriginals) yield field('usage', history.requests(listed.ref).map(usageOf));
  if (full) {
    const { title, favorite, archived, parent, relation } = library.marks.get(listed.ref);
    const packer = new SessionPacker(storage);
    const blocks = function* () {
      if (hasOriginals) yield* packer.packOriginals(listed.ref, row, origin);
      yield* packer.packOwnFiles(listed.ref);
    };
    yield field('marks', { title, favorite, archived, parent, relation });
    if (hasOriginals) yield* listField('chatLog', library.chatLog(listed.ref).records());
    yield* listField('blocks', blocks());
    for (const { files } of packer.copies.flatMap(({ revisions }) => revisions))
      for (const { path } of files) requirePortable(path, PORTABLE_PATH);
    yield field('ownFiles', packer.ownFiles);
    const [originals, ...otherCopies] = packer.copies;
    if (originals) yield field('originals', originals);
    if (otherCopies.length > 0) yield field('otherCopies', otherCopies);
    if (packer.damagedRevisions > 0) {
      const message = `It lacks ${counted(packer.damagedRevisions, 'damaged revision')}.`;
      options.report.failures.push({ ref: listed.ref, message });
    }
  }
  yield '}';
}

/** Yields nothing if the session fails early. One that fails later is closed with its `failure`. */
function* guardedEntry(
  history: History,
  catalog: Catalog,
  row: SessionRow,
  options: JsonOptions,
): Iterable<string> {
  const { report, skipsFailures } = options;
  const { ref } = row;
  let held: string | undefined = '';
  try {
    for (const piece of entry(history, catalog, row, options)) {
      if (held === undefined) yield piece;
      else if ((held += piece).length > HELD_CHARACTERS) {
        yield held;
        held = undefined;
      }
    }
    if (held) yield held;
    if (report.failures.at(-1)?.ref !== ref) report.refs.add(ref);
  } catch (cause) {
    if (storageOf(history).isOwnDamage(cause)) throw cause;
    const message = messageOf(cause);
    if (!skipsFailures) throw new RethreadError('unavailable', `Cannot export ${ref}: ${message}`, { cause });
    report.failures.push({ ref, message });
    if (held === undefined) yield `${field('failure', message)}}`;
  }
}

function backupFields(history: History, rows: readonly SessionRow[]) {
  const { library } = storageOf(history);
  const survey = history.projects.survey();
  const deleted = [...library.marks.all()].filter(([, marks]) => marks.deleted);
  const times = deleted.flatMap(([ref, { lastActiveAt }]) =>
    lastActiveAt === undefined ? [] : [[ref, new Date(lastActiveAt).toISOString()] as const],
  );
  return {
    deleted: deleted.map(([ref]) => ref),
    deletedUpTo: Object.fromEntries(times),
    notes: library.notes.all(survey.presentRoots()),
    folders: survey.placesOf(rows),
  };
}

export function* jsonExport(
  history: History,
  rows: readonly SessionRow[],
  options: JsonOptions,
): Iterable<string> {
  const { catalog } = history;
  const header = {
    format: EXPORT_FORMAT,
    version: EXPORT_VERSION,
    exportedAt: new Date().toISOString(),
    masked: !options.full,
    ...(options.isBackup && backupFields(history, rows)),
  };
  yield `${toJson(header).slice(0, -1)},\n"sessions":[`;
  let hasEntry = false;
  for (const row of rows) {
    let separator: string = hasEntry ? ',' : '';
    for (const piece of guardedEntry(history, catalog, row, options)) {
      yield separator + piece;
      [separator, hasEntry] = ['', true];
    }
  }
  yield '\n]}\n';
}
