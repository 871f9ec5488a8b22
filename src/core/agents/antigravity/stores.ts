import path from 'node:path';
import { object, parseJson, string } from '../../base/json.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { databaseLog } from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { conversationRows, rowReader } from './database.ts';
import { logReader } from './log.ts';

export const TERMINAL_STORE = 'antigravity-cli';

/** The terminal program, the app and the editor each have a store. */
const roots: Pick<StoreFormat, 'root' | 'otherRoots'> = {
  root: (_env, home) => path.join(home, '.gemini', TERMINAL_STORE),
  otherRoots: (_env, home) =>
    ['antigravity', 'antigravity-ide'].map((name) => path.join(home, '.gemini', name)),
};

/** Plans, task lists and walkthroughs. */
const artifactsOf = (scan: StoreScan, { id }: Source) =>
  scan.walk(`brain/${id}`, 0).filter((file) => file.endsWith('.md'));

/** Best first. The second cuts long texts short, and early releases wrote only the third. */
const logsOf = (id: string) =>
  ['transcript_full.jsonl', 'transcript.jsonl', 'overview.txt'].map(
    (name) => `brain/${id}/.system_generated/logs/${name}`,
  );

function databaseSource(scan: StoreScan, id: string): Source {
  const file = `conversations/${id}.db`;
  // Reading a database makes an empty log beside it, which is no change.
  const files = scan.stat(`${file}-wal`)?.size ? [file, `${file}-wal`] : [file];
  return { ...scan.source(file, id, files), paths: [file] };
}

const databaseIds = (scan: StoreScan) =>
  scan.list('conversations').files.flatMap((name) => /^(.+)\.db$/.exec(name)?.[1] ?? []);

export const databases: StoreFormat = {
  name: 'databases',
  ...roots,
  discover: (scan) => databaseIds(scan).map((id) => databaseSource(scan, id)),
  open: (scan, { key }) => ({ logs: [databaseLog(scan, key, conversationRows)] }),
  sideFiles: artifactsOf,
  reader: rowReader,
};

/** Only the terminal program notes a conversation's folder outside its database. */
function folderOf(scan: StoreScan, id: string): string | undefined {
  const line = scan
    .text('history.jsonl')
    ?.split('\n')
    .find((one) => one.includes(id));
  return string(object(parseJson(line)).workspace);
}

/** For the conversations that have no database, but an encrypted `.pb` file. */
export const logs: StoreFormat = {
  name: 'logs',
  ...roots,
  discover(scan) {
    const inDatabases = new Set(databaseIds(scan));
    return scan.list('brain').folders.flatMap((id) => {
      const file = !inDatabases.has(id) && logsOf(id).find((log) => scan.stat(log)?.size);
      return file ? scan.source(`brain/${id}`, id, [file]) : [];
    });
  },
  open: (scan, { id, paths }) => ({
    logs: paths.map((file) => ({ path: file })),
    facts: { cwd: folderOf(scan, id) },
  }),
  sideFiles: artifactsOf,
  reader: logReader,
};
