import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { renameSession, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { planPruning } from '../../../src/core/history/organise/prune.ts';
import { readdSession, removedRefs } from '../../../src/core/history/organise/readd.ts';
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

function passDays(days) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + days * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
}

async function limitedTo(home, maxSessions) {
  const history = withSettings(home, { session: { maxSessions } });
  await history.refresher.catchUp();
  return history;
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
  passDays(29);
  await limited.refresher.catchUp();
  expect(storageOf(limited).library.listOriginals()).toHaveLength(8);
  passDays(2);
  await limited.refresher.catchUp();
  expect(storageOf(limited).library.listOriginals()).toHaveLength(5);
});

test('favorites and open sessions stay', async () => {
  const { home, history } = await historyOf([one, two, three, four]);
  await setFavorite(history, one.ref, true);
  history.marks.set(two.ref, { open: true });
  const limited = withSettings(home, { session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(four, two, one));
  expect(planPruning(limited).sessions).toEqual([]);
});

test('a session stays while an agent runs on it, and goes once that has ended', async () => {
  const { home, history } = await historyOf([one, two, three]);
  const release = history.local.claim(one.ref);
  const limited = withSettings(home, { session: { maxSessions: 1 } });
  await limited.refresher.refresh();
  expect([listed(limited), planPruning(limited).sessions]).toEqual([refs(three, one), []]);
  release();
  writeFiles(home, four.files);
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual(refs(four));
});

test.each([0, 31])(
  'after %i days, an evicted session returns when it is used, with its title and subagents',
  async (days) => {
    const subagent = claudeSubagent(one, 8, ['task', 'ok']);
    const { home, history } = await historyOf([one, subagent, two]);
    renameSession(history, one.ref, 'Mine');
    const limited = await limitedTo(home, 1);
    passDays(days);
    await limited.refresher.refresh();
    await limited.refresher.refresh({ rebuild: true });
    expect([listed(limited), removedRefs(limited)]).toEqual([refs(two), refs(one)]);
    writeFiles(home, claudeStore(1, ['zyxday1', 'ok', 'more'], { start: '2026-03-09T10:00:00Z' }).files);
    await limited.refresher.catchUp();
    expect(limited.list().map(({ title }) => title)).toEqual(['Mine']);
    expect(saidIn(limited, subagent.ref)).toEqual(['task', 'ok']);
  },
);

test.each([0, 31])('after %i days, raising the limit brings back as many as fit', async (days) => {
  const { home } = await historyOf([one, two, three]);
  await limitedTo(home, 1);
  passDays(days);
  expect(listed(await limitedTo(home, 1))).toEqual(refs(three));
  expect(listed(await limitedTo(home, 2))).toEqual(refs(three, two));
  expect(listed(await limitedTo(home, 0))).toEqual(refs(three, two, one));
});

test.each([0, 31])(
  'after %i days, an evicted session that its agent has deleted can be brought back, and stays',
  async (days) => {
    const { home } = await historyOf([one, two]);
    const limited = await limitedTo(home, 1);
    fs.rmSync(path.join(home, one.file));
    passDays(days);
    await limited.refresher.refresh({ rebuild: true });
    expect(() => limited.session(one.id)).toThrow('re-add');
    expect(refs(...planPruning(limited).sessions)).toEqual(refs(one));
    await readdSession(limited, one.id);
    writeFiles(home, three.files);
    await limited.refresher.refresh();
    expect([listed(limited), saidIn(limited, one.ref)]).toEqual([refs(three, one), ['zyxday1', 'ok']]);
  },
);

test('deleting what is listed brings no evicted session back', async () => {
  const { home } = await historyOf([one, two]);
  const limited = await limitedTo(home, 1);
  await deleteSessions(limited, planDeletion(limited, [two.ref]));
  await limited.refresher.refresh();
  expect(listed(limited)).toEqual([]);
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
  expect(storageOf(history).library.listOriginals()).toEqual([]);
  await setFavorite(history, one.ref, true);
  fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
  await history.refresher.refresh();
  expect(listed(history)).toEqual(refs(one));
  expect(saidIn(history, subagent.ref)).toEqual(['task', 'ok']);
});
