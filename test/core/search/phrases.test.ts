import fc from 'fast-check';
import { expect, test } from 'vitest';
import { foundIds, historyOf } from '../../support/history.ts';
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

test('a phrase is found across camelCase, and anywhere in a message too long for one document', async () => {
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
