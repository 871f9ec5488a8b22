import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { eventsOf, serverIn } from '../../support/server.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const PATIENT = { timeout: 30_000 };

test('ui starts one server, status reports it and stop ends it', async () => {
  const home = scratchHome();
  serverIn(home);
  const cli = cliIn(home);
  expect(cli.json('status')).toEqual({ running: false, sessions: [] });
  const [first, second] = [cli.json('ui', '--no-open'), cli.json('ui', '--no-open')].map(
    ({ url }) => new URL(url),
  );
  expect(first.hostname).toBe('127.0.0.1');
  expect(second.origin).toBe(first.origin);
  expect(second.hash).not.toBe(first.hash);
  expect(cli.json('status')).toMatchObject({ running: true, origin: first.origin });
  expect([cli.json('stop'), cli.json('stop')]).toEqual([{ stopped: true }, { stopped: false }]);
  await expect(fetch(first.origin)).rejects.toThrow();
});

test('the browser is given a private file, so that no process list shows the link', async () => {
  const home = scratchHome({ 'bin/browser': '#!/bin/sh\necho "$1" > "$HOME/opened"\n' });
  fs.chmodSync(path.join(home, 'bin/browser'), 0o700);
  serverIn(home);
  const { url } = cliIn(home, { BROWSER: 'browser' }).json('ui');
  const opened = () => new URL(fs.readFileSync(path.join(home, 'opened'), 'utf8'));
  await expect.poll(() => opened().protocol, PATIENT).toBe('file:');
  expect(fs.statSync(opened()).mode & 0o777).toBe(0o600);
  expect(fs.readFileSync(opened(), 'utf8')).toContain(`url=${new URL(url).origin}/#`);
});

test('commands that start at the same moment share one server', async () => {
  const server = serverIn(scratchHome());
  const clients = await Promise.all([server.connect(), server.connect(), server.connect()]);
  const pids = await Promise.all(clients.map(async (client) => (await client.call('server.status')).pid));
  expect(new Set(pids).size).toBe(1);
});

test('a server that cannot start says why', () => {
  const { status, stderr } = cliIn(scratchHome({ [SETTINGS]: { agents: { mine: {} } } })).run(
    'ui',
    '--no-open',
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/did not start.*"agents\.mine" needs/)]);
});

test('a server ends when the settings name another library', async () => {
  const home = scratchHome();
  const client = await serverIn(home).connect();
  writeFiles(home, { [SETTINGS]: { session: { storePath: '~/elsewhere' } } });
  await expect.poll(() => client.isClosed, PATIENT).toBe(true);
});

test('a store that is removed and made again is still watched', async () => {
  const home = scratchHome();
  const client = await serverIn(home).connect();
  const events = eventsOf(client, 'history.watch', { query: '', shelf: 'recent', limit: 1 });
  for (const n of [1, 2, 3]) {
    fs.rmSync(path.join(home, '.claude'), { recursive: true, force: true });
    writeFiles(home, claudeStore(n, [`Round ${n}`, 'Yes.'], { start: `2026-03-0${n}T10:00:00Z` }).files);
    await expect.poll(() => events.at(-1), PATIENT).toMatchObject({ rows: [{ title: `Round ${n}` }] });
  }
});

test('a session in a tab is spared by retention, and its tab is emptied when a command deletes it', async () => {
  const old = claudeStore(1, ['Old', 'Yes.'], { start: '2026-03-01T10:00:00Z' });
  const home = scratchHome({ ...old.files, ...claudeStore(2, ['New', 'Yes.']).files });
  const [client, cli] = [await serverIn(home).connect(), cliIn(home)];
  const events = eventsOf(client, 'workspace.watch', { worktree: home });
  await client.call('tab.open', { worktree: home, kind: 'chat', ref: old.ref });
  await client.call('settings.change', { key: ['session', 'maxSessions'], value: 1 });
  cli.run('refresh');
  expect(cli.json('list').sessions.map(({ title }) => title)).toEqual(['New', 'Old']);
  cli.run('delete', old.ref, '--yes');
  await expect.poll(() => events.at(-1), PATIENT).toMatchObject({ tabs: [{ label: 'New chat' }] });
});

test('the demo serves made-up sessions until it is interrupted, and leaves nothing', async () => {
  const home = scratchHome({ 'tmp/.keep': '' });
  const child = spawn(process.execPath, [BIN, 'demo', '--ui', '--no-open', '--json'], {
    env: cleanEnv(home, { TMPDIR: path.join(home, 'tmp') }),
  });
  onTestFinished(() => void child.kill());
  const { url } = JSON.parse((await once(child.stdout, 'data'))[0]);
  expect((await fetch(url)).status).toBe(200);
  child.kill('SIGINT');
  expect((await once(child, 'exit'))[0]).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
  expect(fs.readdirSync(home, { recursive: true })).toEqual(['tmp', 'tmp/.keep']);
});

test('a stop is answered with nothing, not with the timer that carries it out', async () => {
  const client = await serverIn(scratchHome()).connect();
  expect(await client.call('server.stop')).toBeUndefined();
  await client.closed;
});
