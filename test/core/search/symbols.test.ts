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
      claudeStore(4, ['Launch day', 'Shipped🚀 with x=>y, §4, «£»—❤ and 𠮷']),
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
    '§': [4],
    '£»—': [4],
    '¶': [],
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

test('a paste that holds a valid filter is found as text, and the result says so', async () => {
  const pastes = [
    'cannot open file:/srv/app.js:10 for reading',
    'dir:/x',
    'mount failed dir:/mnt/data',
    'token not valid before:2001-02-03 says the vault',
    'the agent:smith process has stopped again',
    'at file:///a/b.js:10',
  ];
  const { history } = await historyOf([
    ...pastes.map((paste, n) =>
      claudeStore(n, ['It broke', claudeCall('t', 'Bash', {}), claudeResult('t', paste)]),
    ),
    claudeStore(9, ['Ask the agent', 'Codex has a timeout, so ask agent codex: timeout']),
  ]);
  const outcome = (query) => {
    const { sessions, approximate } = history.search(query);
    return [approximate, ...sessions.map(({ id }) => id)];
  };
  for (const [n, paste] of pastes.entries()) {
    const expected = [paste.includes('//') ? null : 'text', uuid(n)];
    for (const query of [paste, `agent:claude ${paste}`, `${paste} in:tools`])
      expect(outcome(query), query).toEqual(expected);
    expect(outcome(`agent:codex ${paste} -agent:claude`.replace('agent:smith', 'smith')), paste).toEqual([
      null,
    ]);
  }
  expect(outcome('cannot open file:/srv/app.js:99 for reading')).toEqual(['text', uuid(0)]);
  expect(outcome('agent:codex timeout')).toEqual([null]);
  expect(() => history.search('agent:nobody has a timeout here')).toThrow(/not known/);
});

test('a state that no session is in finds nothing, even where a session names it', async () => {
  const { history } = await historyOf([claudeStore(1, ['Try is:waiting and is:failed', 'Done'])]);
  expect(['is:waiting', 'is:failed'].flatMap((query) => foundIds(history, query))).toEqual([]);
  expect(foundIds(history, '"is:failed"')).toEqual([uuid(1)]);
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
