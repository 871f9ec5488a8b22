// Zed keeps each thread of its own agent as one row, with the whole thread as compressed JSON.
import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import {
  isObject,
  type JsonObject,
  list,
  object,
  objects,
  parseJson,
  string,
  time,
} from '../../base/json.ts';
import { localAppData } from '../../base/places.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Agent, Source, StoreFormat } from '../agent.ts';
import { appData } from '../toolkit/app-folders.ts';
import { databaseFiles, databaseLog, hasTable, type Row, scanDatabase, selectRows } from '../toolkit/rows.ts';
import { unzstd } from '../toolkit/zstd.ts';
import { reader } from './reader.ts';

const FILE = 'threads.db';
const COMPRESSION_RATIO = 5;

function listThreads(db: Database): Source[] {
  if (!hasTable(db, 'threads')) return [];
  const threads = db.json<[id: string, updatedAt: string, title: string, size: number][]>(
    "SELECT json_group_array(json_array(id, updated_at, summary, octet_length(data))) FROM threads WHERE id <> ''",
  );
  return threads.map(([id, updatedAt, title, size]) => ({
    key: id,
    id,
    stamp: `${updatedAt}:${size}:${checksum(String(title))}`,
    modifiedAt: time(updatedAt) ?? 0,
    size: size * COMPRESSION_RATIO,
    paths: [FILE],
  }));
}

/** The row has them sorted, and apart from that each one's place in the project. Older rows have only the snapshot. */
function projectFolders(row: JsonObject, thread: JsonObject): unknown[] {
  const sorted = string(row.folder_paths)?.split('\n');
  const places = string(row.folder_paths_order)?.split(',').map(Number) ?? [];
  const placeOf = (folder: string) => places[sorted?.indexOf(folder) ?? 0] ?? 0;
  return (
    sorted?.toSorted((a, b) => placeOf(a) - placeOf(b)) ??
    objects(object(thread.initial_project_snapshot).worktree_snapshots).flatMap(
      (one) => string(one.worktree_path) ?? [],
    )
  );
}

/** Unpacked, with a row for each message, so that a thread which grows is not kept anew each time. */
function* threadRows(db: Database, id: string): Iterable<Row> {
  for (const { row } of selectRows(db, { table: 'threads', where: 'id = ?' }, id)) {
    const bytes = Buffer.from(row.data as Uint8Array);
    const thread = parseJson((row.data_type === 'zstd' ? unzstd(bytes) : bytes).toString());
    if (!isObject(thread)) throw new Error(`The thread ${id} is not JSON.`);
    yield { table: 'folders', id, row: { paths: projectFolders(row, thread) } };
    for (const [at, message] of list(thread.messages).entries())
      yield { table: 'messages', id: at, row: isObject(message) ? message : { [String(message)]: null } };
    yield { table: 'threads', id, row: { ...row, data: { ...thread, messages: undefined } } };
  }
}

const threads: StoreFormat = {
  name: 'threads',
  root(env, home) {
    if (process.platform === 'darwin') return path.join(appData(env, home), 'Zed', 'threads');
    if (process.platform === 'win32') return path.join(localAppData(env, home), 'Zed', 'threads');
    return path.join(env.XDG_DATA_HOME || path.join(home, '.local/share'), 'zed', 'threads');
  },
  otherRoots: (_env, home) => [path.join(home, '.var/app/dev.zed.Zed/data/zed/threads')],
  watched: (scan) => databaseFiles(scan, FILE),
  discover: (scan) => scanDatabase(scan, FILE, listThreads),
  open: (scan, { id }) => ({ logs: [databaseLog(scan, FILE, (db) => threadRows(db, id))] }),
  reader,
};

export const zed: Agent = {
  name: 'zed',
  label: 'Zed',
  manual: {
    stores:
      '`threads/threads.db` in `~/.local/share/zed`, `~/Library/Application Support/Zed` or `%LOCALAPPDATA%\\Zed`',
    limits:
      "Messages have no times, and all tokens count for the thread's last model. Other agents that ran in Zed are read from their own stores.",
    checkedAgainst: "Its maker's source, and 1 published database",
  },
  formats: [threads],
  // Some Linux distributions rename it, because ZFS has a program called `zed`.
  editor: () => ({ label: 'Zed', programs: ['zeditor', 'zedit', 'zed'] }),
};
