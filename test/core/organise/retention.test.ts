import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { renameSession, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { planPruning } from '../../../src/core/history/organise/prune.ts';
import { claimSession } from '../../../src/core/library/open-sessions.ts';
import { historyOf, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { tracesOf } from '../../support/traces.ts';

const onDay = (day, options = {}) =>
  claudeStore(day, [`zyxday${day}`, 'ok'], { start: `2026-03-0${day}T10:00:00Z`, ...options });
const [one, two, three, four] = [1, 2, 3, 4].map((day) => onDay(day));
const listed = (history) => history.list().map(({ ref }) => ref);
const refs = (...stores) => stores.map(({ ref }) => ref);

function withSettings(home, settings) {
  writeFiles(home, { [SETTINGS]: settings });
  return openHistory(home);
}

test('the limit counts top-level sessions per worktree, and applies as soon as it is set', async () => {
  const repository = scratchHome({ '.git/HEAD': '' });
  const inside = [5, 6, 7].map((day) => onDay(day, { cwd: path.join(repository, `part${day}`) }));
  const subagents = [claudeSubagent(one, 8, ['task', 'ok']), claudeSubagent(three, 9, ['task', 'ok'])];
  const { home, history } = await historyOf([one, two, three, ...inside, ...subagents]);
  expect(listed(history)).toHaveLength(6);
  const limited = withSettings(home, { session: { maxSessions: 2 } });
  await limited.refresher.catchUp();
  expect(listed(limited)).toEqual(refs(inside[2], inside[1], three, two));
  expect(limited.storage.library.listOriginals()).toHaveLength(5);
});

test('favorites and open sessions stay', async () => {
  const { home, history } = await historyOf([one, two, three, four]);
  await setFavorite(history, one.ref, true);
  history.storage.library.marks.set(two.ref, { open: true });
  const limited = withSettings(home, { session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(four, two, one));
  expect(planPruning(limited).sessions).toEqual([]);
});

test('a session stays while an agent runs on it, and goes once that has ended', async () => {
  const { home, history } = await historyOf([one, two, three]);
  const release = claimSession(history.storage.library, one.ref);
  const limited = withSettings(home, { session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect([listed(limited), planPruning(limited).sessions]).toEqual([refs(three, one), []]);
  release();
  writeFiles(home, four.files);
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(four));
});

test('an evicted session returns only when its source changes, with its title and subagents', async () => {
  const subagent = claudeSubagent(one, 8, ['task', 'ok']);
  const { home, history } = await historyOf([one, subagent, two]);
  renameSession(history, one.ref, 'Mine');
  await withSettings(home, { session: { maxSessions: 1 } }).refresher.refresh();
  await history.refresher.refresh({ rebuild: true });
  expect(listed(history)).toEqual(refs(two));
  writeFiles(home, claudeStore(1, ['zyxday1', 'ok', 'more'], { start: '2026-03-09T10:00:00Z' }).files);
  await history.refresher.catchUp();
  expect(history.list().map(({ title }) => title)).toEqual(['Mine', 'zyxday2']);
  await history.refresher.catchUp();
  expect(saidIn(history, subagent.ref)).toEqual(['task', 'ok']);
});

test('a last copy goes only by pruning', async () => {
  const { home } = await historyOf([one, two, three]);
  fs.rmSync(path.join(home, one.file));
  const limited = withSettings(home, { session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(three, one));
  await deleteSessions(limited, planPruning(limited));
  expect(listed(limited)).toEqual(refs(three));
});

test('a store that is not plugged in does not count as another copy', async () => {
  const agents = { disk: { base: 'claude', home: '~/disk' } };
  const { home } = await historyOf([onDay(1, { root: 'disk' }), two], { [SETTINGS]: { agents } });
  fs.rmSync(path.join(home, 'disk'), { recursive: true });
  const limited = withSettings(home, { agents, session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(two, one));
});

test.each([false, true])(
  'pruning offers what an excluded folder left behind (rebuilt: %s)',
  async (rebuild) => {
    const secret = onDay(5, { cwd: '/home/dev/secret' });
    const { home } = await historyOf([one, secret]);
    const history = withSettings(home, { exclude: ['/home/dev/secret'] });
    await history.refresher.refresh({ rebuild });
    await history.refresher.refresh();
    const plan = planPruning(history);
    expect([listed(history), refs(...plan.sessions)]).toEqual([refs(one), refs(secret)]);
    await deleteSessions(history, plan);
    await history.refresher.refresh();
    expect(tracesOf('zyxday5', home)).toEqual([]);
  },
);

test('with autoSave off, making a favorite keeps it and its subagents', async () => {
  const subagent = claudeSubagent(one, 8, ['task', 'ok']);
  const { home, history } = await historyOf([one, subagent, two], {
    [SETTINGS]: { session: { autoSave: false } },
  });
  expect(history.storage.library.listOriginals()).toEqual([]);
  await setFavorite(history, one.ref, true);
  fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
  await history.refresher.refresh();
  expect(listed(history)).toEqual(refs(one));
  expect(saidIn(history, subagent.ref)).toEqual(['task', 'ok']);
});
