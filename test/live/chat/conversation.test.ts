import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { followChat, openChat, scripted, startChat } from '../../support/chat.ts';
import { cliIn } from '../../support/cli.ts';

const partsOf = (messages, type) =>
  messages.flatMap(({ parts }) => parts).filter((part) => part.type === type);

test('no session exists before the first message, and then it is listed under the suggested title', async () => {
  const { home, chat } = await startChat();
  const cli = cliIn(home);
  expect(cli.json('list').sessions).toEqual([]);
  expect(fs.existsSync(path.join(home, '.scripted-agent'))).toBe(false);

  expect(await chat.say('pelican crossing')).toContain('You said “pelican crossing”.');
  expect(cli.json('list').sessions).toMatchObject([{ ref: chat.view.ref, title: 'About pelican crossing' }]);
  expect(cli.json('search', 'pelican').sessions).toHaveLength(1);
  expect(cli.json('show', chat.view.ref).messages.map(({ role }) => role)).toEqual(['user', 'assistant']);
});

test('a name given before the first message outlasts the suggested title', async () => {
  const { home, client, chat } = await startChat();
  await client.call('tab.update', { id: chat.id, title: 'Mine' });
  await chat.say('hello');
  expect(cliIn(home).json('list').sessions[0].title).toBe('Mine');
});

test.each([
  ['allow', true],
  ['reject', false],
])('a permission request waits for the answer %s', async (answer, isWritten) => {
  const { cwd, chat } = await startChat();
  await chat.call('send', { text: 'write' });
  await chat.until({ state: 'waiting' });
  const [{ id: request, diff }] = chat.view.requests;
  expect(diff).toContain('+Written by the scripted agent.');
  await expect(chat.call('answer', { request, answer: 'other' })).rejects.toThrow('not one of the options');
  await chat.call('answer', { request, answer });
  await chat.until({ state: 'idle', requests: [] });
  expect(fs.existsSync(path.join(cwd, 'scripted-note.md'))).toBe(isWritten);
  expect(partsOf(chat.live, 'tool').map(({ name, isError }) => [name, !isError])).toEqual([
    ['List', true],
    ['Write', isWritten],
  ]);
  expect(partsOf(chat.live, 'plan')).toHaveLength(1);
});

test('stopping ends a reply or a wait, and the session goes on', async () => {
  const { chat } = await startChat();
  await chat.call('send', { text: 'slow' });
  await chat.hears('Count 2.');
  await expect(chat.call('send', { text: 'again' })).rejects.toThrow('has not finished');
  await chat.call('stop');
  await chat.call('send', { text: 'ask' });
  await chat.until({ state: 'waiting' });
  await chat.call('stop');
  await chat.until({ state: 'idle' });
  expect(partsOf(chat.live, 'notice').map(({ text }) => text)).toEqual(['Stopped.', 'Stopped.']);
  expect(await chat.say('recall')).toContain('I remember “slow”, “ask”.');
});

test.each([
  ['fail', 'the script ends in a failure'],
  ['crash', 'stopped with exit code 3'],
])('after "%s" the run is marked, and the next one is in the same session', async (text, cause) => {
  const { chat, restart } = await startChat();
  await chat.say(text);
  const { ref, state } = chat.view;
  expect(state).toBe('failed');
  expect(partsOf(chat.live, 'notice')[0].text).toContain(cause);
  expect(await chat.say('recall')).toContain(`I remember “${text}”.`);
  expect(chat.view).toMatchObject({ ref, state: 'idle' });
  await chat.say(text);
  expect((await restart()).view.state).toBe('failed');
});

test('a crash of the server keeps the prompt and the partial reply', async () => {
  const { home, server, chat, restart } = await startChat();
  await chat.call('send', { text: 'slow' });
  await chat.hears('Count 3.');
  await server.kill();
  expect(cliIn(home).run('show', chat.view.ref).stdout).toContain('Count 1. Count 2. Count 3.');

  const again = await restart();
  await again.until({ state: 'failed', earlierCount: 3 });
  expect(await again.said()).toEqual(['slow', expect.stringContaining('Count 3.')]);
  expect(await again.say('recall')).toContain('I remember “slow”.');
});

test.each([[[]], [['--without', 'resume']]])(
  'a restored chat connects on send, logs no replay, and has its model and mode again (%j)',
  async (flags) => {
    const { home, chat, restart } = await startChat({ agents: { scripted: scripted(...flags) } });
    await chat.say('one');
    await chat.call('choose', { choice: 'model', value: 'thorough' });
    await chat.call('choose', { choice: 'mode', value: 'auto' });
    const again = await restart();
    await again.until({
      earlierCount: 2,
      localCount: 0,
      choices: [{ value: 'thorough' }, { value: 'auto' }],
    });
    expect(await again.say('recall')).toBe(
      'I remember “one”. Model: thorough. Mode: auto. Tool servers: rethread.',
    );
    expect(await again.said()).toHaveLength(4);
    expect(cliIn(home).json('list').sessions).toMatchObject([{ messageCount: 4 }]);
  },
);

test('a session that the agent has lost is not continued without consent', async () => {
  const { home, chat, restart } = await startChat();
  await chat.say('one');
  const again = await restart();
  fs.rmSync(path.join(home, '.scripted-agent'), { recursive: true });
  expect(await again.call('send', { text: 'two' })).toBe(false);
  await again.until({ consent: { reason: expect.stringContaining('could not restore') } });
  expect(cliIn(home).json('list').sessions).toHaveLength(1);

  expect(await again.call('takeOffer', { index: 0 })).toBe(true);
  expect(await again.say('two')).toContain('and sent Handed over');
  const { session, messages } = cliIn(home).json('show', again.view.ref);
  expect(session.parent).toBe(chat.view.ref);
  expect(messages).toHaveLength(4);
});

test("a fork uses the agent's own, and a fork at a message takes only what came before", async () => {
  const { cwd, client, chat } = await startChat();
  await chat.say('one');
  await chat.say('two');
  const { ref } = chat.view;
  await expect
    .poll(async () => (await client.call('transcript.page', { ref, start: 0, end: 9 })).length)
    .toBe(4);
  const forkAt = async (at?) =>
    followChat(
      client,
      (await client.call('continuity.carryOut', { action: 'fork', worktree: cwd, ref, at })).tab.id,
    );
  const whole = await forkAt();
  expect(whole.view).toMatchObject({ earlierCount: 4, isFork: true });
  expect(await whole.say('recall')).toContain('I remember “one”, “two”.');
  expect(whole.view.ref).not.toBe(ref);

  const part = await forkAt(chat.live[1].id);
  await part.say('three');
  const [{ text }] = partsOf(part.live, 'context');
  expect(text).toContain('You said “one”');
  expect(text).not.toContain('You said “two”');
});

test('a Chat cannot write, also when reopened, until it is promoted', async () => {
  const { cwd, client, chat } = await startChat();
  await chat.call('chooseKind', { kind: 'chat' });
  await chat.say('one');
  await client.call('tab.close', { id: chat.id });
  const again = await openChat(client, cwd, { ref: chat.view.ref });
  expect(await again.say('write')).toContain('no tool that writes');
  await expect(again.call('send', { text: '/write' })).rejects.toThrow('Promote it first');

  await again.call('chooseKind', { kind: 'agent' });
  await again.call('choose', { choice: 'mode', value: 'auto' });
  expect(await again.say('recall')).toContain('I remember “one”, “write”.');
  await again.say('write');
  expect(fs.existsSync(path.join(cwd, 'scripted-note.md'))).toBe(true);
  await expect(again.call('chooseKind', { kind: 'chat' })).rejects.toThrow('cannot become a Chat');
});

test('a Chat refuses what an agent asks permission for', async () => {
  const agents = { scripted: { ...scripted(), chatArgs: ['--without', 'list'] } };
  const { cwd, chat } = await startChat({ agents });
  await chat.call('chooseKind', { kind: 'chat' });
  expect(await chat.say('write')).toContain('left the folder as it was');
  expect(fs.readdirSync(cwd)).toEqual(['readme.md']);
});

test('files that cannot be attached are refused with the cause', async () => {
  const files = { 'project/data.bin': Buffer.from([0, 255]), 'project/big.txt': 'x'.repeat(2 ** 20 + 1) };
  const { chat } = await startChat({}, files);
  await expect(chat.call('attach', { path: 'data.bin' })).rejects.toThrow('neither text nor');
  await expect(chat.call('attach', { path: 'big.txt' })).rejects.toThrow('limit of 1 MB');
  await expect(chat.call('attach', { path: 'none.txt' })).rejects.toThrow('There is no file');
});
