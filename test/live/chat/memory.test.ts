import path from 'node:path';
import { expect, test } from 'vitest';
import { boundaryAt } from '../../../src/live/chat/boundaries.ts';
import { followChat, openChat, scripted, startChat } from '../../support/chat.ts';
import { cliIn } from '../../support/cli.ts';
import { writeFiles } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';
import { claudeStore } from '../../support/stores/claude.ts';

/** A Claude Code session in the history of a running server. */
async function addSession({ home, client }, texts, cwd, change = (_rows) => {}) {
  const { id: sessionId, rows, files } = claudeStore(1, texts, { cwd });
  change(rows);
  writeFiles(home, { ...files, [`.scripted-agent/${sessionId}.json`]: { sessionId, cwd, turns: [] } });
  const listed = () => client.call('history.list', { limit: 1 });
  await expect.poll(listed, { timeout: 30_000 }).toHaveLength(1);
  return (await listed())[0].ref;
}

test('a reply is local history once a crash has cut it short, and not while it streams', async () => {
  const { home, server, chat } = await startChat();
  await chat.call('send', { text: 'slow' });
  await chat.hears('Count 2.');
  const marks = () =>
    cliIn(home)
      .json('show', chat.view.ref)
      .messages.map(({ localOnly }) => localOnly);
  expect(marks()).toEqual([undefined, undefined]);
  await server.kill();
  expect(marks()).toEqual([undefined, true]);
});

test('when an agent dies, what its record lacks is local history at once', async () => {
  const started = await startChat({ agents: { scripted: scripted(), claude: scripted() } });
  const { cwd, client } = started;
  const ref = await addSession(started, ['Hello', 'Hi'], cwd);
  const chat = await openChat(client, cwd, { ref });
  await chat.say('crash');
  await expect
    .poll(() => chat.live.map(({ localOnly }) => localOnly), { timeout: 30_000 })
    .toEqual([true, true, true]);
});

test('a compacted session says on its first reply that the agent has only a summary', async () => {
  const started = await startChat({ agents: { claude: scripted(), scripted: scripted() } });
  const ref = await addSession(started, ['Hello', 'Hi', 'The summary', 'Yes'], started.cwd, (rows) => {
    const { uuid: logicalParentUuid, message: _, ...common } = rows[1];
    const boundary = { type: 'system', subtype: 'compact_boundary', uuid: 'b', parentUuid: null };
    Object.assign(rows[2], { parentUuid: 'b', isCompactSummary: true });
    rows.splice(2, 0, { ...common, ...boundary, logicalParentUuid });
  });
  const chat = await openChat(started.client, started.cwd, { ref });
  const gaps = [{ cause: 'compacted', start: 0, end: 3 }];
  expect(chat.view.gaps).toEqual(gaps);
  await chat.say('go on');
  expect(chat.view.notice).toContain('will remember a summary in place of');
  expect(chat.view.gaps).toEqual(gaps);
  expect(boundaryAt(chat.view, 0).reason).toContain('has only a summary of these messages');
  expect(boundaryAt(chat.view, 3)).toEqual({ ending: 'Local history ends.' });
  await chat.call('startOver');
  await chat.until({ isNew: true, gaps: [] });
});

test('the messages before a break in the record are local history', async () => {
  const started = await startChat({ agents: { claude: scripted(), scripted: scripted() } });
  const ref = await addSession(started, ['Hello', 'Hi', 'More', 'Yes'], started.cwd, (rows) => {
    rows[2].parentUuid = 'lost';
  });
  const { view } = await openChat(started.client, started.cwd, { ref });
  expect(view.gaps).toEqual([{ cause: 'broken', start: 0, end: 2 }]);
  expect(boundaryAt(view, 0).reason).toContain('record is broken');
});

test('a chat plans with the folder of the command that asked', async () => {
  const started = await startChat();
  const { home, cwd } = started;
  const ref = await addSession(started, ['Hello', 'Hi'], path.join(home, 'gone'));
  const later = await serverIn(home, { cwd }).connect();
  const chat = await openChat(later, cwd, { ref });
  expect(await chat.call('send', { text: 'two' })).toBe(false);
  await chat.until({ consent: { offers: [expect.stringMatching(/project.*this folder/)] } });
  expect(await chat.call('takeOffer', { index: 0 })).toBe(true);
});

test('a handoff says on its first reply what was left out, and takes no command before that', async () => {
  const started = await startChat();
  const { cwd, client } = started;
  const texts = Array.from({ length: 400 }, (_, n) => `Point ${n}. ${'So it goes on. '.repeat(200)}`);
  const ref = await addSession(started, texts, cwd);
  const asked = { action: 'fork', ref, to: 'scripted', open: 'chat' };
  const { warnings } = await client.call('continuity.plan', asked);
  const { tab } = await client.call('continuity.carryOut', { ...asked, worktree: cwd });
  const chat = await followChat(client, tab.id);
  await expect(chat.call('send', { text: '/recall' })).rejects.toThrow('Send a message first');
  await chat.say('go on');
  expect(chat.view.notice).toContain('was given the conversation as text');
  expect(chat.view.notice).toContain(warnings.find((text) => text.includes('left out')));

  const given = chat.live[0].parts.at(-1).text;
  const end = texts.findLastIndex((_, n) => !given.includes(`Point ${n}.`)) + 1;
  const gaps = [{ cause: 'left-out', start: 1, end }];
  expect(chat.view.gaps).toEqual(gaps);
  await started.server.stop();
  const restored = await followChat(await started.server.connect(), tab.id);
  await restored.until({ gaps });
  await restored.say('again');
  expect(restored.view.gaps).toEqual(gaps);
  expect(boundaryAt(restored.view, 1).reason).toContain('did not fit in the handoff');
});

test('a handoff has the title that the user gave its parent', async () => {
  const started = await startChat();
  const { cwd, client } = started;
  const ref = await addSession(started, ['First?', 'One.'], cwd);
  await client.call('session.mark', { ref, title: 'Tide tables' });
  const asked = { action: 'fork', ref, to: 'scripted', open: 'chat', worktree: cwd };
  const { tab } = await client.call('continuity.carryOut', asked);
  await (await followChat(client, tab.id)).say('go on');
  await expect
    .poll(
      async () =>
        (await client.call('history.list', { limit: 5 })).find(({ parent }) => parent === ref)?.title,
    )
    .toBe('Tide tables');
});

test('a command after a reset is not said to have carried the chosen messages', async () => {
  const { chat } = await startChat({ agents: { scripted: scripted(), other: scripted() } });
  await chat.say('one');
  await chat.call('chooseAgent', { profile: 'other' });
  await chat.until({ localCount: 2 });
  await chat.call('selectEarlier', { selection: 'all' });
  await chat.say('/recall');
  expect(chat.view.notice).toContain('cannot see the earlier messages');
});

test('a closed tab is reopened as the Chat that it was, with its local history', async () => {
  const { cwd, client, chat } = await startChat();
  await chat.say('one');
  await chat.call('startOver');
  await chat.call('chooseKind', { kind: 'chat' });
  await client.call('tab.close', { id: chat.id });
  await client.call('tab.reopen', { worktree: cwd });
  expect((await followChat(client, chat.id)).view).toMatchObject({
    kind: 'chat',
    isNew: true,
    localCount: 2,
  });
});

test.each([
  ['a copy', 'claude', 0],
  ['attached text', 'other', 0],
  ['an agent without a Chat', 'bare', 1],
])('a Chat that is handed off to %s stays a Chat', async (_, to, warned) => {
  const agents = {
    scripted: scripted(),
    claude: scripted(),
    other: scripted(),
    bare: { acp: scripted().acp },
  };
  const { cwd, client, chat } = await startChat({ agents });
  await chat.call('chooseKind', { kind: 'chat' });
  await chat.say('one');
  await expect.poll(() => client.call('history.list', { limit: 1 }), { timeout: 30_000 }).toHaveLength(1);
  const asked = { action: 'fork', ref: chat.view.ref, to };
  const warningsFor = async (open) =>
    (await client.call('continuity.plan', { ...asked, open })).warnings.filter((text) =>
      text.includes('read-only Chat'),
    ).length;
  expect(await warningsFor('chat')).toEqual(warned);
  expect(await warningsFor('terminal')).toBe(1);

  const { tab } = await client.call('continuity.carryOut', { ...asked, worktree: cwd });
  const next = await followChat(client, tab.id);
  expect(next.view).toMatchObject({ kind: 'chat', profile: to, isNew: to !== 'claude' });
  if (to !== 'bare') return;
  await expect(next.say('write')).rejects.toThrow('Promote this one');
  await next.call('chooseKind', { kind: 'agent' });
  expect(await next.say('two')).toContain('You said “two”');
});

test('a handoff that is copied has the attached files, and replies keep their authors through a second one', async () => {
  const agents = { scripted: scripted(), claude: scripted(), other: scripted() };
  const { home, cwd, client, chat } = await startChat({ agents });
  await chat.call('attach', { path: 'readme.md' });
  await chat.say('one');
  const cli = cliIn(home);
  const handOff = async (ref, to) => {
    cli.json('refresh');
    return (await client.call('continuity.carryOut', { action: 'fork', ref, to, worktree: cwd })).tab;
  };
  const copy = await handOff(chat.view.ref, 'claude');
  const { messages } = cli.json('show', copy.ref);
  expect(messages[0].parts).toContainEqual({
    type: 'context',
    label: 'readme.md',
    text: 'first version',
    isFile: true,
  });
  expect(cli.run('show', copy.ref).stdout).toMatch(/^scripted {2}\d/m);

  const last = await followChat(client, (await handOff(copy.ref, 'other')).id);
  await last.say('two');
  const replies = cli.json('show', last.view.ref).messages.filter(({ role }) => role === 'assistant');
  expect(replies.map(({ author }) => author)).toEqual(['scripted', undefined]);
});

test('a partial reply is found after the server was killed', async () => {
  const { home, server, chat, restart } = await startChat();
  await chat.call('send', { text: 'slow' });
  await chat.hears('Count 2.');
  await server.kill();
  await restart();
  expect(cliIn(home).json('search', '"Count 2"').sessions).toMatchObject([
    { ref: chat.view.ref, messageId: chat.live[1].id },
  ]);
});

test('a compaction that the agent only records is marked when the turn ends, once', async () => {
  const started = await startChat({ agents: { claude: scripted(), scripted: scripted() } });
  const { home, cwd, client } = started;
  const chat = await openChat(client, cwd, { ref: await addSession(started, ['Hello', 'Hi'], cwd) });
  await chat.say('go on');
  const { rows, files } = claudeStore(1, ['Hello', 'Hi', 'go on', 'Yes', 'The summary', 'Yes'], { cwd });
  const { uuid: logicalParentUuid, message: _, ...common } = rows[3];
  const boundary = { type: 'system', subtype: 'compact_boundary', uuid: 'b', parentUuid: null };
  Object.assign(rows[4], { parentUuid: 'b', isCompactSummary: true });
  rows.splice(4, 0, { ...common, ...boundary, logicalParentUuid });
  writeFiles(home, files);
  await chat.say('more');
  await chat.until({ gaps: [{ cause: 'compacted', start: 0, end: 6 }] });
  await chat.say('again');
  await chat.say('and again');
  expect(chat.live.filter(({ parts }) => parts[0].kind === 'compaction')).toHaveLength(1);
});
