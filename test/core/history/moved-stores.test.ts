import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { History } from '../../../src/core/history/history.ts';
import { cleanEnv, cliIn } from '../../support/cli.ts';
import { openHistory, SETTINGS } from '../../support/history.ts';
import { scratchFolder, scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';

const originalsIn = (home) =>
  fs.readdirSync(path.join(home, '.local/share/rethread/originals'), { recursive: true }).map(String).sort();

async function sessionsOf(home, options = {}) {
  const history = new History(cleanEnv(home));
  try {
    expect((await history.refresher.refresh(options)).problems).toEqual([]);
    return history.list({ all: true }).map(({ ref, sourceGone }) => [ref, sourceGone]);
  } finally {
    history.close();
  }
}

test.each(['renamed', 'linked'])(
  'a home that is %s brings no warning, and nothing is kept twice',
  async (how) => {
    const top = scratchFolder();
    const [old, home] = [`${top}/old`, `${top}/new`];
    const lost = claudeStore(50, ['hello', 'hi'], { cwd: `${old}/shop` });
    for (const build of Object.values(STORE_BUILDERS)) writeFiles(old, build(1, ['hello', 'hi']).files);
    writeFiles(old, { ...lost.files, 'shop/a': '' });
    writeFiles(old, {
      '.local/share/rethread/chats/mine/one.jsonl': [
        { type: 'session', version: 1, cwd: old, time: '2026-03-02T10:00:00.000Z' },
        {
          type: 'prompt',
          message: { id: 'p', role: 'user', parts: [{ type: 'text', text: 'hello' }] },
          files: [],
        },
      ],
    });
    await sessionsOf(old);
    fs.rmSync(path.join(old, lost.file));
    const [sessions, originals] = [await sessionsOf(old), originalsIn(old)];
    expect(sessions).toContainEqual(['mine:one', false]);
    fs.renameSync(old, home);
    if (how === 'linked') fs.symlinkSync(home, old);
    for (const rebuild of [false, true]) {
      expect(await sessionsOf(home, { rebuild })).toEqual(sessions);
      expect(originalsIn(home)).toEqual(originals);
    }
    const cli = cliIn(home, {}, `${home}/shop`);
    expect(cli.json('list', '--here').sessions).toMatchObject([{ ref: lost.ref, cwd: `${home}/shop` }]);
    cli.json('put-back', lost.ref);
    expect(cli.json('show', lost.ref).session.sourceGone).toBe(false);
    expect(fs.existsSync(old)).toBe(how === 'linked');
  },
);

test('a moved store is recognised, and a new one can then take its old place', async () => {
  const [first, second] = [1, 2].map((n) => claudeStore(n, ['hello', 'hi'], { root: 'work' }));
  const profileAt = (folder) => ({ base: 'claude', home: `~/${folder}` });
  const home = scratchHome({ ...first.files, [SETTINGS]: { agents: { work: profileAt('work') } } });
  const [sessions, originals] = [await sessionsOf(home), originalsIn(home)];
  fs.renameSync(`${home}/work`, `${home}/job`);
  writeFiles(home, { [SETTINGS]: { agents: { job: profileAt('job') } } });
  expect([await sessionsOf(home), originalsIn(home)]).toEqual([sessions, originals]);
  expect(openHistory(home).session(first.ref).profile).toBe('job');

  writeFiles(home, {
    ...second.files,
    [SETTINGS]: { agents: { job: profileAt('job'), work: profileAt('work') } },
  });
  for (const rebuild of [false, true])
    expect(await sessionsOf(home, { rebuild })).toEqual([
      [first.ref, false],
      [second.ref, false],
    ]);
});

test("an unplugged backup is not taken for the agent's new store", async () => {
  const agents = { disk: { base: 'claude', home: '~/disk' } };
  const home = scratchHome({
    ...claudeStore(1, ['hello', 'hi'], { root: 'disk' }).files,
    [SETTINGS]: { agents },
  });
  await sessionsOf(home);
  fs.renameSync(`${home}/disk`, `${home}/.claude`);
  expect((await openHistory(home).refresher.refresh()).problems).toMatchObject([{ where: `${home}/disk` }]);
});

test('a store that is gone for good is forgotten; its sessions stay, and it may return', async () => {
  const session = claudeStore(1, ['hello', 'hi'], { root: 'disk' });
  const home = scratchHome({
    ...session.files,
    [SETTINGS]: { agents: { disk: { base: 'claude', home: '~/disk' } } },
  });
  const { run, json } = cliIn(home);
  json('refresh');
  const originals = originalsIn(home);
  expect([run('forget', 'disk').status, run('forget', 'nowhere').status]).toEqual([1, 1]);
  fs.renameSync(`${home}/disk`, `${home}/away`);
  expect(run('list').stderr).toContain(`rethread forget ${home}/disk`);
  json('forget', 'disk');
  expect(await sessionsOf(home, { rebuild: true })).toEqual([[session.ref, true]]);

  fs.renameSync(`${home}/away`, `${home}/disk`);
  expect([await sessionsOf(home), originalsIn(home)]).toEqual([[[session.ref, false]], originals]);

  fs.rmSync(`${home}/disk`, { recursive: true });
  json('forget', 'disk');
  json('put-back', session.ref);
  expect(fs.existsSync(path.join(home, session.file.replace('disk', '.claude')))).toBe(true);
  expect(await sessionsOf(home)).toEqual([[session.ref, false]]);
});
