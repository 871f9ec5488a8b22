import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { statsOf } from '../../../src/core/history/stats/stats.ts';
import { shortBytes, shortCount } from '../../../src/core/session/labels.ts';
import { allTokens } from '../../../src/core/session/model.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, SETTINGS } from '../../support/history.ts';
import { scratchHome, uuid, writeFiles } from '../../support/scratch.ts';
import { claudeSpending, claudeSubagent } from '../../support/stores/claude.ts';

const MORNING = '2026-03-02T10:00:00Z';
const NEXT_DAY = '2026-03-03T10:00:00Z';
const outputOf = async (stores) => statsOf((await historyOf(stores)).history).total.tokens.output;
const filesOf = (...stores) => Object.assign({}, ...stores.map(({ files }) => files));
const outputByDay = ({ days }) => days.map(({ day, sessions, tokens }) => [day, sessions, tokens.output]);

/** A session that starts with the first rows of another, as Claude Code copies them. */
function copyOf(parent, n, rowCount, turns, mark = {}) {
  const own = claudeSpending(n, turns);
  const copied = parent.rows.slice(0, rowCount).map((row) => ({ ...row, sessionId: own.id, ...mark }));
  own.rows[0].parentUuid = copied.at(-1).uuid;
  return { ...own, files: { [own.file]: [...copied, ...own.rows] } };
}

test('sessions, tokens and disk add up alike by agent, project and day', async () => {
  const shop = claudeSpending(1, [
    [MORNING, 5],
    [NEXT_DAY, 7],
  ]);
  const blog = claudeSpending(2, [[NEXT_DAY, 100]], { cwd: '/home/dev/blog' });
  const helper = claudeSubagent(shop, 3, ['look', 'found']);
  helper.files[helper.file][1].message.usage = { output_tokens: 1, cache_read_input_tokens: 40 };
  const { history } = await historyOf([shop, blog, helper]);
  const stats = statsOf(history);
  const { library } = storageOf(history);
  const bytes = library
    .listOriginals()
    .reduce((sum, one) => sum + fs.statSync(library.originalsFile(one)).size, 0);

  const tokens = { input: 30, output: 113, cacheRead: 40, cacheWrite: 0 };
  expect(stats.total).toEqual({
    sessions: 2,
    subagents: 1,
    tokens,
    bytes,
    cost: expect.any(Number),
    unpricedTokens: expect.any(Number),
  });
  expect(stats.agents).toEqual([{ agent: 'claude', ...stats.total }]);
  expect(stats.projects.map((row) => [row.name, allTokens(row)])).toEqual([
    ['blog', 110],
    ['shop', 73],
  ]);
  expect(outputByDay(stats)).toEqual([
    ['2026-03-02', 1, 6],
    ['2026-03-03', 2, 107],
  ]);
  for (const rows of [stats.projects, stats.days])
    expect(rows.reduce((sum, row) => sum + row.bytes, 0)).toBe(bytes);
  expect(statsOf(history, { after: '2026-03-03' }).total).toMatchObject({
    subagents: 0,
    tokens: { output: 107 },
  });
  expect(statsOf(history, { within: '/home/dev/blog' }).total.sessions).toBe(1);
});

test('a fork counts only its own turns and days', async () => {
  const parent = claudeSpending(1, [[MORNING, 5]]);
  const fork = copyOf(parent, 2, 2, [[NEXT_DAY, 7]], { forkedFrom: { sessionId: parent.id } });
  const { history } = await historyOf([parent, fork]);
  expect(outputByDay(statsOf(history))).toEqual([
    ['2026-03-02', 1, 5],
    ['2026-03-03', 1, 7],
  ]);
});

test('one id in two stores counts once, also after the histories part', async () => {
  const one = claudeSpending(1, [
    [MORNING, 5],
    [NEXT_DAY, 7],
  ]);
  const elsewhere = (rows) => ({ files: { [`.claude/projects/moved/${uuid(1)}.jsonl`]: rows } });
  expect(await outputOf([one, elsewhere(one.rows)])).toBe(12);
  const parted = copyOf(one, 2, 2, [[NEXT_DAY, 100]]);
  expect(await outputOf([one, elsewhere(parted.files[parted.file])])).toBe(112);
});

test('each request counts once, however sessions copy each other and whichever are left', async () => {
  const copies = fc.array(fc.record({ rows: fc.integer({ min: 1, max: 6 }), isMarked: fc.boolean() }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(copies, fc.boolean(), async (plans, hasParent) => {
    const parent = claudeSpending(1, [
      [MORNING, 1],
      ['2026-03-02T10:05:00Z', 2],
      [NEXT_DAY, 4],
    ]);
    const forks = plans.map(({ rows, isMarked }, at) =>
      copyOf(
        parent,
        at + 2,
        rows,
        [['2026-03-04T10:00:00Z', 100]],
        isMarked ? { forkedFrom: { sessionId: parent.id } } : {},
      ),
    );
    const turnsLeft = hasParent ? 3 : Math.max(...plans.map(({ rows }) => rows >> 1));
    expect(await outputOf(hasParent ? [parent, ...forks] : forks)).toBe(
      2 ** turnsLeft - 1 + 100 * forks.length,
    );
  });
  await fc.assert(property, { seed: 9, numRuns: 12 });
});

test('days are those of the local zone', () => {
  const home = scratchHome(
    claudeSpending(1, [
      ['2026-03-02T18:10:00Z', 5],
      ['2026-03-02T18:20:00Z', 7],
    ]).files,
  );
  const inZone = (TZ) => outputByDay(cliIn(home, { TZ }).json('stats'));
  expect(cliIn(home).run('refresh').status).toBe(0);
  expect(inZone('UTC')).toEqual([['2026-03-02', 1, 12]]);
  expect(inZone('Asia/Kathmandu')).toEqual([
    ['2026-03-02', 1, 5],
    ['2026-03-03', 1, 7],
  ]);
});

test('archived sessions count, and deleted and excluded ones do not', () => {
  const stores = ['a', 'b', 'c'].map((name, at) =>
    claudeSpending(at + 1, [[MORNING, 10 ** at]], { cwd: `/work/${name}` }),
  );
  const home = scratchHome(filesOf(...stores));
  const { run, json } = cliIn(home);
  run('refresh');
  run('archive', stores[0].ref);
  run('delete', stores[1].ref, '--yes');
  writeFiles(home, { [SETTINGS]: { exclude: ['/work/c'] } });
  const { total, projects } = json('stats');
  expect(total).toMatchObject({ sessions: 1, tokens: { output: 1 } });
  expect(projects.map(({ root }) => root)).toEqual(['/work/a']);
});

test('the command prints tables, in which a folder name stays text', () => {
  const home = scratchHome(claudeSpending(1, [[MORNING, 12_345]], { cwd: '/work/sh\x1b[2Jop' }).files);
  const { run } = cliIn(home);
  run('refresh');
  const { stdout } = run('stats');
  expect(stdout).toMatch(/^1 session and 0 subagents since 2026-03-02\./);
  expect(stdout).toMatch(/^2026-03-02 +1 +10 +12\.3k +– +12\.4k +[\d.]+ k?B +\S+$/m);
  expect(stdout).not.toContain('\x1b');
  expect(run('stats', '--after', 'soon')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a date'),
  });
  expect(run('stats', '--after', '2027')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: 'No session to count.\n',
  });
});

test('the worktrees of a repository are one project, even one that was deleted', async () => {
  const root = scratchHome({ 'shop/src/a': '', 'shop/.git/HEAD': '' });
  writeFiles(root, { 'shop/.git/worktrees/fix/gitdir': path.join(root, 'fix/.git') });
  const stores = ['shop/src', 'fix'].map((folder, at) =>
    claudeSpending(at + 1, [[MORNING, 1]], { cwd: path.join(root, folder) }),
  );
  expect(statsOf((await historyOf(stores)).history).projects).toMatchObject([{ name: 'shop', sessions: 2 }]);
});

test('large numbers keep three figures', () => {
  expect([0, 999, 1000, 12_345, 999_600, 2.5e9].map(shortCount)).toEqual([
    '0',
    '999',
    '1k',
    '12.3k',
    '1M',
    '2.5B',
  ]);
  expect([512, 1_234_567].map(shortBytes)).toEqual(['512 B', '1.23 MB']);
});
