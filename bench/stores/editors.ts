// The formats of the editors.
import {
  bubblesOf,
  callBubble,
  composerRowsOf,
  CURSOR_STATE,
  STATE_SCHEMA,
  workspaceFiles,
} from '../../test/support/stores/cursor-editor.ts';
import {
  fileUri,
  resultWith,
  shownCall,
  VS_CODE,
  vscodeFiles,
  vscodeLog,
  vscodeRequest,
} from '../../test/support/stores/vscode.ts';
import { ZED_DATABASE, ZED_SCHEMA, zedPrompt, zedReply, zedRows } from '../../test/support/stores/zed.ts';
import { uuid } from '../../test/support/uuid.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

function requestsOf(session: MadeSession) {
  const turns: { text: string; items: object[]; calls: Parameters<typeof resultWith>[0] }[] = [];
  const add = (item: object) => (turns.at(-1)?.items.push(item), []);
  recordsOf(session, {
    ask: (text) => (turns.push({ text, items: [], calls: [] }), []),
    say: (value) => add({ value }),
    think: (value) => add({ kind: 'thinking', value }),
    call: (call) => (turns.at(-1)?.calls.push(call), add(shownCall(call.name, call.id))),
  });
  return turns.map(({ text, items, calls }, at) => vscodeRequest(at, text, items, resultWith(calls)));
}

export const vscode: Format = (session) =>
  vscodeFiles(session.number, vscodeLog(requestsOf(session)), session.cwd);

export const vscodeState: Format = (session) => {
  const chats = [{ sessionId: uuid(session.number), requests: requestsOf(session) }];
  return {
    files: workspaceFiles(`w${session.number}`, session.cwd, { 'interactive.sessions': chats }, VS_CODE),
  };
};

const bubbles = (session: MadeSession) =>
  recordsOf<object>(session, {
    ask: (text) => bubblesOf([text]),
    say: (text) => ({ type: 2, text }),
    think: (text) => ({ type: 2, thinking: { text } }),
    call: ({ id, name, input, output }) =>
      callBubble(name, { toolCallId: id, rawArgs: input, result: { output } }),
  });

export const cursorEditor: Format = (session) => {
  const rows = composerRowsOf(uuid(session.number), bubbles(session), {
    workspaceIdentifier: { uri: fileUri(session.cwd) },
  });
  return { database: { file: CURSOR_STATE, schema: STATE_SCHEMA, rows } };
};

export const cursorWorkspaces: Format = (session) => ({
  files: workspaceFiles(`w${session.number}`, session.cwd, {
    'composer.composerData': {
      allComposers: [{ composerId: uuid(session.number), conversation: bubbles(session) }],
    },
  }),
});

export const zed: Format = (session) => {
  const messages = recordsOf<object>(session, {
    ask: zedPrompt,
    say: (text) => zedReply([{ Text: text }]),
    think: (text) => zedReply([{ Thinking: { text } }]),
    call: ({ id, name, input, output }) =>
      zedReply([{ ToolUse: { id, name, input } }], { [id]: { tool_use_id: id, content: { Text: output } } }),
  });
  const rows = zedRows(uuid(session.number), { messages }, { folder_paths: session.cwd });
  return { database: { file: ZED_DATABASE, schema: ZED_SCHEMA, rows } };
};
