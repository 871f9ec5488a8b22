import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { uuid } from '../uuid.ts';
import { databaseBytes } from './database.ts';

const SCHEMA =
  'CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)';

const varint = (n: number): number[] => (n < 0x80 ? [n] : [(n % 0x80) + 0x80, ...varint(n >> 7)]);

export const protobufField = (field: number, bytes: Uint8Array) =>
  Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

export const cursorTurns = (texts: string[]) =>
  texts.map((text, at) =>
    at % 2 === 0
      ? { role: 'user', content: [{ type: 'text', text: `<user_query>\n${text}\n</user_query>` }] }
      : { role: 'assistant', content: [{ type: 'text', text }] },
  );

type Archive = { messages: object[]; summary: object };

/** `unlisted` messages are stored but named by no list. */
export function cursorChat(
  messages: object[],
  { cwd = '/home/dev/shop', header = {}, archives = [] as Archive[], unlisted = [] as object[] } = {},
) {
  const blobs = new Map();
  const put = (value: object) => {
    const data = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
    const hash = createHash('sha256').update(data).digest();
    blobs.set(hash.toString('hex'), data);
    return hash;
  };
  const listOf = (field: number, values: object[]) => values.map((value) => protobufField(field, put(value)));
  unlisted.forEach(put);
  const archived = archives.map((archive) =>
    Buffer.concat([...listOf(1, archive.messages), ...listOf(4, [archive.summary])]),
  );
  const root = put(
    Buffer.concat([
      ...listOf(1, messages),
      protobufField(9, Buffer.from(pathToFileURL(cwd).href)),
      ...listOf(13, archived),
    ]),
  );
  const meta = {
    name: 'New Agent',
    createdAt: Date.UTC(2026, 1, 10, 12),
    latestRootBlobId: root.toString('hex'),
    ...header,
  };
  return databaseBytes(SCHEMA, {
    // Row order says nothing about the conversation.
    blobs: [...blobs].map(([id, data]) => ({ id, data })).reverse(),
    meta: [{ key: '0', value: Buffer.from(JSON.stringify(meta)).toString('hex') }],
  });
}

export function cursorStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const workspace = createHash('md5').update(cwd).digest('hex');
  return {
    id,
    files: { [`.cursor/chats/${workspace}/${id}/store.db`]: cursorChat(cursorTurns(texts), { cwd }) },
  };
}
