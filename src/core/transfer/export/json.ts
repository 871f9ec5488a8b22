// Written piece by piece, with a line for each message and block, so that its size does not matter.
import { findAgent } from '../../agents/agents.ts';
import { messageOf, RethreadError } from '../../base/errors.ts';
import { toJson } from '../../base/plain-text.ts';
import type { Catalog } from '../../history/catalog.ts';
import type { History } from '../../history/history.ts';
import type { Storage } from '../../history/storage.ts';
import { Transcript } from '../../history/transcript.ts';
import { ChatLog } from '../../library/chat-log.ts';
import type { SessionRow } from '../../search/query/filters.ts';
import { maskMessage, maskSession } from '../../session/secrets/mask.ts';
import { EXPORT_FORMAT, EXPORT_VERSION, PORTABLE_ID, PORTABLE_PATH } from './format.ts';
import { SessionPacker } from './originals.ts';

interface JsonOptions {
  readonly full: boolean;
  readonly isBackup: boolean;
}

function* listField<T>(
  name: string,
  items: Iterable<T>,
  convert = (item: T): unknown => item,
): Iterable<string> {
  let separator = '';
  yield `,\n"${name}":[`;
  for (const item of items) {
    yield `${separator}\n${toJson(convert(item))}`;
    separator = ',';
  }
  yield '\n]';
}

const field = (name: string, value: unknown) => `,\n"${name}":${toJson(value)}`;

/** Better now than when the backup is needed. */
function requirePortable(name: string, pattern: RegExp): void {
  if (!pattern.test(name)) throw new Error(`No import would take the name ${toJson(name)}.`);
}

function* entry(
  storage: Storage,
  catalog: Catalog,
  listed: SessionRow,
  options: JsonOptions,
): Iterable<string> {
  const { index, library } = storage;
  const { full, isBackup } = options;
  const row = index.sources.shown(listed.ref);
  const origin = row && index.sources.origin(row.id);
  if (!row || !origin) throw new Error('It left the history during the export.');
  const session = catalog.session({ ...listed, source: row.id });
  requirePortable(session.id, PORTABLE_ID);
  const { format } = origin.store;
  const hasOriginals = full && findAgent(row.agent)?.formats.some(({ name }) => name === format) === true;

  yield `\n{"session":${toJson(full ? session : maskSession(session))}`;
  if (!(isBackup && hasOriginals))
    yield* listField('messages', new Transcript(storage, row, origin, {}), full ? undefined : maskMessage);
  if (full) {
    const { title, favorite, archived, parent, relation } = library.marks.get(listed.ref);
    const packer = new SessionPacker(storage);
    const blocks = function* () {
      if (hasOriginals) yield* packer.packOriginals(row, origin);
      yield* packer.packOwnFiles(listed.ref);
    };
    yield field('marks', { title, favorite, archived, parent, relation });
    if (hasOriginals) yield* listField('chatLog', new ChatLog(library, listed.ref).records());
    yield* listField('blocks', blocks());
    for (const { files } of packer.revisions)
      for (const { path } of files) requirePortable(path, PORTABLE_PATH);
    yield field('ownFiles', packer.ownFiles);
    if (hasOriginals && packer.revisions.length === 0) throw new Error('Its originals are missing.');
    if (hasOriginals)
      yield field('originals', { format, key: origin.source.key, revisions: packer.revisions });
  }
  yield '}';
}

export function* jsonExport(
  history: History,
  rows: readonly SessionRow[],
  options: JsonOptions,
): Iterable<string> {
  const { storage, catalog } = history;
  const marks = options.isBackup ? [...storage.library.marks.all()] : undefined;
  const header = {
    format: EXPORT_FORMAT,
    version: EXPORT_VERSION,
    exportedAt: new Date().toISOString(),
    masked: !options.full,
    deleted: marks?.flatMap(([ref, { deleted }]) => (deleted ? [ref] : [])),
  };
  yield `${toJson(header).slice(0, -1)},\n"sessions":[`;
  for (const [at, row] of rows.entries()) {
    if (at > 0) yield ',';
    try {
      yield* entry(storage, catalog, row, options);
    } catch (cause) {
      throw new RethreadError('unavailable', `Cannot export ${row.ref}: ${messageOf(cause)}`, { cause });
    }
  }
  yield '\n]}\n';
}
