import fs from 'node:fs';
import path from 'node:path';
import { bufferBytes, type Bytes, checksum, fileBytes, NEWLINE } from '../../base/bytes.ts';
import { number, object, parseJson, string } from '../../base/json.ts';
import type { Log, Source, StoreFormat } from '../agent.ts';
import { xcodeAssistant } from '../toolkit/app-folders.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { unzstd } from '../toolkit/zstd.ts';
import { rolloutReader } from './reader.ts';

const ROLLOUT = /\/(rollout-[\d-]{10}(?:T[\d-]{8})?-([^/]+?)(?:_([\da-f-]{36}))?\.jsonl)(?:\.zst)?$/;
const HEADER_LIMIT = 1 << 20;

/** A session is one file, plus one more for each rewind. */
interface Segment {
  readonly file: string;
  /** Stays the same when Codex archives or compresses the file. */
  readonly name: string;
  readonly session: string;
  readonly id: string;
}

// File names hold local time, which can run backward; the ids of later segments hold UTC.
const orderOf = ({ session, id }: Segment) => (id === session ? '' : id);
const byAge = (a: Segment, b: Segment) => (orderOf(a) < orderOf(b) ? -1 : orderOf(a) > orderOf(b) ? 1 : 0);

/** By session, oldest first. Where a file is there both plain and compressed, the plain one is the newer. */
function segmentsBySession(scan: StoreScan): Map<string, Segment[]> {
  const sessions = new Map<string, Segment[]>();
  for (const file of scan.walk('archived_sessions').concat(scan.walk('sessions'))) {
    const match = ROLLOUT.exec(file);
    const session = match?.[2];
    if (!session) continue;
    const segment = { file, name: match[1] ?? '', session, id: match[3] ?? session };
    const others = sessions.get(session);
    if (!others) sessions.set(session, [segment]);
    else if (!file.endsWith('.zst') || others.every(({ name }) => name !== segment.name))
      sessions.set(session, [...others.filter(({ name }) => name !== segment.name), segment].sort(byAge));
  }
  return sessions;
}

/** A session's segments come oldest first. */
export const listSegments = (scan: StoreScan): Segment[] => [...segmentsBySession(scan).values()].flat();

function readNames(scan: StoreScan): Map<unknown, string | undefined> {
  const rows = (scan.text('session_index.jsonl') ?? '').split('\n').map((line) => object(parseJson(line)));
  return new Map(rows.map((row) => [row.id, string(row.thread_name)]));
}

function discover(scan: StoreScan): Source[] {
  const names = readNames(scan);
  const sources: Source[] = [];
  segmentsBySession(scan).forEach((segments, id) => {
    const files = segments.map(({ file }) => file);
    const name = names.get(id);
    const archived = files.at(-1)?.startsWith('archived_sessions/');
    const factsStamp = `${archived ? 'archived' : ''}${name ? checksum(name) : ''}`;
    sources.push(scan.source(id, id, files, { name, archived }, factsStamp));
  });
  return sources;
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

export const xcodeRollouts: StoreFormat = {
  ...rollouts,
  name: 'xcode-rollouts',
  root: (_env, home) => path.join(xcodeAssistant(home), 'codex'),
};
