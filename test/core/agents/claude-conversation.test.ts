import { describe, expect, test } from 'vitest';
import { claude } from '../../../src/core/agents/claude/claude.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const { file, id: sessionId } = claudeStore(1, []);
const read = (rows) => readStore(claude, scratchHome({ [file]: rows }))[0];
const at = (second) => new Date(Date.UTC(2026, 2, 2, 10, 0, second)).toISOString();
/** Row `n` is written at second `n`. */
const row = (n, parent, type, more = {}) => ({
  type,
  uuid: `r${n}`,
  parentUuid: parent && `r${parent}`,
  sessionId,
  cwd: '/home/dev/shop',
  timestamp: at(n),
  ...more,
});
const user = (n, parent, content, more = {}) => row(n, parent, 'user', { message: { content }, ...more });
const reply = (n, parent, content, message = {}) =>
  row(n, parent, 'assistant', { message: { id: `m${n}`, model: 'demo', content, ...message } });
const queue = (second, operation, content?) => ({
  type: 'queue-operation',
  operation,
  content,
  timestamp: at(second),
});
const working = [user(1, null, 'Tidy up'), reply(2, 1, claudeCall('t', 'Bash', { command: 'make' }))];
const result = user(5, 2, claudeResult('t', 'made'));
const PLAN = 'Implement the following plan:\n\n# Split the ledger\n\nOne table a year.';

describe('a message typed while the agent works', () => {
  const attachment = (n, prompt) =>
    row(n, n - 1, 'attachment', { attachment: { type: 'queued_command', prompt } });
  const [one, two] = [queue(3, 'enqueue', 'Keep the logs'), queue(3, 'enqueue', 'ok')];

  test.each([
    [
      'only in the log of the queue',
      [one, two, queue(4, 'remove'), queue(4, 'remove'), result, reply(8, 5, 'Kept.')],
    ],
    [
      'recorded as attachments too',
      [
        one,
        two,
        queue(4, 'remove', 'Keep the logs'),
        queue(4, 'remove', 'ok'),
        result,
        attachment(6, 'Keep the logs'),
        attachment(7, 'ok'),
        reply(8, 7, 'Kept.'),
      ],
    ],
    [
      'sent after the turn, whose last reply is written late',
      [
        result,
        one,
        two,
        queue(7, 'dequeue'),
        reply(6, 5, 'Done.'),
        user(8, 6, 'Keep the logs'),
        user(9, 8, 'ok'),
      ],
    ],
    [
      'taken back and typed again',
      [
        queue(3, 'enqueue', 'Drop'),
        queue(3, 'popAll', 'Drop'),
        one,
        two,
        queue(4, 'remove'),
        result,
        reply(8, 5, 'Kept.'),
      ],
    ],
    [
      'beside notices of background tasks',
      [
        queue(3, 'enqueue', '{"task_id":"b1"}'),
        queue(3, 'enqueue', '<task-notification>x</task-notification>'),
        one,
        two,
        queue(4, 'remove'),
        result,
        reply(8, 5, 'Kept.'),
      ],
    ],
  ])('is a prompt, once: %s', (_name, rows) => {
    expect(read([...working, ...rows])).toMatchObject({
      prompts: ['Tidy up', 'Keep the logs', 'ok'],
      otherMessages: [],
    });
  });
});

describe('words in a result', () => {
  const refusal = (words) =>
    `The user doesn't want to proceed with this tool use. It was rejected. To tell you how to proceed, the user said:\n${words}`;
  const long = 'Keep the vouchers. '.repeat(80).trim();

  test.each([
    [refusal(long), undefined, [long]],
    [refusal("No\n\nNote: The user's next message may correct you."), undefined, ['No']],
    [refusal('The user wants to clarify these questions.\nAsk them.'), undefined, []],
    ["The user doesn't want to proceed with this tool use. STOP.", undefined, []],
    [`log line\n${refusal('quoted')}`, undefined, []],
    [
      'User has answered your questions: "Which?"="The "old" one", "When?"="Now". You can now continue.',
      undefined,
      ['The "old" one\nNow'],
    ],
    [
      long,
      { questions: [], answers: { A: 'Blue' }, annotations: { A: { notes: 'but darker' } } },
      ['Blue\nbut darker'],
    ],
    ['Answered', { questions: [], answers: { A: 'Blue' }, afkTimeoutMs: 60_000 }, []],
  ])('%#', (output, toolUseResult, typed) => {
    const session = read([
      ...working,
      user(3, 2, claudeResult('t', output), { toolUseResult }),
      reply(4, 3, 'Right.'),
    ]);
    expect(session.prompts).toEqual(['Tidy up', ...typed]);
  });

  test('one refusal of parallel calls is shown once, though the reply follows the other result', () => {
    const rows = [
      reply(3, 2, claudeCall('u', 'Bash', {}), { id: 'm2' }),
      user(4, 2, claudeResult('t', refusal('Stop'))),
      user(5, 3, claudeResult('u', refusal('Stop'))),
      reply(6, 5, 'Stopped.'),
    ];
    expect(read([...working, ...rows]).prompts).toEqual(['Tidy up', 'Stop']);
  });
});

test.each([
  [
    '<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the tax</command-args>',
    ['/fix the tax'],
  ],
  [
    '<command-name>/compact</command-name><command-args>keep the plan</command-args>',
    ['/compact keep the plan'],
  ],
  ['<command-name>/compact</command-name><command-args></command-args>', []],
  ['<command-message>The "pdf" skill is running</command-message><command-name>pdf</command-name>', []],
  ['Operation stopped by hook: busy', []],
  ['[Image: source: /tmp/a.png]', []],
  ['See\n<pasted_content id="0a1f">\na trace\n</pasted_content id="0a1f">', ['See\na trace']],
  [PLAN, []],
  [`${PLAN}\n\nUser feedback on this plan: by month`, ['by month']],
])('what was typed of %j', (content, prompts) => {
  expect(read([user(1, null, content), reply(2, 1, 'Fine.')]).prompts).toEqual(prompts);
});

describe('the conversation is whole', () => {
  const talk = [user(1, null, 'First'), reply(2, 1, 'One.'), user(3, 2, 'Second'), reply(4, 3, 'Two.')];
  const compaction = (n, from) =>
    row(n, null, 'system', { subtype: 'compact_boundary', logicalParentUuid: `r${from}` });

  test('when a compaction links on from copies of old rows', () => {
    const rows = [...talk, ...talk.slice(0, 2), row(5, 2, 'system'), compaction(6, 5), user(7, 6, 'Third')];
    expect(read(rows).prompts).toEqual(['First', 'Second', 'Third']);
  });

  test.each([
    ['after hooks', [row(5, null, 'progress'), row(6, 5, 'progress'), user(7, 6, PLAN)]],
    ['as a root', [user(7, null, PLAN)]],
  ])('when a plan is accepted within the file, %s', (_name, rows) => {
    const session = read([...talk, ...rows, reply(8, 7, 'Split.')]);
    expect(session).toMatchObject({ prompts: ['First', 'Second'], otherMessages: [] });
    expect(session.parts.slice(4, 6)).toMatchObject([
      { kind: 'compaction', text: 'Context cleared' },
      { type: 'plan', text: '# Split the ledger\n\nOne table a year.' },
    ]);
  });

  test('but not what a rewind left behind', () => {
    expect(read([...talk, compaction(6, 2), user(7, 6, 'Third')]).prompts).toEqual(['First', 'Third']);
    expect(read([...talk, user(5, null, 'Anew')]).prompts).toEqual(['Anew']);
  });

  test('and only its own summary is its title', () => {
    const summary = (text, leafUuid) => ({ type: 'summary', summary: text, leafUuid });
    const other = summary('Of another session', uuid(9));
    expect(read([...talk, other]).facts.suggestedTitle).toBeUndefined();
    expect(read([summary('Its own', 'r2'), ...talk, other]).facts.suggestedTitle).toBe('Its own');
  });
});

test('a session is in the folder that it moved to', () => {
  const worktreeSession = { originalCwd: '/home/dev/shop', worktreePath: '/w' };
  const entered = { type: 'worktree-state', worktreeSession };
  const cwdAfter = (...rows) => read([...working, ...rows]).facts.cwd;
  expect(cwdAfter({ type: 'relocated', relocatedCwd: '/billing' })).toBe('/billing');
  expect(cwdAfter(entered)).toBe('/w');
  expect(cwdAfter(entered, { ...entered, worktreeSession: null })).toBe('/home/dev/shop');
  const later = { ...reply(6, 5, 'In.'), cwd: '/w' };
  expect(cwdAfter({ ...result, toolUseResult: { worktreePath: '/w' } }, later)).toBe('/w');
  expect(cwdAfter({ ...result, toolUseResult: { worktreePath: '/w', agentId: 'a1' } }, later)).toBe(
    '/home/dev/shop',
  );
});

test('a task list is shown once, as it last stood', () => {
  const create = (n, subject, id) => [
    reply(n, n - 1, claudeCall(`c${n}`, 'TaskCreate', { subject })),
    user(n + 1, n, claudeResult(`c${n}`, 'Created'), { toolUseResult: { task: { id } } }),
  ];
  const update = (n, input) => reply(n, n - 1, claudeCall(`u${n}`, 'TaskUpdate', input));
  const session = read([
    user(1, null, 'Go'),
    ...create(2, 'Count', '7'),
    ...create(4, 'Sort', '8'),
    ...create(6, 'Spare', '9'),
    update(8, { taskId: '7', status: 'completed' }),
    update(9, { taskId: '8', status: 'in_progress', subject: 'Sort by day' }),
    update(10, { taskId: '9', status: 'deleted' }),
    reply(11, 10, 'Sorting.'),
  ]);
  expect(session.otherMessages).toEqual([]);
  expect(session.parts.flatMap((part) => (part.type === 'plan' ? part.text : []))).toEqual([
    '- [x] Count\n- [~] Sort by day',
  ]);
});

test("an advisor's request counts once, beside the reply's own", () => {
  const iterations = [
    { type: 'message', input_tokens: 20 },
    { type: 'advisor_message', input_tokens: 500 },
  ];
  const message = { id: 'same', usage: { input_tokens: 20, iterations } };
  expect(read([working[0], reply(2, 1, 'A', message), reply(3, 2, 'B', message)]).tokens.input).toBe(520);
});
