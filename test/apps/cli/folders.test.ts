import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { foundIds, openHistory, SETTINGS } from '../../support/history.ts';
import { scratchFolder, scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const TALK = ['Feed the marmot', 'Fed it.'];

/** Two sessions in one folder, which one recorded through a link, and a session elsewhere. */
function linkedHome(settingsFor) {
  const folder = scratchFolder();
  const [real, link] = [path.join(folder, 'real'), path.join(folder, 'link')];
  fs.mkdirSync(real);
  fs.symlinkSync(real, link);
  const stores = [real, link, folder].map((place, n) =>
    claudeStore(n, TALK, { cwd: path.join(place, 'acme') }),
  );
  const home = scratchHome(
    Object.assign({ [SETTINGS]: settingsFor(folder) }, ...stores.map(({ files }) => files)),
  );
  return { history: openHistory(home), ids: stores.map(({ id }) => id), link };
}

test.each(['real', 'link'])('an excluded folder is not read under any of its names: %s', async (name) => {
  const { history, ids } = linkedHome((folder) => ({ exclude: [path.join(folder, name, 'acme')] }));
  await history.refresher.refresh();
  expect(foundIds(history, 'marmot')).toEqual([ids[2]]);
  expect(storageOf(history).library.listOriginals()).toHaveLength(1);
});

test('dir: follows links', async () => {
  const { history, ids, link } = linkedHome(() => ({}));
  await history.refresher.refresh();
  expect(foundIds(history, `dir:${link}`)).toEqual(ids.slice(0, 2));
});

test('a store named by a relative path is remembered by its whole path', () => {
  const store = claudeStore(1, TALK, { root: 'work', cwd: scratchFolder() });
  const home = scratchHome(store.files);
  cliIn(home, { CLAUDE_CONFIG_DIR: 'work' }).json('list');
  expect(openHistory(home).locate(store.ref).origin.store.env).toEqual({
    CLAUDE_CONFIG_DIR: path.join(home, 'work'),
  });
});

test('the background refresh completes a library named by a relative path', async () => {
  const home = scratchHome(claudeStore(1, ['Feed the marmot', 'word '.repeat(500_000)]).files);
  const { json } = cliIn(home, { RETHREAD_HOME: 'library' });
  json('list');
  await vi.waitFor(() => expect(json('list', '--no-refresh').complete).toBe(true), {
    timeout: 60_000,
    interval: 200,
  });
  expect(fs.existsSync(path.join(home, 'library/library'))).toBe(false);
});

test('in a folder that was deleted, finding works and what needs the folder says why not', () => {
  const store = claudeStore(1, TALK);
  const home = scratchHome(store.files);
  const run = (...args) => {
    const cwd = scratchFolder();
    const script = 'export PWD; /bin/rmdir "$PWD" && exec "$@"';
    return spawnSync('/bin/sh', ['-c', script, 'sh', process.execPath, BIN, ...args], {
      cwd,
      env: cleanEnv(home),
      encoding: 'utf8',
    });
  };
  expect(run('search', 'marmot').stdout).toContain('Feed the marmot');
  expect(JSON.parse(run('resume', store.ref, '--dry-run', '--json').stdout).ref).toBe(store.ref);
  expect(run('delete', '--recent', '--here', '--yes').stderr).toContain(
    'The current folder no longer exists',
  );
});
