import fc from 'fast-check';
import { expect, test } from 'vitest';
import { foundIds, historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const reply = (n, ...texts) =>
  claudeStore(
    n,
    texts.flatMap((text) => ['Go on', text]),
  );
const output = (text) => ['Go on', claudeCall('c', 'Bash', {}), claudeResult('c', text)];
const filler = (count) => 'and so on '.repeat(count);

test('one paragraph with most of the words ranks above a long session with all of them in tool output', async () => {
  const scattered = ['webhook', 'signature', 'rejected', 'clock', 'drift'].join(` ${filler(200)}`);
  const { history } = await historyOf([
    claudeStore(1, ['Go on', filler(900), ...output(scattered)]),
    reply(2, `${filler(60)}The webhook signature was rejected because of the clock. ${filler(60)}`),
    reply(3, 'Wind the clock'),
    reply(4, 'Nothing of the kind'),
  ]);
  const { sessions, approximate } = history.search(
    'why was the webhook signature rejected after clock drift?',
  );
  expect(approximate).toBeNull();
  expect(sessions.map(({ id, missing }) => [id, missing])).toEqual([
    [uuid(2), ['drift']],
    [uuid(3), ['webhook', 'signature', 'rejected', 'drift']],
    [uuid(1), []],
  ]);
  expect(sessions[0].snippet).toContain('The webhook signature was rejected because of the clock.');
});

test('the snippet is the passage where the words stand together, not the first mention', async () => {
  const long = `An invoice. ${filler(80)}Some rounding. ${filler(80)}The invoice total is off by rounding.`;
  const store = reply(1, 'Here is the total.', long);
  const { history } = await historyOf([store]);
  expect(history.search('rounding invoice total').sessions).toMatchObject([
    {
      messageId: store.rows[3].uuid,
      snippet: expect.stringContaining('The invoice total is off by rounding.'),
    },
  ]);
});

test('a phrase ranks above words that are near each other, and those above words that are far apart', async () => {
  const distances = [90, 12, 90, 1, 12, 1, 90];
  const stores = distances.map((distance, n) => {
    const words = Array<string>(160).fill('and');
    [words[20], words[20 + distance]] = ['ledger', 'total'];
    return reply(n, words.join(' '));
  });
  const { history } = await historyOf(stores);
  const ranked = foundIds(history, 'ledger total').map(
    (id) => distances[stores.findIndex((one) => one.id === id)],
  );
  expect(ranked).toEqual([1, 1, 12, 12, 90, 90, 90]);
});

test('a rare name in tool output outranks talk of the other words, and is the snippet', async () => {
  const others = Array.from({ length: 120 }, (_, n) => reply(n + 2, 'The upload test, again the upload'));
  const { history } = await historyOf([
    claudeStore(1, ['Go on', 'The upload test is red', ...output('code: EPIPEBURST')]),
    ...others,
  ]);
  const [first, second] = history.search('EPIPEBURST upload test').sessions;
  expect(first).toMatchObject({ id: uuid(1), matchedIn: 'tool', missing: [] });
  expect(second.missing).toEqual(['EPIPEBURST']);
});

test('quoted words are always required, and two words are while any session has both', async () => {
  const { history } = await historyOf([reply(1, 'amber falcon nest'), reply(2, 'amber heron nest')]);
  expect(foundIds(history, 'amber falcon')).toEqual([uuid(1)]);
  expect(foundIds(history, 'amber nest falcon')).toEqual([uuid(1), uuid(2)]);
  expect(foundIds(history, 'amber nest "falcon"')).toEqual([uuid(1)]);
  expect(history.search('falcon heron')).toMatchObject({ approximate: 'partial', sessions: { length: 2 } });
  expect(foundIds(history, 'falcon "heron"')).toEqual([uuid(2)]);
});

test('a hit lacks exactly the words that it says, and the order does not depend on the limit', async () => {
  const WORDS = ['amber', 'falcon', 'ledger', 'quartz', 'walrus', 'cart.ts', 'cart', 'tundra'];
  const words = (minLength, maxLength) => fc.uniqueArray(fc.constantFrom(...WORDS), { minLength, maxLength });
  const sessions = fc.sample(fc.tuple(words(1, 6), words(0, 2)), { seed: 3, numRuns: 40 });
  const { history } = await historyOf(
    sessions.map(([said, printed], n) =>
      claudeStore(n, ['Go on', said.join(' '), ...output(printed.join(' '))]),
    ),
  );
  const texts = new Map(sessions.map((session, n) => [uuid(n), session.flat().join(' ')]));
  const property = fc.property(words(3, 5), fc.integer({ min: 1, max: 20 }), (query, limit) => {
    const all = history.search(query.join(' '), { limit: 99 }).sessions;
    const lacking = (text) => query.filter((word) => !text.includes(word));
    const expected = [...texts].filter(([, text]) => lacking(text).length < query.length);
    expect(Object.fromEntries(all.map(({ id, missing }) => [id, missing]))).toEqual(
      Object.fromEntries(expected.map(([id, text]) => [id, lacking(text)])),
    );
    expect(foundIds(history, query.join(' '), { limit })).toEqual(all.slice(0, limit).map(({ id }) => id));
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});

test('a minus is part of an option where a session has that option and nothing else fits', async () => {
  const { history } = await historyOf([
    reply(1, 'cc -O2 main.c -lm -lcurl'),
    reply(2, 'add a short -q flag'),
    reply(3, 'the ship of my-prod'),
  ]);
  expect(foundIds(history, 'cc -lcurl')).toEqual([uuid(1)]);
  expect(foundIds(history, 'flag -q')).toEqual([uuid(2)]);
  expect(foundIds(history, 'ship -prod')).toEqual([]);
});

test('a longer query takes short forms and hyphens loosely, and an exclusion does not', async () => {
  const { history } = await historyOf([reply(1, 'We enable the hook in each directory of the repository')]);
  expect(history.search('re-enabling hooks in repo folders').sessions).toMatchObject([{ missing: [] }]);
  expect(history.search('enable hook "repo"').sessions).toEqual([]);
  expect(foundIds(history, 'enable the hook -folder')).toEqual([uuid(1)]);
});
