import { databaseBytes } from './database.ts';

export const CURSOR_USER = '.config/Cursor/User';
export const CURSOR_STATE = `${CURSOR_USER}/globalStorage/state.vscdb`;
export const STATE_SCHEMA = `
  CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
  CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`;
const START = Date.UTC(2026, 5, 1, 12);

export const bubblesOf = (texts: string[]) => texts.map((text, at) => ({ type: 1 + (at % 2), text }));

export const callBubble = (name: string, call: Record<string, unknown>) => {
  const { rawArgs, params, result, ...rest } = call;
  const [args, own, answer] = [rawArgs, params, result].map((value) => JSON.stringify(value));
  return {
    type: 2,
    toolFormerData: {
      name,
      toolCallId: `call-${name}`,
      status: 'completed',
      rawArgs: args,
      params: own,
      result: answer,
      ...rest,
    },
  };
};

export function composerRowsOf(id: string, bubbles: object[], chat = {}) {
  const rows = bubbles.map((bubble, at) => ({
    key: `bubbleId:${id}:b${at}`,
    value: { bubbleId: `b${at}`, createdAt: new Date(START + at * 1000).toISOString(), ...bubble } as object,
  }));
  const fullConversationHeadersOnly = bubbles.map((_, at) => ({ bubbleId: `b${at}` }));
  const value = { composerId: id, createdAt: START, fullConversationHeadersOnly, ...chat };
  return { cursorDiskKV: [...rows, { key: `composerData:${id}`, value }] };
}

/** The state of one workspace. `items` are the values of its keys. */
export const workspaceFiles = (
  id: string,
  folder: string,
  items: Record<string, object>,
  user = CURSOR_USER,
) => ({
  [`${user}/workspaceStorage/${id}/workspace.json`]: { folder: `file://${folder}` },
  [`${user}/workspaceStorage/${id}/state.vscdb`]: databaseBytes(STATE_SCHEMA, {
    ItemTable: Object.entries(items).map(([key, value]) => ({ key, value })),
  }),
});
