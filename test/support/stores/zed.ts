import { uuid } from '../uuid.ts';
import { databaseBytes } from './database.ts';

export const ZED_DATABASE = '.local/share/zed/threads/threads.db';
export const ZED_SCHEMA = `CREATE TABLE threads (id TEXT PRIMARY KEY, summary TEXT NOT NULL, updated_at TEXT NOT NULL,
  data_type TEXT NOT NULL, data BLOB NOT NULL, parent_id TEXT, folder_paths TEXT, folder_paths_order TEXT, created_at TEXT)`;

export const zedPrompt = (text: string) => ({ User: { id: 'u', content: [{ Text: text }] } });
export const zedReply = (content: object[], results = {}) => ({ Agent: { content, tool_results: results } });

export const zedRows = (id: string, thread: object, columns = {}) => ({
  threads: [
    {
      id,
      summary: 'New Thread',
      updated_at: '2026-06-01T12:00:00.123456789+00:00',
      data_type: 'json',
      data: Buffer.from(JSON.stringify({ version: '0.3.0', ...thread })),
      ...columns,
    },
  ],
});

/** Every session is in the same file, so a home holds one of these. */
export function zedStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const messages = texts.map((text, at) => (at % 2 === 0 ? zedPrompt(text) : zedReply([{ Text: text }])));
  const rows = zedRows(uuid(n), { messages }, { folder_paths: cwd });
  return { id: uuid(n), files: { [ZED_DATABASE]: databaseBytes(ZED_SCHEMA, rows) } };
}
