import { expect, test } from 'vitest';
import { isRunning } from '../../../src/core/agents/toolkit/processes.ts';
import { openChat, scripted } from '../../support/chat.ts';
import { cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { PATIENCE, startTerminals, viewTerminal } from '../../support/terminal-tabs.ts';

test('tabs of one agent in one folder come back in their own sessions, each when it is shown', async () => {
  const bench = await startTerminals();
  const tabs = [await bench.openAgent('alpha'), await bench.openAgent('beta')];
  const [first, second] = await bench.restart(tabs);
  await first.shows('remembers: alpha.');
  expect([first.view.phase, bench.runs().length]).toEqual(['cold', 2]);

  await Promise.all([first.call('start'), first.call('start')]);
  await first.say('again', 'remembers: alpha,again.');
  expect(bench.runs().length).toBe(3);
  expect(bench.runs()[2].args).toEqual([
    expect.stringContaining('"rethread"'),
    '--resume',
    first.tab.ref.slice(7),
  ]);
  await second.call('start');
  await second.say('more', 'remembers: beta,more.');
});

test.each([
  ['its note', {}],
  ['the prompt sent from the tab', { silent: '' }],
])('a tab follows /clear by %s, whatever another tab does, and through a crash', async (_, files) => {
  const bench = await startTerminals(files);
  const [moved, other] = [await bench.openAgent('before'), await bench.openAgent('elsewhere')];
  const [before, elsewhere] = [moved.tab.ref, other.tab.ref];
  await moved.say('/clear', 'cleared');
  await moved.say('after', 'remembers: after.');
  await other.say('newest', 'remembers: elsewhere,newest.');
  await moved.bound(before);
  expect([moved.tab.formerRef, other.tab.ref]).toEqual([before, elsewhere]);

  const [back] = await bench.restart([moved], { end: () => bench.server.kill() });
  await back.call('start');
  await back.say('again', 'remembers: after,again.');
});

test('an open tab is open for the planner, counts by what its agent says, and is in status', async () => {
  const bench = await startTerminals();
  const agent = await bench.openAgent('Fix the cart');
  const { ref } = agent.tab;
  const cli = cliIn(bench.home);
  await agent.say('/status waiting', 'noted');
  await agent.until({ activity: 'waiting' });
  expect(cli.run('status').stdout).toContain(`~/project\n  waiting  terminal  Fix the cart  ${ref}`);
  await expect(bench.client.call('tab.close', { id: agent.id })).rejects.toThrow('still running');

  await bench.restart([]);
  const { obstacle } = await bench.client.call('continuity.plan', { action: 'resume', ref });
  expect(obstacle.question).toContain('This session is open in');
});

test('closing ends the agent, and reopening resumes it', async () => {
  const bench = await startTerminals();
  const agent = await bench.openAgent('alpha');
  const [{ pid }] = (await bench.client.call('server.status')).tabs;
  await bench.client.call('tab.close', { id: agent.id, stop: true });
  expect(isRunning(pid)).toBe(false);
  await bench.client.call('tab.reopen', { worktree: bench.cwd });
  const [back] = await bench.restart([agent]);
  await back.call('start');
  await back.say('again', 'remembers: alpha,again.');
  await back.call('input', { data: '/exit\r' });
  await back.until({ phase: 'ended', exitCode: 0 });
});

test('a shell is resized, names its tab, counts as running during a command, and keeps its text', async () => {
  const bench = await startTerminals();
  const shell = await bench.open({ kind: 'shell' });
  await shell.call('fit', { size: { cols: 101, rows: 31 } });
  await shell.say('stty size; rethread tab title "Fix auth timeout"; cd ..; cat', '31 101');
  await shell.until({ label: 'Fix auth timeout', activity: 'running' });
  await expect.poll(() => shell.tab.state.cwd, PATIENCE).toBe(bench.home);

  const [back] = await bench.restart([shell]);
  await back.call('start');
  await back.say('echo "in $PWD."', `in ${bench.home}.`);
  expect(back.text()).toContain('31 101');
  const outside = cliIn(bench.home).run('tab', 'title', 'Lost');
  expect([outside.status, outside.stderr]).toEqual([
    1,
    expect.stringContaining('this is not a Rethread tab'),
  ]);
});

test('a fork opens in a terminal of its own, which resumes the fork and not its parent', async () => {
  const bench = await startTerminals();
  const { ref } = (await bench.openAgent('alpha')).tab;
  const [, reply] = await bench.client.call('transcript.page', { ref, start: 0, end: 2 });
  const intent = { action: 'fork', ref, at: reply.id, open: 'terminal', worktree: bench.cwd };
  const { tab } = await bench.client.call('continuity.carryOut', intent);
  const fork = await viewTerminal(bench.client, tab.id, bench.cwd);
  await fork.call('start');
  await fork.say('beta', 'remembers: alpha,beta.');
  await fork.bound(ref);
  const [back] = await bench.restart([fork]);
  await back.call('start');
  await back.say('again', 'remembers: alpha,beta,again.');
});

test('the agent of a chat can name its tab', async () => {
  const acp = [
    '/bin/sh',
    '-c',
    'rethread tab title "Fix auth timeout" && exec "$@"',
    'sh',
    ...scripted().acp,
  ];
  const { client, cwd } = await startTerminals({ [SETTINGS]: { agents: { naming: { acp } } } });
  await (await openChat(client, cwd, { profile: 'naming' })).say('hello');
  expect((await client.call('server.status')).tabs).toMatchObject([{ title: 'Fix auth timeout' }]);
});

test('a tab is not marked as nested in the agent that opened the window', async () => {
  const bench = await startTerminals({}, { CLAUDE_CODE_CHILD_SESSION: '1', OTHER: 'kept' });
  const shell = await bench.open({ kind: 'shell' });
  await shell.say('echo "<$CLAUDE_CODE_CHILD_SESSION|$OTHER>"', '|kept>');
  expect(shell.text()).toContain('<|kept>');
});

test.each([
  ['before', true],
  ['after', false],
])('a name given %s the first prompt stays with that one session', async (_, isEarly) => {
  const bench = await startTerminals();
  const agent = await bench.openAgent();
  const rename = () => bench.client.call('tab.rename', { id: agent.id, title: 'Tide tables' });
  if (isEarly) await rename();
  await agent.say('alpha', 'remembers: alpha.');
  const first = await agent.bound();
  if (!isEarly) await rename();
  await agent.say('/clear', 'cleared');
  await agent.say('beta', 'remembers: beta.');
  await agent.bound(first);
  await agent.until({ label: 'beta' });
  const sessions = await bench.client.call('history.list', { limit: 5 });
  expect(sessions.filter(({ title }) => title === 'Tide tables').map(({ ref }) => ref)).toEqual([first]);
});

test.each(['bash deploy.sh', '(echo "de""ploying"; read line)'])(
  'a shell is not closed unasked while it runs %s',
  async (command) => {
    const files = { 'project/deploy.sh': 'echo deploying; read line\n' };
    const bench = await startTerminals(files, { SHELL: '/bin/bash' });
    const shell = await bench.open({ kind: 'shell' });
    await shell.say(command, 'deploying');
    await shell.until({ activity: 'running' });
    await expect(bench.client.call('tab.close', { id: shell.id })).rejects.toThrow('still running');
    await shell.call('input', { data: '\r' });
    await expect.poll(() => shell.tab.activity, PATIENCE).toBeUndefined();
  },
);
