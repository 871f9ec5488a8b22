// Before version 1.2 every session, message and part was a JSON file. They are read as the rows that they became.
import path from 'node:path';
import { object, parseJson, string } from '../../base/json.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { type Row, rowLog } from '../toolkit/rows.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { dataFolder, OPENCODE } from './product.ts';
import { rowReader } from './reader.ts';

/** Parts are rewritten in place, which no folder's time shows. So the newest sessions get a closer look. */
const POSSIBLY_ACTIVE = 8;

/** Ids, and so names, ascend with time. */
const jsonFiles = (scan: StoreScan, folder: string) =>
  scan
    .list(folder)
    .files.filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => `${folder}/${name}`);

const nameOf = (file: string) => path.posix.basename(file, '.json');
/** Escaped, because it becomes a folder's name. */
const idOf = ({ id, row }: Row) =>
  encodeURIComponent(string(object(parseJson(row.data)).id) ?? nameOf(String(id)));

function withNewestMessage(scan: StoreScan, source: Source): Source {
  const newest = jsonFiles(scan, `storage/message/${source.id}`).slice(-1);
  const parts = newest.flatMap((file) => jsonFiles(scan, `storage/part/${nameOf(file)}`));
  return { ...source, stamp: source.stamp + scan.measure([...newest, ...parts]).stamp };
}

function discover(scan: StoreScan): Source[] {
  return scan
    .list('storage/session')
    .folders.flatMap((project) => jsonFiles(scan, `storage/session/${project}`))
    .map((key) => ({ key, id: nameOf(key), ...scan.measure([key, `storage/message/${nameOf(key)}`]) }))
    .sort((a, b) => b.modifiedAt - a.modifiedAt)
    .map((source, rank) => (rank < POSSIBLY_ACTIVE ? withNewestMessage(scan, source) : source));
}

function* sessionRows(scan: StoreScan, sessionFile: string): Iterable<Row> {
  if (!scan.stat(sessionFile)) return;
  const asRow = (table: string, file: string): Row => ({
    table,
    id: file,
    row: { path: file, data: scan.text(file) },
  });
  const session = asRow('session_file', sessionFile);
  for (const file of jsonFiles(scan, `storage/message/${idOf(session)}`)) {
    const message = asRow('message', file);
    const parts = jsonFiles(scan, `storage/part/${idOf(message)}`);
    yield { ...message, children: parts.map((part) => asRow('part', part)) };
  }
  yield session;
}

export const jsonTree: StoreFormat = {
  name: 'json-tree',
  root: (env, home) => dataFolder(OPENCODE, env, home),
  discover,
  open: (scan, { key }) => ({ logs: [rowLog(key, () => sessionRows(scan, key))] }),
  sideFiles: (_scan, { key, id }) => [
    `storage/project/${path.posix.basename(path.posix.dirname(key))}.json`,
    `storage/todo/${id}.json`,
    `storage/session_diff/${id}.json`,
  ],
  reader: rowReader,
};
