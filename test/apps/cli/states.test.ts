import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../src/core/base/programs.ts';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { connectMcp, mcpServerIn } from '../../support/mcp.ts';
import { lacks, pickerHome, selects } from '../../support/picker.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeNote, endingInError, liveProcess, minutesAgo } from '../../support/states.ts';
import { openTerminal } from '../../support/terminal.ts';

const threeSessions = () =>
  pickerHome((session) => [
    session(1, ['Migrate the orders table', 'May I drop the column?']),
    endingInError(session(2, ['Speed up the search', 'Usage limit reached'], { start: minutesAgo(9) })),
    session(3, ['Round the cart total', 'Done.'], { start: minutesAgo(3) }),
  ]);

test('list, status, search and find_thread show the states', async () => {
  const { home, shop, cli, stores } = threeSessions();
  const [asking, failed, done] = stores;
  writeFiles(home, claudeNote(asking, (await liveProcess()).pid, 'waiting', { waitingFor: 'approve Bash' }));
  const refs = (...args) => cli.json(...args).sessions.map(({ ref }) => ref);

  expect(cli.json('list').sessions).toMatchObject([
    { ref: done.ref, state: 'finished', stateReason: null, isOpen: false },
    { ref: failed.ref, state: 'failed' },
    { ref: asking.ref, state: 'waiting', stateReason: 'approve Bash', isOpen: true },
  ]);
  expect(cli.run('list', '--limit', '2').stdout).toMatch(
    /^.*orders table \[waiting for you\]\n.*cart total\n$/,
  );
  expect(refs('list', 'is:waiting')).toEqual([asking.ref]);
  expect(refs('search', 'speed is:failed')).toEqual([failed.ref]);
  expect(refs('status')).toEqual([asking.ref, failed.ref]);
  expect(cli.run('status').stdout).toMatch(
    /\[waiting for you\]\n +approve Bash\n.*\[failed\]\n +Usage limit reached/,
  );

  const { call } = await connectMcp(mcpServerIn(home, shop));
  const { text } = await call('find_thread', { query: 'is:waiting' });
  expect(text).toMatch(/^1 session[^]*orders table[^]*State: waiting for you: approve Bash/);
});

test('the picker follows a session’s state without a key being pressed', async () => {
  const { home, stores, opened } = threeSessions();
  const agent = await liveProcess();
  const picker = await opened();
  writeFiles(home, claudeNote(stores[0], agent.pid, 'waiting'));
  await picker.waitFor(/Waiting for you.*\n.*orders table \[waiting for you\]/);
  picker.type('is:waiting ');
  await picker.waitFor(lacks('cart total'));
  await agent.kill();
  await picker.waitFor(lacks('orders table'));
});

const TMUX = findProgram('tmux', process.env);

test.runIf(TMUX)('Enter goes to the tmux pane, from outside tmux and from inside', async () => {
  const { home, shop, stores, opened } = threeSessions();
  fs.symlinkSync(TMUX, path.join(home, 'bin/tmux'));
  const env = cleanEnv(home, { SHELL: '/bin/sh', TERM: 'xterm-256color' });
  const socket = path.join(home, 'tmux');
  const tmux = (...args) =>
    spawnSync(TMUX, ['-S', socket, '-f', '/dev/null', ...args], {
      env,
      cwd: shop,
      encoding: 'utf8',
    }).stdout.trim();
  onTestFinished(() => void tmux('kill-server'));
  tmux('new-session', '-d', '-s', 'work', 'read line');
  const pid = tmux('new-window', '-d', '-P', '-F', '#{pane_pid}', 'echo the agent asks; read line');
  writeFiles(home, claudeNote(stores[0], Number(pid), 'waiting'));

  const outside = await opened();
  await outside.waitFor(selects('orders table'));
  outside.press('enter');
  await outside.waitFor('the agent asks');
  outside.type('\x02d');
  expect(await outside.exitCode()).toBe(0);

  const command = `${process.execPath} ${BIN}; read line`;
  const inside = openTerminal([TMUX, '-S', socket, 'new-session', command], { env, cwd: shop });
  await inside.waitFor(selects('orders table'));
  inside.press('enter');
  await inside.waitFor('the agent asks');
  expect(tmux('list-clients', '-F', '#{session_name}')).toBe('work');
});
