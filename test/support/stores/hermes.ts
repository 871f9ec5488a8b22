import { databaseBytes } from './database.ts';

export const HERMES_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, model TEXT, model_config TEXT, parent_session_id TEXT,
    started_at REAL, end_reason TEXT, message_count INTEGER, input_tokens INTEGER, output_tokens INTEGER,
    cwd TEXT, git_branch TEXT, title TEXT, rewind_count INTEGER DEFAULT 0);
  CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
    tool_call_id TEXT, tool_calls TEXT, timestamp REAL, reasoning TEXT,
    active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
  CREATE INDEX messages_of_session ON messages (session_id, timestamp);`;

const START = Date.UTC(2026, 1, 10, 12) / 1000;

export const hermesTurns = (texts: string[], columns = {}) =>
  texts.map((content, n) => ({ role: n % 2 === 0 ? 'user' : 'assistant', content, ...columns }));

export const hermesRows = (id: string, messages: object[], columns = {}) => ({
  sessions: [{ id, source: 'cli', started_at: START, message_count: messages.length, ...columns }],
  messages: messages.map((message, n) => ({ session_id: id, timestamp: START + n + 0.5, ...message })),
});

/** Every session is in the same file, so a home holds one of these. */
export function hermesStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `20260210_120000_${String(n).padStart(6, '0')}`;
  return {
    id,
    files: { '.hermes/state.db': databaseBytes(HERMES_SCHEMA, hermesRows(id, hermesTurns(texts), { cwd })) },
  };
}
