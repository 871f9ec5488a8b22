import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filtersIn, parseQuery, withFilter } from '../../../src/core/search/query/parse.ts';
import { findOccurrences } from '../../../src/core/session/occurrences.ts';
import { toolRuns } from '../../../src/core/session/tool-runs.ts';

const OPTIONS = { seed: 20, numRuns: 200 };
const message = (role, part) => ({ id: 'a', role, parts: [part] });
const countIn = async (one, text) => (await findOccurrences([one], text, { aborted: false }))[0]?.count ?? 0;

test('markup and colour codes change no count', async () => {
  const words = fc.array(fc.tuple(fc.constantFrom('red', 'fox', 'den'), fc.constantFrom('', '**', '`', '_')));
  await fc.assert(
    fc.asyncProperty(words, async (all) => {
      const wanted = all.filter(([word], at) => word === 'red' && all[at + 1]?.[0] === 'fox').length;
      const text = all.map(([word, mark]) => mark + word + mark).join(' ');
      const output = all.map(([word, mark]) => (mark ? `\x1b[31m${word}\x1b[0m` : word)).join(' ');
      expect(await countIn(message('assistant', { type: 'text', text }), 'Red fox')).toBe(wanted);
      expect(await countIn(message('assistant', { type: 'tool', name: 'sh', output }), 'Red fox')).toBe(
        wanted,
      );
    }),
    OPTIONS,
  );
});

test('what is recorded but not shown is still found, and an edit counts once', async () => {
  expect(
    await countIn(message('assistant', { type: 'text', text: '[docs](https://a.example)' }), 'a.example'),
  ).toBe(1);
  const edit = { type: 'tool', name: 'Edit', input: { new: 'blue' }, diff: '+blue', output: 'saved' };
  expect(await countIn(message('assistant', edit), 'blue')).toBe(1);
  expect(await countIn(message('assistant', edit), 'saved')).toBe(1);
});

test('a run of tool calls hides nothing that must stay in sight', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(undefined, 0, 1, 1, 3), { size: 'medium' }), (items) => {
      const runs = toolRuns(items, (calls) => calls);
      for (const { start, end, calls } of runs)
        expect(items.slice(start, end).reduce((sum, one) => sum + one)).toBe(calls);
      const stretches = items.map((one) => (one === undefined ? ' ' : 'x'.repeat(one))).join('');
      expect(runs.map(({ calls }) => calls)).toEqual(
        (stretches.match(/x{5,}/g) ?? []).map(({ length }) => length),
      );
    }),
    OPTIONS,
  );
});

test('setting a filter leaves the rest of a query as it was', () => {
  const pieces = ['cart', '"agent:pi said"', 'agent:codex', '-agent:pi', 'dir:"my shop"', 'agent:"claude"'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (all) => {
      const changed = withFilter(all.join(' '), ['agent'], 'agent:grok');
      expect(filtersIn(changed, ['agent'])).toEqual(['agent:grok']);
      expect(parseQuery(changed).text).toBe(parseQuery(all.join(' ')).text);
      expect(changed.trim()).toBe(
        ['agent:grok', ...all.filter((one) => !one.startsWith('agent:'))].join(' '),
      );
    }),
    OPTIONS,
  );
});
