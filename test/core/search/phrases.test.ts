import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  edgesOf,
  hasHashes,
  PhraseFilterBuilder,
  phraseHashes,
} from '../../../src/core/index/words/phrase-filter.ts';
import { foundIds, historyOf, SETTINGS } from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const WORDS = ['a', 'of', 'src', 'cart', 'total', 'café', 'ledger', 'x2', 'данные'];

test('a phrase is found in exactly the sessions that have it, in conversation and in tool text', async () => {
  const words = (minLength, maxLength) => fc.array(fc.constantFrom(...WORDS), { minLength, maxLength });
  const texts = fc.sample(words(12, 20), { seed: 3, numRuns: 24 });
  const stores = texts.map((text, n) => {
    const joined = text.map((word, at) => word + [' ', '/', '.\n', ' – '][(at + n) % 4]).join('');
    return claudeStore(
      n + 1,
      n % 2 ? ['Hello', joined] : ['Hello', claudeCall('c', 'Bash', {}), claudeResult('c', joined)],
    );
  });
  const { history } = await historyOf(stores);
  const property = fc.property(words(2, 4), fc.nat(4), (phrase, cut) => {
    const isOpen = cut > 0;
    const typed = [...phrase.slice(0, -1), phrase.at(-1)!.slice(0, cut || undefined)].join(' ');
    const expected = stores.filter((_, n) =>
      ` ${texts[n].join(' ')} `.includes(` ${typed}${isOpen ? '' : ' '}`),
    );
    const { sessions, approximate } = history.search(`"${typed}${isOpen ? '' : '"'}`, { limit: 99 });
    expect([approximate, ...sessions.map(({ id }) => id).sort()]).toEqual([
      null,
      ...expected.map(({ id }) => id),
    ]);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test('a phrase of common words is found in tool text, whichever of them are joined in camelCase', async () => {
  const word = fc.constantFrom('the', 'of', 'is', 'a', 'from', 'user', 'x2');
  const texts = fc.sample(fc.array(fc.tuple(word, fc.boolean()), { minLength: 30, maxLength: 40 }), {
    seed: 5,
    numRuns: 16,
  });
  const stores = texts.map((text, n) => {
    // Two capitals in a row need not be two parts.
    const isJoined = (at) => at > 0 && text[at][1] && text[at - 1][0] !== 'a';
    const joined = text
      .map(([one], at) => (isJoined(at) ? one[0].toUpperCase() + one.slice(1) : ` ${one}`))
      .join('');
    return claudeStore(n + 1, ['Hello', claudeCall('c', 'Bash', {}), claudeResult('c', joined)]);
  });
  const { history } = await historyOf(stores);
  const spaced = texts.map((text) => ` ${text.map(([one]) => one).join(' ')} `);
  const property = fc.property(fc.array(word, { minLength: 3, maxLength: 4 }), (phrase) => {
    const expected = stores.filter((_, n) => spaced[n].includes(` ${phrase.join(' ')} `));
    expect(foundIds(history, `"${phrase.join(' ')}"`).sort()).toEqual(expected.map(({ id }) => id));
  });
  fc.assert(property, { seed: 6, numRuns: 400 });
});

test('the phrase filter rules out nearly every pair that a text lacks, also of single letters', () => {
  const letter = fc.constantFrom(...'abcdefghijklmnopqrstuvwxyz'.split(''));
  const long = fc.sample(fc.string({ unit: letter, minLength: 3, maxLength: 8 }), { seed: 7, numRuns: 3000 });
  const letters = fc.sample(letter, { seed: 8, numRuns: long.length });
  const words = long.flatMap((word, at) => [letters[at], word]);
  const builder = new PhraseFilterBuilder();
  builder.addWords(
    Int32Array.from(words, (word) => edgesOf(Buffer.from(word), word.length)),
    0,
    words.length,
  );
  const filter = builder.take();
  const passes = (...pair) => hasHashes(filter, phraseHashes(pair, false));
  expect(long.every((word, at) => passes(letters[at], word))).toBe(true);
  expect(long.filter((word, at) => passes(letters[at], word[0])).length / long.length).toBeLessThan(0.03);
});

test.each([
  ['5 6 7', 's t'],
  ['v 0 0 0 2024', '0 0 0 0'],
  ['\u4e00 \u4e01', '\u4e1f \u4e20'],
])('the phrase filter of "%s" rules out "%s"', (text, phrase) => {
  const filterOf = (words) => {
    const builder = new PhraseFilterBuilder();
    const unitsOf = (word) => Array.from(word, (char: string) => char.charCodeAt(0));
    builder.addWords(
      Int32Array.from(words, (word: string) => edgesOf(unitsOf(word), word.length)),
      0,
      words.length,
    );
    return builder.take();
  };
  const hashes = phraseHashes(phrase.split(' '), false);
  expect(hasHashes(filterOf(text.split(' ')), hashes)).toBe(false);
  expect(hasHashes(filterOf(`${text} ${phrase}`.split(' ')), hashes)).toBe(true);
});

test('several phrases are all required, wherever in a session each stands', async () => {
  const text = fc.array(fc.constantFrom('cart', 'total', 'ledger', 'tax'), { minLength: 4, maxLength: 6 });
  const sessions = fc
    .sample(fc.tuple(text, text), { seed: 9, numRuns: 30 })
    .map((texts) => texts.map((words) => words.join(' ')));
  const stores = sessions.map(([said, output], n) =>
    claudeStore(n + 1, [`Hello, ${said}`, claudeCall('c', 'Bash', {}), claudeResult('c', output)]),
  );
  const { history } = await historyOf(stores);
  const phrases = fc.array(
    text.map((words) => words.slice(0, 2).join(' ')),
    { minLength: 2, maxLength: 3 },
  );
  const property = fc.property(phrases, (wanted) => {
    const query = wanted.map((phrase) => `"${phrase}"`).join(' ');
    const expected = stores.filter((_, n) =>
      wanted.every((phrase) => sessions[n].some((own) => own.includes(phrase))),
    );
    const found = foundIds(history, query, { limit: 99 });
    expect(found.toSorted()).toEqual(expected.map(({ id }) => id));
    expect(foundIds(history, query, { limit: 3 })).toEqual(found.slice(0, 3));
  });
  fc.assert(property, { seed: 10, numRuns: 100 });
});

test('a message in tool text ranks first, however many sessions say the words', async () => {
  const said = Array.from({ length: 110 }, (_, n) =>
    claudeStore(n + 1, ['Hello', 'Value? We cannot, so read it']),
  );
  const logged = claudeStore(200, [
    'Hello',
    claudeCall('c', 'Bash', {}),
    claudeResult('c', 'cannot read value'),
  ]);
  const { history } = await historyOf([...said, logged]);
  expect(foundIds(history, 'cannot read value', { limit: 5 })[0]).toBe(logged.id);
  expect(foundIds(history, 'value', { limit: 5 })).not.toContain(logged.id);
  expect(foundIds(history, 'value', { limit: 111 }).at(-1)).toBe(logged.id);
});

test('a phrase is found across camelCase, and anywhere in a very long message', async () => {
  const long = `${Array.from({ length: 150_000 }, (_, at) => `w${at % 9000}`).join(' ')} final words`;
  const code = claudeStore(2, [
    'Hello',
    claudeCall('c', 'Bash', {}),
    claudeResult('c', 'open loadUserProfile.json'),
  ]);
  const spoken = claudeStore(1, ['Hello', long]);
  const { history } = await historyOf([spoken, code]);
  expect(foundIds(history, '"w5999 final words"')).toEqual([spoken.id]);
  for (const query of ['"open load user"', 'profile.json', '"user profile"'])
    expect(foundIds(history, query)).toEqual([code.id]);
});

test('a camelCase name is found however it is written, without reading the texts that only have its parts', async () => {
  const logged = (n, output) =>
    claudeStore(n, ['Hello', claudeCall('c', 'Bash', {}), claudeResult('c', output)]);
  const named = ['fetchUser()', 'FETCHUSER=1', 'onFetchuser', 'fetch_user', 'prefetch.fetchUserName'].map(
    (output, n) => logged(n + 1, output),
  );
  const spoken = claudeStore(9, ['Hello', 'Call fetchuser first']);
  const apart = Array.from({ length: 40 }, (_, n) => logged(n + 10, `user ${n} will fetch`));
  const { history } = await historyOf([...named, spoken, ...apart]);
  let reads = 0;
  const found = foundIds(history, '"fetchUser"', { signal: { throwIfAborted: () => reads++ } });
  expect(found.sort()).toEqual([...named, spoken].map(({ id }) => id));
  expect(reads).toBeLessThan(apart.length / 2);
});

test('a phrase does not match one word that spells the same', async () => {
  const spoken = claudeStore(1, ['A notable gap', 'There is no table']);
  // The second sentence gets it past the filter of neighbours.
  const output = 'A notable table. No tablet';
  const logged = claudeStore(2, ['Hello', claudeCall('c', 'Bash', {}), claudeResult('c', output)]);
  const { history } = await historyOf([spoken, logged]);
  expect(history.search('"no table"').sessions).toMatchObject([
    { id: spoken.id, matchedIn: 'reply', snippet: 'There is no table' },
  ]);
  expect(foundIds(history, 'notable -"no table"')).toEqual([logged.id]);
});

test('tool text that was out of reach during one search is found once it is back', async () => {
  const logged = claudeStore(1, ['Hello', claudeCall('c', 'Bash', {}), claudeResult('c', 'walrus ahead')]);
  const { home, history } = await historyOf([logged], { [SETTINGS]: { session: { autoSave: false } } });
  const [store, away] = [path.join(home, '.claude'), path.join(home, 'away')];
  fs.renameSync(store, away);
  expect(foundIds(history, '"walrus ahead"')).toEqual([]);
  fs.renameSync(away, store);
  writeFiles(home, claudeStore(2, ['Something new']).files);
  await history.refresher.refresh();
  expect(foundIds(history, '"walrus ahead"')).toEqual([logged.id]);
  expect(foundIds(history, 'walrus')).toEqual([logged.id]);
});
