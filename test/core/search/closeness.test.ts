import fc from 'fast-check';
import { expect, test } from 'vitest';
import { historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

/** For a query of two words. */
const NEAR_WORDS = 10;

test('a phrase ranks above words that are near each other, and those above words that are not, wherever they stand', async () => {
  const distances = fc.sample(fc.tuple(fc.nat(70), fc.constantFrom(1, -1, 2, 9, 10, -10, 11, -11, 12, 40)), {
    seed: 8,
    numRuns: 80,
  });
  const stores = distances.map(([lead, distance], n) => {
    const words = Array<string>(160).fill('and');
    words[20 + lead] = 'ledger';
    words[20 + lead + distance] = 'total';
    return claudeStore(n, ['Hello', words.join(' ')]);
  });
  const { history } = await historyOf(stores);
  const classes = new Map(
    distances.map(([, distance], n) => [
      uuid(n),
      distance === 1 ? 0 : Math.abs(distance) <= NEAR_WORDS ? 1 : 2,
    ]),
  );
  const ranked = history.search('ledger total', { limit: 99 }).sessions.map(({ id }) => classes.get(id));
  expect(ranked).toEqual([...classes.values()].sort((a, b) => a - b));
});
