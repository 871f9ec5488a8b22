import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { foundIds, historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const OTHER = claudeStore(9, ['Tidy the readme', 'It is tidy now.']);
const reply = (n, text) => claudeStore(n, ['Hello', text]);
const toolOutput = (n, text) =>
  claudeStore(n, ['Hello', claudeCall('c', 'Bash', { command: 'make' }), claudeResult('c', text)]);

describe.each([
  ['conversation', reply],
  ['tool output', toolOutput],
])('in %s', (_place, storeWith) => {
  test.each([
    ['Die Straße ist gross', ['STRASSE', 'groß']],
    ['The Café is ready', ['CAFE', 'café', 'cafe\u0301']],
    ['nai\u0308ve Ελληνικά Привет', ['naive', 'ελληνικα', 'привет']],
    [
      'see fetchUserProfile in HTTPServer',
      ['profile', 'UserProfile', 'fetchuserprofile', 'user_profile', 'server', 'fetchUs'],
    ],
    [
      'max_retry_count in src/billing/invoice.ts',
      ['retry', 'billing', 'invoice.ts', 'billing/invoice', 'retryCount'],
    ],
    ['请修改router然后部署', ['修改', 'router', '部署', '然后部署']],
    ['エラーを修正してください 오류를 수정했습니다', ['修正', 'エラー', '수정', '오류']],
    ['we deployed while retrying the queries', ['deploying', 'deployment', 'deploys', 'retries', 'query']],
    [
      'an extraordinary albatross',
      ['extraordinary alb', 'albatross e', 'extraord', '"extraordinary albatross"', '"extraordinary alba'],
    ],
    ["FIXME: won't build with --no-verify", ['FIXME: won', "won't", '--no-verify', 'won’t']],
    [
      'TypeError: x.map is not a function (src/a.ts:12)',
      ['x.map is not a function (src/a.ts:12)', 'TypeError: x.map'],
    ],
    ['ran rm -rf build on file:///tmp/x', ['rm -rf build', 'file:///tmp/x']],
    ['move to v21.4.0 and ruby3.2, see CS1002', ['21.4.0', '3.2', '1002', 'ruby', 'v21.4', 'cs1002 see']],
    ['set userId on parseUtf8Name', ['"set userid on"', '"user id on"', 'utf8', '"on parse utf8 name"']],
    ['reverted 7be04d19aa52c3 at once', ['7be04d1 once']],
    ['هَذَا كِتَابٌ', ['كتاب', '"هذا كتاب"', 'كِتَاب']],
    ['סֵפֶר טוֹב', ['ספר', 'טוב']],
    ['ｻｰﾊﾞｰのﾊﾞｸﾞ', ['サーバー', 'バグ', 'ﾊﾞｸﾞ']],
    ['the reviewer ran it manually', ['reviewing', 'manual', 'reviewers']],
    ['NEAR(a b) OR c* AND "d', ['NEAR(a b) OR c*', 'AND d"']],
    [`hash ${'9f'.repeat(40)} end`, ['9f'.repeat(40), '9f9f9f']],
  ])('%s is found', async (text, queries) => {
    const { history } = await historyOf([storeWith(1, text), OTHER]);
    for (const query of queries) {
      const { sessions, approximate } = history.search(query);
      expect({ query, approximate, ids: sessions.map(({ id }) => id) }).toEqual({
        query,
        approximate: null,
        ids: [uuid(1)],
      });
      expect(sessions[0].highlights, query).not.toEqual([]);
    }
  });

  test('a phrase needs its order, and only the last word is a prefix', async () => {
    const { history } = await historyOf([storeWith(1, 'amber falcon'), storeWith(2, 'falcon of amber')]);
    expect(foundIds(history, '"amber falcon"')).toEqual([uuid(1)]);
    expect(foundIds(history, 'falcon -"amber falcon"')).toEqual([uuid(2)]);
    expect(foundIds(history, 'amber falcon')).toHaveLength(2);
    expect(history.search('am falcon').sessions.map(({ missing }) => missing)).toEqual([['am'], ['am']]);
    expect(foundIds(history, '"amber fal"')).toEqual([]);
  });

  test('"thing" is no form of "the"', async () => {
    const { history } = await historyOf([storeWith(1, 'one thing, one shed, using it')]);
    for (const word of ['she', 'the']) expect(foundIds(history, `one -${word}`), word).toEqual([uuid(1)]);
    expect(foundIds(history, 'use one')).toEqual([uuid(1)]);
  });

  test('a pasted message ranks above the same words scattered', async () => {
    const scattered = reply(2, 'The port was refused. Check the connection, on every host.');
    const { history } = await historyOf([storeWith(1, 'Error: connection refused on port'), scattered]);
    expect(foundIds(history, 'connection refused on port')).toEqual([uuid(1), uuid(2)]);
  });
});

test('titles, conversation, tools, reasoning and abandoned branches rank in that order', async () => {
  const titled = claudeStore(1, ['Hello', 'Hi'], { start: '2020-01-01T00:00:00Z' });
  const rewound = claudeStore(5, ['Hello', 'Hi', 'ocelot ocelot ocelot', 'ocelot', 'Something else']);
  rewound.rows[4].parentUuid = rewound.rows[1].uuid;
  const { history } = await historyOf(
    [
      reply(2, 'an ocelot'),
      toolOutput(3, 'ocelot'),
      reply(4, [{ type: 'thinking', thinking: 'ocelot' }]),
      rewound,
    ],
    { [titled.file]: [...titled.rows, { type: 'custom-title', customTitle: 'The ocelot' }] },
  );
  expect(history.search('ocelot').sessions.map((hit) => [hit.id, hit.matchedIn, hit.matchedBranch])).toEqual([
    [uuid(1), 'title', null],
    [uuid(2), 'reply', null],
    [uuid(3), 'tool', null],
    [uuid(4), 'reasoning', null],
    [uuid(5), expect.any(String), 'abandoned'],
  ]);
});

test('words may stand far apart, in different messages and fields, and -word leaves a session out', async () => {
  const far = claudeStore(1, [
    'the quokka',
    'x '.repeat(200_000),
    'then',
    claudeCall('c', 'Bash', { command: 'feed wombat' }),
  ]);
  const { history } = await historyOf([far, reply(2, 'a quokka alone')]);
  expect(foundIds(history, 'quokka wombat')).toEqual([uuid(1)]);
  expect(foundIds(history, 'quokka -wombat')).toEqual([uuid(2)]);
  expect(foundIds(history, '-wombat')).toEqual([uuid(2)]);
  expect(foundIds(history, 'alone -quokka')).toEqual([]);
});

test('a hit has a highlighted snippet and names its message, even for a result far from its call', async () => {
  const store = claudeStore(1, [
    'Hello',
    `${'Before. '.repeat(20)}A \x1b[31mtapir\x1b[0m\nappears.`,
    'Run',
    claudeCall('c', 'Bash', {}),
    claudeResult('c', `${'y '.repeat(200_000)}lemur`),
  ]);
  const { history } = await historyOf([store]);
  const [hit] = history.search('appears').sessions;
  expect(hit).toMatchObject({
    messageId: store.rows[1].uuid,
    snippet: expect.stringMatching(/^….* A tapir appears\.$/),
  });
  expect(hit.highlights.map((range) => hit.snippet.slice(...range))).toEqual(['appears']);
  expect(history.search('lemur').sessions[0].messageId).toBe(store.rows[3].uuid);
  expect(foundIds(history, 'tapir')).toEqual([store.id]);
});

describe('with no exact hit', () => {
  test('close spellings are tried, and the result says so', async () => {
    const { history } = await historyOf([
      reply(1, 'the kubernetes manifest'),
      toolOutput(2, 'segfault'),
      OTHER,
    ]);
    for (const slip of ['kuberntes', 'kubernetse', 'jubernetes', 'ukbernetes', 'kuberneetis']) {
      expect(history.search(`${slip} manifest`)).toMatchObject({
        approximate: 'spelling',
        corrections: { [slip]: ['kubernetes'] },
        sessions: [{ id: uuid(1) }],
      });
    }
    expect(history.search('where is the jubernetes manifest').corrections).toEqual({
      jubernetes: ['kubernetes'],
    });
    expect(history.search('zzyzzx kuberntes qqwqq mainfest').corrections).toEqual({
      kuberntes: ['kubernetes'],
      mainfest: ['manifest'],
    });
    expect(foundIds(history, 'segfualt')).toEqual([uuid(2)]);
    expect(history.search('zzyzzx')).toMatchObject({ approximate: null, sessions: [] });
  });

  test('a question ranks the best partial match first, above a long session that has every word somewhere', async () => {
    const everything = claudeStore(2, ['Hello', 'why not', 'did it', 'the deploy', 'it is time', 'get out']);
    const { history } = await historyOf([
      reply(1, 'The deploy timed out because of a lock.'),
      everything,
      reply(3, 'Deploy on Friday'),
      OTHER,
    ]);
    const result = history.search('why did the deploy time out?');
    expect(result.sessions.map(({ id, missing }) => [id, ...missing])).toEqual([
      [uuid(1)],
      [uuid(2)],
      [uuid(3), 'time'],
    ]);
  });
});

test('inherited text is found once, and forks are told apart by their first own prompt', async () => {
  const shared = ['Tune the gearbox', 'The ratio is off.'];
  const fork = (n, prompt) =>
    claudeStore(n, [...shared, prompt, 'Done.'], { extra: { forkedFrom: { sessionId: uuid(1) } } });
  const { history } = await historyOf([
    fork(2, 'Use a chain'),
    fork(3, 'Use a belt, same ratio'),
    claudeStore(1, shared),
  ]);
  expect(foundIds(history, 'gearbox')).toEqual([uuid(1)]);
  expect(foundIds(history, 'ratio').sort()).toEqual([uuid(1), uuid(3)]);
  expect(foundIds(history, 'gearbox chain')).toEqual([uuid(2)]);
  expect(foundIds(history, 'gearbox is:fork')).toHaveLength(1);
  expect(history.list().map((session) => session.firstOwnPrompt)).toEqual([
    'Use a chain',
    'Use a belt, same ratio',
    null,
  ]);
});

test('any word of any text finds it, and no query fails', async () => {
  const texts = fc.sample(
    fc.string({
      unit: fc.oneof(
        fc.constantFrom(' ', 'a', 'B', 'é', '_', '中', '"', '-'),
        fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
      ),
      minLength: 20,
      maxLength: 40,
    }),
    { seed: 1, numRuns: 40 },
  );
  const { history } = await historyOf(texts.map((text, n) => (n % 2 ? reply : toolOutput)(n + 1, text)));
  for (const [n, text] of texts.entries()) {
    for (const word of text.split(/[\s"“”]+/).filter((piece) => /[aé中]/.test(piece))) {
      expect(foundIds(history, `"${word}"`, { limit: 99 }), JSON.stringify([word, text])).toContain(
        uuid(n + 1),
      );
    }
  }
  const pieces = fc.constantFrom(
    '"',
    '-',
    ' ',
    '*',
    '(',
    ')',
    ':',
    '^',
    '\0',
    '\ud83d',
    'a',
    'NOT',
    'dir:',
    'file:',
    '中',
    '\\',
    '{',
    "'",
    '\u0301',
    'constructor',
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (query) =>
      Array.isArray(history.search(query.join('')).sessions),
    ),
    { seed: 2, numRuns: 400 },
  );
});
