import { databaseBytes } from './database.ts';

export const OPENCODE_DATABASE = '.local/share/opencode/opencode.db';

const SESSION = `id TEXT PRIMARY KEY, project_id TEXT, parent_id TEXT, directory TEXT, title TEXT, revert TEXT,
  permission TEXT, time_created INTEGER, time_updated INTEGER, time_archived INTEGER`;
const PAYLOAD = 'time_created INTEGER, time_updated INTEGER, data TEXT';

export const V1_SCHEMA = `
  CREATE TABLE credential (id TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE session_share (session_id TEXT PRIMARY KEY, secret TEXT);
  CREATE TABLE event_sequence (aggregate_id TEXT PRIMARY KEY, seq INTEGER);
  CREATE TABLE session (${SESSION});
  CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, ${PAYLOAD});
  CREATE INDEX message_order ON message (session_id, time_created, id);
  CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, ${PAYLOAD});
  CREATE INDEX part_order ON part (message_id, id);`;

export const V2_SCHEMA = `${V1_SCHEMA}
  CREATE TABLE session_v2 (${SESSION}, fork_session_id TEXT);
  CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, ${PAYLOAD});
  CREATE UNIQUE INDEX session_message_order ON session_message (session_id, seq);
  CREATE INDEX session_message_time ON session_message (session_id, time_created, id);
  CREATE TABLE blob (hash TEXT PRIMARY KEY, mime TEXT, data BLOB);
  CREATE TABLE blob_ref (session_id TEXT, message_id TEXT, hash TEXT, PRIMARY KEY (session_id, message_id, hash));`;

export const START = Date.UTC(2026, 1, 10, 12);

const at = (time: number) => ({ time_created: time, time_updated: time });
const sessionRow = (id: string, start: number, columns: object) => ({
  id,
  directory: '/home/dev/shop',
  ...at(start),
  ...columns,
});

type Columns = { start?: number; [column: string]: unknown };

/** Messages are `{ role, parts, ...data }`. They are a second apart from `start`. */
export function v1Rows(
  id: string,
  messages: { parts?: object[]; [field: string]: unknown }[],
  { start = START, ...columns }: Columns = {},
) {
  const rows = messages.map(({ parts = [], ...data }, n) => {
    const common = { session_id: id, ...at(start + n * 1000) };
    const message = { id: `msg_${id}_${n}`, ...common, data };
    return {
      message,
      parts: parts.map((part, m) => ({
        id: `prt_${id}_${n}_${m}`,
        message_id: message.id,
        ...common,
        data: part,
      })),
    };
  });
  return {
    session: [sessionRow(id, start, columns)],
    message: rows.map((row) => row.message),
    part: rows.flatMap((row) => row.parts),
  };
}

/** Messages are `{ type, ...data }`. */
export const v2Rows = (
  id: string,
  messages: { type: string }[],
  { start = START, ...columns }: Columns = {},
) => ({
  session_v2: [sessionRow(id, start, columns)],
  session_message: messages.map(({ type, ...data }, seq) => ({
    id: `msg_${id}_${seq}`,
    session_id: id,
    type,
    seq,
    ...at(start + seq * 1000),
    data,
  })),
});

export const v2Turns = (texts: string[]) =>
  texts.map((text, n) =>
    n % 2 === 0
      ? { type: 'user', text }
      : { type: 'assistant', model: { id: 'demo' }, content: [{ type: 'text', text }] },
  );

/** One session of version 2. Every session is in the same file, so a home holds one of these. */
export function opencodeStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `ses_${String(n).padStart(12, '0')}`;
  const rows = v2Rows(id, v2Turns(texts), { start: START + n * 60_000, directory: cwd });
  return { id, files: { [OPENCODE_DATABASE]: databaseBytes(V2_SCHEMA, rows) } };
}
