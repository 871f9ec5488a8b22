import { expect, test } from 'vitest';
import { PriceList } from '../../../src/core/history/stats/prices.ts';
import { statsOf } from '../../../src/core/history/stats/stats.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, SETTINGS } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeSpending, claudeSubagent } from '../../support/stores/claude.ts';

const MILLION = 1_000_000;
const HAIKU = 'claude-haiku-4-5-20251001';

function costOf(model, tokens, { day = '2026-03-02', ...rest } = {}) {
  const all = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...tokens };
  return new PriceList({}).costOf({ model, tokens: all, ...rest }, Date.parse(day));
}

/** Each turn is a time, a model and its output tokens, with no input. */
function spending(n, turns, options?) {
  const store = claudeSpending(
    n,
    turns.map(([time]) => [time, 0]),
    options,
  );
  for (const [at, [, model, output]] of turns.entries())
    Object.assign(store.rows[at * 2 + 1].message, { model, usage: { output_tokens: output } });
  return store;
}

test('each kind of token has its rate', () => {
  const tokens = { input: MILLION, output: MILLION, cacheRead: MILLION, cacheWrite: 2 * MILLION };
  expect(costOf(HAIKU, tokens, { cacheWriteHour: MILLION })).toBeCloseTo(1 + 5 + 0.1 + 1.25 + 2);
});

test('a long request is dearer while that price held, and a sum of requests is not', () => {
  const long = { cacheRead: 200_001, output: MILLION };
  expect(costOf('claude-opus-4-6', { ...long, cacheRead: 200_000 })).toBeCloseTo(25.1);
  expect(costOf('claude-opus-4-6', long)).toBeCloseTo(37.7);
  expect(costOf('claude-opus-4-6', long, { day: '2026-03-13' })).toBeCloseTo(25.1);
  expect(costOf('claude-opus-4-6', long, { isTotal: true })).toBeCloseTo(25.1);
});

test.each([
  'claude-haiku-4.5',
  'claude-haiku-4-5[1m]',
  'anthropic/claude-haiku-4-5',
  'us.anthropic.claude-haiku-4-5-20251001-v1:0',
  'claude-haiku-4-5@20251001',
])('%s is known', (model) => expect(costOf(model, { output: MILLION })).toBe(5));

test.each(['auto', 'claude-haiku-4-99', 'constructor', undefined])(
  '%s has no price, unless the agent gives one',
  (model) => {
    expect(costOf(model, { output: MILLION })).toBeUndefined();
    expect(costOf(model, { output: MILLION }, { cost: 0.25 })).toBe(0.25);
  },
);

test('cost adds up alike by every grouping, and a session has that of its subagents', async () => {
  const sunday = '2026-03-01T12:00:00Z';
  const shop = spending(1, [
    [sunday, HAIKU, MILLION],
    ['2026-03-02T12:00:00Z', 'claude-opus-4-5', MILLION],
  ]);
  const blog = spending(2, [['2026-02-27T12:00:00Z', HAIKU, 2 * MILLION]], { cwd: '/home/dev/blog' });
  const helper = claudeSubagent(shop, 3, ['look', 'found']);
  Object.assign(helper.files[helper.file][1], { timestamp: sunday });
  Object.assign(helper.files[helper.file][1].message, {
    model: HAIKU,
    usage: { output_tokens: MILLION / 5 },
  });
  const { history } = await historyOf([shop, blog, helper]);
  const stats = statsOf(history);
  const costs = (rows, key) => rows.map((row) => [row[key], row.cost]);

  expect(stats.total).toMatchObject({ cost: 41, unpricedTokens: 0 });
  expect(costs(stats.models, 'model')).toEqual([
    ['claude-opus-4-5', 25],
    [HAIKU, 16],
  ]);
  expect(costs(stats.sessions, 'ref')).toEqual([
    [shop.ref, 31],
    [blog.ref, 10],
  ]);
  expect(costs(stats.weeks, 'week')).toEqual([
    ['2026-02-23', 16],
    ['2026-03-02', 25],
  ]);
  expect(costs(stats.months, 'month')).toEqual([
    ['2026-02', 10],
    ['2026-03', 31],
  ]);
  expect(statsOf(history, { after: '2026-02-28', before: '2026-03-02' }).total).toMatchObject({
    sessions: 1,
    cost: 6,
  });
});

test('an unknown model is unpriced until the settings price it, and an export keeps the cost', () => {
  const day = '2026-03-02T12:00:00Z';
  const store = spending(1, [
    [day, 'house-model', MILLION],
    ['2026-03-02T13:00:00Z', HAIKU, MILLION],
  ]);
  const home = scratchHome(store.files);
  const { run, json } = cliIn(home);
  const { stdout } = run('stats', '--by', 'model');
  expect(stdout).toMatch(/^house-model .* unpriced$/m);
  expect(stdout).toContain('A subscription is not billed this way. It leaves out house-model');
  expect(run('stats').stdout).toMatch(/^all .* \$5\.00\+$/m);

  run('export', store.ref, '--output', `${home}/out.json`);
  const other = cliIn(scratchHome());
  other.run('import', `${home}/out.json`);
  expect(other.json('stats').total).toMatchObject({ cost: 5, unpricedTokens: MILLION });

  const prices = { 'House-Model': { input: 1, output: 2 }, 'claude-haiku-4.5': { input: 0, output: 1 } };
  writeFiles(home, { [SETTINGS]: { prices } });
  expect(json('stats').total).toMatchObject({ cost: 3, unpricedTokens: 0 });
  writeFiles(home, { [SETTINGS]: { prices: { 'house-model': { input: 1 } } } });
  expect(run('stats').stderr).toContain('"prices.house-model" needs both "input" and "output"');
});
