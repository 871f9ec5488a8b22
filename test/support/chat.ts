import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { textOf } from '../../src/core/session/model.ts';
import { SETTINGS } from './history.ts';
import { scratchHome } from './scratch.ts';
import { serverIn } from './server.ts';

const AGENT = path.resolve(import.meta.dirname, '../../dist/scripted-agent.cjs');
const PATIENCE = { timeout: 120_000, interval: 20 };

/** The settings of a scripted agent. */
export const scripted = (...flags: string[]) => ({
  acp: [process.execPath, AGENT, ...flags],
  chatArgs: ['--read-only'],
});

/** The settings of an agent that plays the steps in each prompt. See `raw-agent.cjs`. */
export const raw = () => ({
  acp: [process.execPath, path.resolve(import.meta.dirname, 'raw-agent.cjs'), '1'],
});

/** For the `raw` agent: asks for permission to run all these commands at once. */
export function askingToRun(...commands) {
  const options = [{ optionId: 'allow', name: 'Allow', kind: 'allow_once' }];
  const steps = commands.map((title, at) => ({
    request: 'session/request_permission',
    params: { toolCall: { toolCallId: `call-${at}`, title }, options },
    isParallel: at < commands.length - 1,
  }));
  return JSON.stringify(steps);
}

/** How many requests of the `raw` agent have been allowed. */
export const allowedIn = (cwd) =>
  fs.readFileSync(path.join(cwd, 'heard.jsonl'), 'utf8').split('"outcome":"selected"').length - 1;

export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** A home with a project, whose one agent is `scripted` unless the settings name others. */
export function chatHome(settings = {}, files = {}) {
  const home = scratchHome({
    [SETTINGS]: { agents: { scripted: scripted() }, ...settings },
    'project/readme.md': 'first version',
    ...files,
  });
  return { home, cwd: path.join(home, 'project') };
}

/** Follows one chat as a window would. */
export async function followChat(client, id) {
  const chat = {
    id,
    view: undefined,
    live: [],
    call: (name, input = {}) => client.call(`chat.${name}`, { id, ...input }),
    until: (wanted) => expect.poll(() => chat.view, PATIENCE).toMatchObject(wanted),
    /** The earlier messages and the live ones. */
    messages: async () => [...(await chat.call('page', { start: 0, end: 1000 })), ...chat.live],
    said: async () => (await chat.messages()).map(({ parts }) => textOf(parts)).filter(Boolean),
    hears: (text) =>
      expect.poll(() => chat.live.map(({ parts }) => textOf(parts)).join('\n'), PATIENCE).toContain(text),
    /** Sends a message that must be taken, waits for the run to end, and gives the reply. */
    async say(text, more = {}) {
      const before = chat.live.length;
      const isSent = await chat.call('send', { text, ...more });
      if (!isSent) {
        await expect.poll(() => chat.view.problem ?? chat.view.consent).toBeDefined();
        throw new Error(`Not sent: ${JSON.stringify(chat.view.problem ?? chat.view.consent)}`);
      }
      await expect
        .poll(() => chat.live.length > before && ['idle', 'failed'].includes(chat.view.state), PATIENCE)
        .toBe(true);
      return textOf(chat.live.slice(before + 1).flatMap(({ parts }) => parts));
    },
  };
  client.subscribe('chat.watch', { id }, ({ view, from, messages }) => {
    chat.view = view;
    chat.live = [...chat.live.slice(0, from), ...messages];
  });
  await chat.until({ state: expect.any(String) });
  return chat;
}

export async function openChat(client, worktree, fields = {}) {
  const { tab } = await client.call('tab.open', { worktree, kind: 'chat', ...fields });
  return followChat(client, tab.id);
}

/** A server in a `chatHome`, with one new chat. */
export async function startChat(settings = {}, files = {}) {
  const { home, cwd } = chatHome(settings, files);
  const server = serverIn(home, { cwd });
  const client = await server.connect();
  const chat = await openChat(client, cwd, { profile: 'scripted' });
  /** Follows the same tab in a new server. */
  const restart = async (end = server.stop) => {
    await end();
    return followChat(await server.connect(), chat.id);
  };
  return { home, cwd, server, client, chat, restart };
}
