// The formats that are rows of a database, or are read as such.
import { cursorChat } from '../../test/support/stores/cursor.ts';
import { HERMES_SCHEMA, hermesRows } from '../../test/support/stores/hermes.ts';
import { KILO_DATABASE } from '../../test/support/stores/kilo.ts';
import {
  OPENCODE_DATABASE,
  V1_SCHEMA,
  v1Rows,
  V2_SCHEMA,
  v2Rows,
} from '../../test/support/stores/opencode.ts';
import { uuid } from '../../test/support/uuid.ts';
import { chatMessages, cursorMessages } from './logs.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

const MESSAGES_PER_SESSION = 1_000_000;
const KIRO_SCHEMA = `
  CREATE TABLE conversations (key TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE conversations_v2 (key TEXT, conversation_id TEXT, value TEXT, created_at INTEGER,
    updated_at INTEGER, PRIMARY KEY (key, conversation_id));
  CREATE INDEX conversations_by_time ON conversations_v2 (updated_at DESC);`;

export const cursorChats: Format = (session) => ({
  files: {
    [`.cursor/chats/workspace/${uuid(session.number)}/store.db`]: cursorChat(cursorMessages(session), {
      cwd: session.cwd,
    }),
  },
});

export const hermes: Format = (session) => {
  const messages = chatMessages(session).map((message, at) => ({
    id: session.number * MESSAGES_PER_SESSION + at,
    ...message,
  }));
  const rows = hermesRows(uuid(session.number), messages, { cwd: session.cwd });
  return { database: { file: '.hermes/state.db', schema: HERMES_SCHEMA, rows } };
};

function kiroConversation(session: MadeSession) {
  const history: { user: object; assistant?: object }[] = [];
  const next = (content: object) => (history.push({ user: { content } }), []);
  const reply = (assistant: object) => (Object.assign(history.at(-1) ?? {}, { assistant }), []);
  recordsOf(session, {
    ask: (prompt) => next({ Prompt: { prompt } }),
    say: (content) => reply({ Response: { content } }),
    think: () => [],
    call({ id, name, input, output }) {
      reply({ ToolUse: { content: '', tool_uses: [{ id, name, args: input }] } });
      return next({
        ToolUseResults: { tool_use_results: [{ tool_use_id: id, content: [{ Text: output }] }] },
      });
    },
  });
  return {
    key: `${session.cwd}/${session.number}`,
    value: { conversation_id: uuid(session.number), history },
  };
}

const kiroRows = (rows: Record<string, object[]>) => ({
  database: { file: '.local/share/kiro-cli/data.sqlite3', schema: KIRO_SCHEMA, rows },
});

export const kiroLatest: Format = (session) => kiroRows({ conversations: [kiroConversation(session)] });

export const kiroConversations: Format = (session) => {
  const { number, startedAt, turns } = session;
  const columns = {
    conversation_id: uuid(number),
    created_at: startedAt,
    updated_at: startedAt + turns.length,
  };
  return kiroRows({ conversations_v2: [{ ...kiroConversation(session), ...columns }] });
};

const opencodeId = ({ number }: MadeSession) => `ses_${String(number).padStart(26, '0')}`;

/** A reply ends with its tool call, as a step of the model does. */
function opencodeMessages(session: MadeSession) {
  const messages: { role: string; parts: object[]; text?: string }[] = [];
  let reply: object[] | undefined;
  function add(part: object, endsReply = false) {
    if (!reply) messages.push({ role: 'assistant', parts: (reply = [{ type: 'step-start' }]) });
    reply.push(part);
    if (endsReply) reply = undefined;
    return [];
  }
  recordsOf(session, {
    ask(text) {
      reply = undefined;
      messages.push({ role: 'user', parts: [{ type: 'text', text }], text });
      return [];
    },
    say: (text) => add({ type: 'text', text }),
    think: (text) => add({ type: 'reasoning', text }),
    call: ({ id, name, input, output }) =>
      add({ type: 'tool', callID: id, tool: name, state: { status: 'completed', input, output } }, true),
  });
  return messages;
}

const placeOf = ({ startedAt, cwd }: MadeSession) => ({ start: startedAt, directory: cwd });

const version1 = (session: MadeSession) =>
  v1Rows(
    opencodeId(session),
    opencodeMessages(session).map(({ role, parts }) => ({ role, parts })),
    placeOf(session),
  );

export const opencode1: Format = (session) => ({
  database: { file: OPENCODE_DATABASE, schema: V1_SCHEMA, rows: version1(session) },
});

export const kilo: Format = (session) => ({
  database: { file: KILO_DATABASE, schema: V1_SCHEMA, rows: version1(session) },
});

export const opencode2: Format = (session) => {
  const messages = opencodeMessages(session).map(({ role: type, parts, text }) =>
    text === undefined ? { type, content: parts } : { type, text },
  );
  return {
    database: {
      file: OPENCODE_DATABASE,
      schema: V2_SCHEMA,
      rows: v2Rows(opencodeId(session), messages, placeOf(session)),
    },
  };
};

export const opencodeTree: Format = (session) => {
  const [id, rows] = [opencodeId(session), version1(session)];
  // Names ascend with time.
  const nameOf = (rowId: string) =>
    rowId.replace(/_(\d{1,6})(?=_|$)/g, (_, at: string) => `_${at.padStart(6, '0')}`);
  const file = (folder: string, name: string, data: object) =>
    [`.local/share/opencode/storage/${folder}/${name}.json`, { id: name, ...data }] as const;
  return {
    files: Object.fromEntries([
      file('session/project', id, { directory: session.cwd, time: { created: session.startedAt } }),
      ...rows.message.map((row) => file(`message/${id}`, nameOf(row.id), row.data)),
      ...rows.part.map((row) => file(`part/${nameOf(row.message_id)}`, nameOf(row.id), row.data)),
    ]),
  };
};
