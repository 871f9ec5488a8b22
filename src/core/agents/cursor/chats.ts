import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { type JsonObject, object, parseJson, string, time } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
// Each chat is a database of blobs named by their hashes. The root blob, in protobuf, lists the messages.
import type { TodoState } from '../toolkit/chat.ts';
import { bytesField } from '../toolkit/protobuf.ts';
import { blob, databaseLog, type Row } from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { readMessage } from './message.ts';

const ROOT = { messages: 1, workspaces: 9, archives: 13 };
const ARCHIVE = { messages: 1, summary: 4 };
const PLACEHOLDER_NAME = 'New Agent';
const CURRENT = 0;
const ABANDONED = 1;

const headerOf = (meta: JsonObject | undefined) =>
  object(parseJson(Buffer.from(string(meta?.value) ?? '', 'hex').toString()));

/** A chat that has only just begun may have no tables yet. */
function rowsOf(db: Database, table: string, key: string, value: string): Row[] {
  if (!db.table('sqlite_schema', ['name']).some(({ name }) => name === table)) return [];
  return db.table(table, [key, value]).map((row) => ({ table, id: String(row[key]), row }));
}

function chatRows(db: Database): Row[] {
  const metas = rowsOf(db, 'meta', 'key', 'value');
  const blobs = new Map(rowsOf(db, 'blobs', 'id', 'data').map((row) => [row.id, row]));
  const bytesOf = (id: string) => {
    const data = blobs.get(id)?.row.data;
    return data instanceof Uint8Array ? Buffer.from(data) : undefined;
  };
  const idsIn = (id: string, field: number) =>
    bytesField(bytesOf(id), field).map((hash) => hash.toString('hex'));
  const root = string(headerOf(metas.find(({ id }) => id === '0')?.row).latestRootBlobId) ?? '';

  // Each compaction moved messages to an archive. The list after it repeats the summary and some of them.
  const archives = idsIn(root, ROOT.archives);
  const summaries = new Set(archives.flatMap((archive) => idsIn(archive, ARCHIVE.summary)));
  const lists = [
    ...archives.map((archive) => [...idsIn(archive, ARCHIVE.messages), ...idsIn(archive, ARCHIVE.summary)]),
    blobs.has(root) ? idsIn(root, ROOT.messages) : [...blobs.keys()].map(String),
  ];
  const listed = new Set<Row['id']>();
  const conversation: Row[] = [];
  for (const ids of lists) {
    // A message that is said again after a new one is the same blob, but no leftover.
    const afterSummary = ids.findLastIndex((id) => summaries.has(id) && listed.has(id));
    const firstNew = ids.findIndex((id, at) => at > afterSummary && !listed.has(id));
    const fresh = ids.filter((id, at) => !listed.has(id) || (firstNew >= 0 && at > firstNew));
    for (const id of fresh) {
      const row = blobs.get(id);
      if (row) conversation.push({ ...row, derived: { isCurrent: true, isSummary: summaries.has(id) } });
      listed.add(id);
    }
  }
  const workspace = bytesField(bytesOf(root), ROOT.workspaces).at(-1)?.toString();
  return [
    ...conversation,
    ...[...blobs.values()].filter(({ id }) => !listed.has(id)),
    ...metas.map((meta) => ({ ...meta, derived: { workspace } })),
  ];
}

const reader: Reader<TodoState> = {
  start: () => ({}),
  read(record, state, out) {
    const [row, { isCurrent, isSummary, workspace }] = [object(record.row), object(record.derived)];
    if (record.table === 'blobs') {
      const text = string(row.data) ?? blob(row.data)?.toString();
      // Messages that no list names were left behind by a rewind.
      const order = isCurrent ? CURRENT : ABANDONED;
      if (text?.startsWith('{'))
        readMessage({ ...object(parseJson(text)), isSummary }, { order }, state, out);
      return;
    }
    if (record.id !== '0') return;
    out.rewind({ order: ABANDONED });
    const header = headerOf(row);
    const parent = string(object(header.subagentInfo).parentAgentId);
    out.note({
      name: header.name === PLACEHOLDER_NAME ? undefined : string(header.name),
      model: string(header.lastUsedModel),
      parent,
      relation: parent ? 'subagent' : undefined,
      createdAt: time(header.createdAt),
    });
    if (typeof workspace === 'string' && workspace.startsWith('file:///'))
      out.note({ cwd: fileURLToPath(workspace) });
  },
};

function* discover(scan: StoreScan): Iterable<Source> {
  for (const workspace of scan.list('chats').folders)
    for (const id of scan.list(`chats/${workspace}`).folders) {
      const key = `chats/${workspace}/${id}`;
      const file = `${key}/store.db`;
      // Reading a database leaves an empty WAL, which is no change.
      const wal = scan.stat(`${file}-wal`)?.size ? [`${file}-wal`] : [];
      if (scan.stat(file)) yield { key, id, ...scan.measure([file, ...wal]) };
    }
}

export const chats: StoreFormat = {
  name: 'chats',
  root: (env, home) =>
    env.CURSOR_CONFIG_DIR ||
    (env.XDG_CONFIG_HOME ? path.join(env.XDG_CONFIG_HOME, 'cursor') : path.join(home, '.cursor')),
  discover,
  open(scan, { key, modifiedAt }) {
    const description = scan.json(`${key}/meta.json`);
    return {
      logs: [databaseLog(scan, `${key}/store.db`, chatRows)],
      facts: {
        cwd: string(description.cwd),
        updatedAt: time(description.updatedAtMs) ?? Math.round(modifiedAt),
      },
    };
  },
  sideFiles: (scan, { key }) => scan.walk(key).filter((file) => !file.startsWith(`${key}/store.db`)),
  reader,
};
