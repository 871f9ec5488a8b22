import { databaseBytes } from './database.ts';

const START = Date.UTC(2026, 1, 10, 12) / 1000;

export const GOOSE_FOLDER = '.local/share/goose/sessions';

export const GOOSE_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, user_set_name BOOLEAN, session_type TEXT, working_dir TEXT,
    created_at TIMESTAMP, updated_at TIMESTAMP, extension_data TEXT, accumulated_input_tokens INTEGER,
    accumulated_output_tokens INTEGER, model_config_json TEXT, parent_session_id TEXT);
  CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content_json TEXT,
    created_timestamp INTEGER, metadata_json TEXT);
  CREATE INDEX messages_of_session ON messages (session_id);
  CREATE TABLE usage_ledger (id INTEGER PRIMARY KEY, session_id TEXT, created_timestamp INTEGER, model TEXT,
    input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER);`;

export interface GooseMessage {
  readonly role: string;
  readonly content: object[];
  readonly id?: number;
  readonly metadata?: object;
}

export const gooseText = (role: string, text: string, metadata?: object): GooseMessage => ({
  role,
  content: [{ type: 'text', text }],
  metadata,
});

export const gooseCall = (id: string, name: string, input: object, toolResult: object): GooseMessage[] => [
  {
    role: 'assistant',
    content: [
      { type: 'toolRequest', id, toolCall: { status: 'success', value: { name, arguments: input } } },
    ],
  },
  { role: 'user', content: [{ type: 'toolResponse', id, toolResult }] },
];

export const gooseRows = (id: string, messages: GooseMessage[], columns = {}) => ({
  sessions: [
    {
      id,
      name: 'CLI Session',
      created_at: '2026-02-10 12:00:00',
      updated_at: '2026-02-10 12:00:00',
      ...columns,
    },
  ],
  messages: messages.map(({ content, metadata, ...message }, at) => ({
    ...message,
    session_id: id,
    content_json: content,
    metadata_json: metadata,
    created_timestamp: START + at,
  })),
});

/** Every session is in the same file, so a home holds one of these. */
export function gooseStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `20260210_${n}`;
  const messages = texts.map((text, at) => gooseText(at % 2 === 0 ? 'user' : 'assistant', text));
  const bytes = databaseBytes(GOOSE_SCHEMA, gooseRows(id, messages, { working_dir: cwd }));
  return { id, files: { [`${GOOSE_FOLDER}/sessions.db`]: bytes } };
}
