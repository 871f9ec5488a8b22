import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseQuery } from '../../../src/core/search/query/parse.ts';
import { foundIds, historyOf } from '../../support/history.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const numbers = (history, query, options?) =>
  foundIds(history, query, options)
    .map((id) => Number(id.slice(-3)))
    .sort();

test('each filter narrows, and can be negated', async () => {
  const edit = claudeCall('c', 'Edit', { file_path: '/srv/my shop/src/cart.ts' });
  const { history } = await historyOf([
    claudeStore(1, ['Hello', edit, claudeResult('c', 'heron')], { cwd: '/srv/my shop' }),
    claudeStore(2, ['Hello heron', claudeCall('c', 'Read', { file_path: 'old-cart.tsx' })], {
      cwd: '/srv/a_b',
      extra: { gitBranch: 'fix/tax', entrypoint: 'sdk-cli' },
    }),
    codexStore(3, ['Hello', 'A heron, and cart.ts'], { cwd: '/srv/a.b' }),
  ]);
  history.marks.set(`codex:${uuid(3)}`, { favorite: true });
  const filters = {
    'agent:codex': [3],
    'dir:a_b': [2],
    'dir:"my shop"': [1],
    'dir:/srv/a': [],
    'branch:fix/tax': [2],
    'file:cart.ts': [1],
    'file:src/cart.ts': [1],
    'file:/srv/a_b/old-cart.tsx': [2],
    'file:cart': [1, 2],
    'is:favorite': [3],
    'is:scripted': [2],
    'in:tools': [1],
    'in:replies': [3],
  };
  for (const [filter, expected] of Object.entries(filters)) {
    expect(numbers(history, `heron ${filter}`), filter).toEqual(expected);
    expect(numbers(history, `heron -${filter}`), `-${filter}`).toEqual(
      [1, 2, 3].filter((n) => !expected.includes(n as never)),
    );
  }
  expect(numbers(history, 'heron in:prompts')).toEqual([2]);
  expect(numbers(history, 'agent:codex agent:claude -is:scripted')).toEqual([1, 3]);
});

test('dates are local days of activity: after includes its day, before does not', async () => {
  vi.stubEnv('TZ', 'America/New_York');
  vi.setSystemTime('2026-02-12T17:00:00Z');
  onTestFinished(() => void (vi.unstubAllEnvs(), vi.useRealTimers()));
  const long = claudeStore(3, ['Hello', 'Hi'], { start: '2026-02-01T15:00:00Z' });
  long.rows[1].timestamp = '2026-02-12T15:00:00Z';
  const { history } = await historyOf([
    claudeStore(1, ['Hello'], { start: '2026-02-11T02:30:00Z' }),
    claudeStore(2, ['Hello'], { start: '2026-02-11T15:00:00Z' }),
    long,
  ]);
  expect(numbers(history, 'after:2026-02-10 before:2026-02-11')).toEqual([1]);
  expect(numbers(history, 'after:yesterday')).toEqual([2, 3]);
  expect(numbers(history, 'after:today')).toEqual([3]);
  expect(numbers(history, 'before:7d')).toEqual([3]);
  expect(numbers(history, '-after:2026-02-11')).toEqual([1, 3]);
});

test('--here is the whole worktree', async () => {
  const code = scratchHome({ 'shop/.git': 'gitdir: elsewhere', 'shop/api/a': '' });
  const at = (n, folder) => claudeStore(n, ['Hello'], { cwd: path.join(code, folder) });
  const { history } = await historyOf([at(1, 'shop'), at(2, 'shop/web'), at(3, 'shop-two')]);
  expect(numbers(history, 'hello --here', { cwd: path.join(code, 'shop/api') })).toEqual([1, 2]);
});

test('a filter with a wrong value says what is allowed', async () => {
  const { history } = await historyOf([]);
  expect(() => history.search('after:2026-02-30')).toThrow(/not a date.*yesterday/);
  expect(() => history.search('agent:claud')).toThrow(/claude, codex/);
  expect(() => history.search('is:nice')).toThrow(/is:favorite/);
  expect(() => history.search('a'.repeat(20_000))).toThrow(/at most/);
});

test('a month ago is never in this month', () => {
  const { after } = parseQuery('after:1m', new Date(2026, 2, 31, 12));
  expect(new Date(after)).toEqual(new Date(2026, 1, 28));
});

test('a spelling is suggested only from the sessions that are searched', async () => {
  const { history } = await historyOf([
    claudeStore(1, ['Feed the marmot today', 'Fed it.']),
    codexStore(2, ['Feed the mermot', 'Fed it.']),
  ]);
  expect(history.search('mormot agent:claude').corrections).toEqual({ mormot: ['marmot'] });
});
