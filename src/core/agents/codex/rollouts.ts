import fs from 'node:fs';
import path from 'node:path';
import { bufferBytes, type Bytes, checksum, fileBytes, NEWLINE } from '../../base/bytes.ts';
import { number, object, parseJson, string } from '../../base/json.ts';
import type { Log, Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { rolloutReader } from './reader.ts';
import { unzstd } from './zstd.ts';

const ROLLOUT = /^rollout-[\d-]{10}(?:T[\d-]{8})?-(.+?)(?:_([\da-f-]{36}))?\.jsonl$/;
const HEADER_LIMIT = 1 << 20;

/** A session is one file, plus one more for each rewind. */
interface Segment {
  readonly file: string;
  /** Stays the same when Codex archives or compresses the file. */
  readonly name: string;
  readonly session: string;
  readonly id: string;
}

/** Oldest first. Where a file is there both plain and compressed, the plain one is the newer. */
export function listSegments(scan: StoreScan): Segment[] {
  const segments = new Map<string, Segment>();
  for (const file of [...scan.walk('archived_sessions'), ...scan.walk('sessions')]) {
    const name = file.slice(file.lastIndexOf('/') + 1).replace(/\.zst$/, '');
    const [, session, id = session] = ROLLOUT.exec(name) ?? [];
    if (session && id && !(segments.has(name) && file.endsWith('.zst')))
      segments.set(name, { file, name, session, id });
  }
  // File names hold local time, which can run backward; the ids of later segments hold UTC.
  const order = ({ session, id }: Segment) => (id === session ? '' : id);
  return [...segments.values()].sort((a, b) => (order(a) < order(b) ? -1 : order(a) > order(b) ? 1 : 0));
}

function readNames(scan: StoreScan): Map<unknown, string | undefined> {
  const rows = (scan.text('session_index.jsonl') ?? '').split('\n').map((line) => object(parseJson(line)));
  return new Map(rows.map((row) => [row.id, string(row.thread_name)]));
}

function* discover(scan: StoreScan): Iterable<Source> {
  const names = readNames(scan);
  const sessions = new Map<string, string[]>();
  for (const { session, file } of listSegments(scan))
    sessions.set(session, [...(sessions.get(session) ?? []), file]);
  for (const [id, files] of sessions) {
    const measured = scan.measure(files);
    const facts = { name: names.get(id), archived: files.at(-1)?.startsWith('archived_sessions/') };
    yield {
      key: id,
      id,
      ...measured,
      stamp: `${measured.stamp}${facts.archived ? 'archived' : ''}${facts.name ? checksum(facts.name) : ''}`,
      facts,
    };
  }
}

function asLog(scan: StoreScan, file: string, rest: Pick<Log, 'limit' | 'isBase'>): Log {
  const plain = file.replace(/\.zst$/, '');
  let content: Buffer | undefined;
  const load = () => (content ??= unzstd(fs.readFileSync(scan.resolve(file))));
  return { path: plain, name: path.posix.basename(plain), load: plain === file ? undefined : load, ...rest };
}

/** Where the turns before this file are. */
function baseOf(scan: StoreScan, log: Log): { id?: string; limit?: number } {
  const bytes: Bytes = log.load ? bufferBytes(log.load()) : fileBytes(scan.resolve(log.path));
  try {
    let head = bytes.read(0, 1 << 15);
    if (!head.includes(NEWLINE)) head = bytes.read(0, HEADER_LIMIT);
    const header = object(parseJson(new TextDecoder().decode(head.subarray(0, head.indexOf(NEWLINE) >>> 0))));
    const base = object(object(header.payload).history_base);
    return { id: string(base.thread_id), limit: number(base.end_byte_offset) };
  } finally {
    bytes.close();
  }
}

/** A fork holds no earlier turns: they are in its ancestors' files, up to the point where it left each. */
function ancestorLogs(scan: StoreScan, own: Log): Log[] {
  const logs: Log[] = [];
  let segments: Segment[] | undefined;
  for (let base = baseOf(scan, own); base.id;) {
    const segment = (segments ??= listSegments(scan)).find(({ id }) => id === base.id);
    if (!segment || [own, ...logs].some(({ name }) => name === segment.name)) break;
    const log = asLog(scan, segment.file, { limit: base.limit, isBase: true });
    logs.unshift(log);
    base = baseOf(scan, log);
  }
  return logs;
}

export const rollouts: StoreFormat = {
  name: 'rollouts',
  root: (env, home) => env.CODEX_HOME || path.join(home, '.codex'),
  discover,
  open(scan, { paths }) {
    const own = paths.map((file, at) => asLog(scan, file, { isBase: at < paths.length - 1 }));
    return { logs: own[0] ? [...ancestorLogs(scan, own[0]), ...own] : [] };
  },
  reader: rolloutReader,
};
