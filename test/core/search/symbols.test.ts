import { expect, test } from 'vitest';
import { foundIds, historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const BUILD_LOG =
  'gcc -Wall -o main main.c\nmain.c:12: error: ‘foo’ undeclared\nnpm ERR! after:build hook failed';

const someHistory = async () =>
  (
    await historyOf([
      claudeStore(1, ['Port the parser', 'We use C++ templates']),
      claudeStore(2, ['Port the client', 'It is written in C#.']),
      claudeStore(3, ['Cart can crash', 'Port plan c: cache it, says gcc']),
      claudeStore(4, ['Launch day', 'Shipped🚀 with x=>y, ❤ and 𠮷']),
      claudeStore(5, [
        'It broke',
        claudeCall('t', 'Bash', { command: 'make' }),
        claudeResult('t', BUILD_LOG),
      ]),
    ])
  ).history;

test('symbols that make a name, or that stand alone, must be there', async () => {
  const history = await someHistory();
  const expected = {
    'c++': [1],
    'C#': [2],
    'port c++': [1],
    'port -c++': [2, 3],
    'F#': [],
    '🚀': [4],
    '🚁': [],
    '❤️': [4],
    𠮷: [4],
    '=>': [4],
    '(*': [],
    '🚀 in:prompts': [],
    'parser 🚀': [1],
  };
  for (const [query, sessions] of Object.entries(expected))
    expect(foundIds(history, query).sort(), query).toEqual(sessions.map(uuid));
  for (const query of ['C++', '🚀', '=>']) {
    const [{ snippet, highlights }] = history.search(query).sessions;
    expect(highlights.map((range) => snippet.slice(...range))).toEqual([query]);
  }
});

test('a paste is found though parts of it look like negations or filters', async () => {
  const history = await someHistory();
  for (const paste of [
    BUILD_LOG,
    'gcc -Wall -o main main.c main.c:12: error: ‘foo’ undeclared',
    'gcc -Wall -o main main.c main.c:14: error:',
    'npm ERR! after:build hook failed',
    '"after:build"',
  ])
    expect(foundIds(history, paste)[0], paste).toBe(uuid(5));
  expect(foundIds(history, 'gcc -undeclared')).toEqual([uuid(3)]);
  expect(() => history.search('hook after:build')).toThrow(/not a date.*In quotes/);
});
