// What macOS and Windows do differently, with stand-ins for them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPlaces } from '../../src/core/base/places.ts';
import { History } from '../../src/core/history/history.ts';
import { Changes } from '../../src/live/changes.ts';
import { Terminals } from '../../src/live/terminal/terminals.ts';
import { FilePoller } from '../../src/live/watch/file-poller.ts';
import { HistoryWatcher } from '../../src/live/watch/history-watcher.ts';
import { Workspaces } from '../../src/live/workspace/workspaces.ts';
import { cleanEnv } from '../support/cli.ts';
import { scratchHome } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { PATIENCE, terminalHome } from '../support/terminal-tabs.ts';

function pretend(system) {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue(system);
  onTestFinished(() => platform.mockRestore());
  return platform;
}

function openHistory(home, env = {}) {
  const history = new History(cleanEnv(home, env), home);
  onTestFinished(() => history.close());
  return history;
}

test('on macOS, an append that no folder watch reports is still seen', async () => {
  const [before, after] = [
    ['One', 'Yes.'],
    ['One', 'Yes.', 'Two', 'Yes.'],
  ].map((texts) => claudeStore(1, texts));
  const home = scratchHome(before.files);
  // Linux does not tell a folder's watch of writes through a link in another folder.
  const link = path.join(scratchHome(), 'link');
  fs.linkSync(path.join(home, before.file), link);
  const history = openHistory(home);
  const platform = pretend('darwin');
  const watcher = new HistoryWatcher(history);
  platform.mockRestore();
  onTestFinished(() => watcher.close());
  await watcher.catchUp(true);
  await watcher.catchUp();
  expect(history.session(before.ref).messageCount).toBe(2);
  fs.appendFileSync(
    link,
    after.rows
      .slice(before.rows.length)
      .map((row) => `${JSON.stringify(row)}\n`)
      .join(''),
  );
  await expect.poll(() => history.session(before.ref).messageCount, PATIENCE).toBe(4);
});

test('an old file that is written again is noticed too', async () => {
  const names = Array.from({ length: 300 }, (_, at) => `${at}.jsonl`);
  const folder = scratchHome(Object.fromEntries(names.map((name) => [name, ''])));
  const states = new Map(
    names.map((name) => [path.join(folder, name), fs.statSync(path.join(folder, name))]),
  );
  const onChange = vi.fn();
  const poller = new FilePoller(onChange);
  onTestFinished(() => poller.watch(new Map()));
  poller.watch(states);
  fs.appendFileSync(path.join(folder, '220.jsonl'), 'more');
  await expect.poll(() => onChange.mock.calls.length, PATIENCE).toBe(1);
});

test('on Windows, the agents’ stores are in the profile, and Rethread’s own folders under HOME', async () => {
  const { files } = claudeStore(1, ['One', 'Yes.']);
  const [home, profile] = [scratchHome(), scratchHome(files)];
  const history = openHistory(home, { USERPROFILE: profile });
  const platform = pretend('win32');
  const roots = history.refresher.stores().map(({ root }) => root);
  const { data } = findPlaces(history.env);
  platform.mockRestore();
  expect(roots).toContain(path.join(profile, '.claude'));
  expect(data).toBe(path.join(home, '.local/share/rethread'));
});

test('on Windows, a shell that has been used is idle once its output rests', async () => {
  const { home, cwd, env } = terminalHome();
  const history = openHistory(home, env);
  const workspaces = new Workspaces(history);
  const terminals = new Terminals({ history, workspaces, catchUp: async () => {} }, new Changes());
  onTestFinished(() => terminals.close());
  const { id } = workspaces.open(cwd, { kind: 'shell' }).tab;
  const shell = terminals.get(id);
  await shell.start(history.env);
  pretend('win32');
  // There, a PTY never gives the shell's name for its foreground program. Nor does it here, after `exec`.
  shell.input('exec cat\r');
  const seen = new Set();
  workspaces.changes.listen(() => seen.add(workspaces.activityOf(id)));
  await expect
    .poll(() => [seen.has('running'), workspaces.activityOf(id)], PATIENCE)
    .toEqual([true, undefined]);
});
