// The formats of the editors.
import {
  bubblesOf,
  callBubble,
  composerRowsOf,
  CURSOR_STATE,
  CURSOR_USER,
  STATE_SCHEMA,
  workspaceFiles,
} from '../../test/support/stores/cursor-editor.ts';
import {
  fileUri,
  resultWith,
  shownCall,
  vscodeFiles,
  vscodeLog,
  vscodeRequest,
} from '../../test/support/stores/vscode.ts';
import { ZED_DATABASE, ZED_SCHEMA, zedPrompt, zedReply, zedRows } from '../../test/support/stores/zed.ts';
import { uuid } from '../../test/support/uuid.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

export const vscode: Format = (session) => {
  const turns: { text: string; items: object[]; calls: Parameters<typeof resultWith>[0] }[] = [];
  const add = (item: object) => (turns.at(-1)?.items.push(item), []);
  recordsOf(session, {
    ask: (text) => (turns.push({ text, items: [], calls: [] }), []),
    say: (value) => add({ value }),
    think: (value) => add({ kind: 'thinking', value }),
    call: (call) => (turns.at(-1)?.calls.push(call), add(shownCall(call.name, call.id))),
  });
  const requests = turns.map(({ text, items, calls }, at) =>
    vscodeRequest(at, text, items, resultWith(calls)),
  );
  return vscodeFiles(session.number, vscodeLog(requests), session.cwd);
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

/** These chats are looked for again only when there is a new workspace, so one is added with each prompt. */
export const cursorWorkspaces: Format = (session) => ({
  files: {
    ...workspaceFiles(`w${session.number}`, session.cwd, {
      'composer.composerData': {
        allComposers: [{ composerId: uuid(session.number), conversation: bubbles(session) }],
      },
    }),
    [`${CURSOR_USER}/workspaceStorage/empty-${session.number}-${session.turns.length}/workspace.json`]: {},
  },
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
