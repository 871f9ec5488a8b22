import {
  GOOSE_FOLDER,
  GOOSE_SCHEMA,
  gooseCall,
  type GooseMessage,
  gooseRows,
  gooseText,
} from '../../test/support/stores/goose.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

const IDS_PER_SESSION = 1_000_000;

const messagesOf = (session: MadeSession) =>
  recordsOf<GooseMessage>(session, {
    ask: (text) => gooseText('user', text),
    say: (text) => gooseText('assistant', text),
    think: (thinking) => ({ role: 'assistant', content: [{ type: 'thinking', thinking }] }),
    call: ({ id, name, input, output }) =>
      gooseCall(id, name, input, { status: 'success', value: { content: [{ type: 'text', text: output }] } }),
  });

export const gooseDatabase: Format = (session) => {
  const messages = messagesOf(session).map((one, at) => ({
    ...one,
    id: session.number * IDS_PER_SESSION + at,
  }));
  const rows = gooseRows(`20260210_${session.number}`, messages, { working_dir: session.cwd });
  return { database: { file: `${GOOSE_FOLDER}/sessions.db`, schema: GOOSE_SCHEMA, rows } };
};

export const gooseLogs: Format = (session) => ({
  files: {
    [`${GOOSE_FOLDER}/20250210_${session.number}.jsonl`]: [
      { working_dir: session.cwd },
      ...messagesOf(session),
    ],
  },
});
