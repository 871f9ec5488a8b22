// What can happen in a chat besides a plain reply, with the real adapters.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { processTree } from '../../src/core/agents/toolkit/processes.ts';
import { followChat, PIXEL } from '../support/chat.ts';
import { eventsOf } from '../support/server.ts';
import { chatWith, sayAndAllow, textIn } from './support/chats.ts';

const PATIENCE = { timeout: 60_000 };
const noticesIn = (messages) =>
  messages.flatMap(({ parts }) => parts).filter(({ type }) => type === 'notice');

describe.each(['claude', 'codex', 'gemini', 'opencode'] as const)('%s', (name) => {
  test('takes an image and a message that starts with a path, and a refused first prompt is sent again whole', async () => {
    const { chat, model } = await chatWith(name);
    model.script('is full, why?', 'Too many curlews.');
    await chat.call('upload', { name: 'dot.png', data: PIXEL });
    expect(await chat.say('/api is full, why?')).toBe('Too many curlews.');
    expect(model.receivedImage()).toBe(true);

    await chat.call('startOver');
    await chat.until({ showsMessagePicker: true, state: 'idle' });
    await chat.call('selectEarlier', { selection: 'all' });
    model.script('Which bird?', { error: 'Not now.' });
    await chat.call('send', { text: 'Which bird?' });
    await expect.poll(() => JSON.stringify([chat.view.problem, chat.live]), PATIENCE).toContain('Not now.');
    await expect.poll(() => chat.view.state, PATIENCE).toMatch(/idle|failed/);
    model.script('Which bird?', 'That one.');
    model.requests.length = 0;
    await chat.say('Which bird?');
    expect(model.received('Too many curlews.')).toBe(true);
  });
});

describe.each(['claude', 'codex'] as const)('%s', (name) => {
  test('crashes in a reply, which is found, and goes on; and its own list has the session', async () => {
    const { chat, model, server, rethread } = await chatWith(name);
    await chat.say('Remember the curlew');
    model.scriptSlowly('Tell a story', `A whimbrel came by.\n\n${'There was more.\n\n'.repeat(400)}`);
    await chat.call('send', { text: 'Tell a story' });
    await chat.hears('whimbrel came by');
    const client = await server.connect();
    const [, ...agent] = processTree((await client.call('server.status')).pid);
    for (const pid of agent) process.kill(pid, 'SIGKILL');
    await chat.until({ state: 'failed', failedText: 'Tell a story' });
    const { ref } = chat.view;
    expect((await rethread('search', 'whimbrel')).sessions).toMatchObject([{ ref }]);

    model.script('Which bird?', 'That one.');
    await chat.say('Which bird?');
    expect(chat.view.ref).toBe(ref);
    expect(textIn(model.conversationAt('Which bird?'))).toContain('Remember the curlew');

    await client.call('agentList.fetch', { profile: name });
    const lists = eventsOf(client, 'agentList.watch', { profile: name });
    await expect.poll(() => lists.at(-1), PATIENCE).toMatchObject({ rows: [{ ref, session: { ref } }] });
  });
});

test('Claude Code goes on by itself when a background command ends, and its compaction is marked', async () => {
  const { chat, model, server, project } = await chatWith('claude');
  const input = {
    command: 'until [ -e go ]; do sleep 0.1; done',
    description: 'Wait',
    run_in_background: true,
  };
  model.script('Wait in the background', { call: { name: 'Bash', input } }, 'It is running.');
  await sayAndAllow(chat, 'Wait in the background');
  model.script('<task-notification>', { call: { name: 'Bash', input: { command: 'ls' } } }, 'It has ended.');
  fs.writeFileSync(path.join(project, 'go'), '');
  await chat.hears('It has ended.');
  // Sooner than the silence after which it would count as ended anyway.
  await expect.poll(() => chat.view.state, { timeout: 20_000 }).toBe('idle');
  expect(chat.live.slice(-3).map(({ parts: [part] }) => part.text ?? part.input.command)).toEqual([
    'Claude Code went on by itself.',
    'ls',
    'It has ended.',
  ]);

  await chat.say('/compact');
  expect(noticesIn(chat.live).filter(({ kind }) => kind === 'compaction')).toHaveLength(1);
  expect(chat.view.gaps).toMatchObject([{ cause: 'compacted', start: 0 }]);
  await server.stop();
  const again = await followChat(await server.connect(), chat.id);
  await expect
    .poll(again.said, PATIENCE)
    .toEqual(['Wait in the background', 'It is running.', 'It has ended.']);
});
