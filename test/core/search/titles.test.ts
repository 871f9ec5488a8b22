import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Searchable, Term } from '../../../src/core/search/query/term.ts';
import { foundIds, historyOf, openHistory } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const WORDS = [
  'cart',
  'Carts',
  'total',
  'subtotal',
  'grandTotal',
  'café',
  'CAFE\u0301',
  'ｔｏｔａｌ',
  'ran',
  '数据',
  '"…"',
  '=>',
];

test('titles match as each would by itself, whether they are read whole or sifted by the index', async () => {
  const lists = fc.sample(fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 }), {
    seed: 9,
    numRuns: 40,
    examples: [['cart', 'total', 'café'], ['CAFE\u0301', 'cart'], ['total']],
  });
  const { home, history } = await historyOf(
    lists.map((words, n) => claudeStore(n, [words.join(' '), 'Done'])),
  );
  const { rows } = history.catalog;
  const fresh = openHistory(home);
  for (const text of ['cart', 't', 'total', 'cafe', 'running', '数据', '=>', 'cart total', 'total cafe']) {
    const isPhrase = text.includes(' ');
    const term = new Term(text, { isQuoted: isPhrase, isPrefix: !isPhrase });
    const expected = rows.filter(({ title }) => term.next(new Searchable(title))).map(({ ref }) => ref);
    const query = `in:titles ${isPhrase ? `"${text}"` : text}`;
    expect(expected, text).not.toEqual([]);
    for (const searched of [history, fresh])
      expect(
        searched
          .search(query, { limit: 99 })
          .sessions.map(({ ref }) => ref)
          .sort(),
        text,
      ).toEqual(expected.sort());
  }
});

test('a phrase does not run from one title into the next, and accents do not shift a match to another', async () => {
  const titles = [
    'Cafe\u0301 cre\u0300me bru\u0302le\u0301e for the cart',
    'Total of the cart',
    'Total',
    'Cart total',
    'Cart',
  ];
  const { history } = await historyOf(titles.map((title, n) => claudeStore(n, [title, 'Done'])));
  expect(foundIds(history, 'in:titles "cart total"')).toEqual([uuid(3)]);
  expect(foundIds(history, 'in:titles cart').sort()).toEqual([0, 1, 3, 4].map(uuid));
});
