import { expect, it } from 'vitest';
import { qwen } from '../../../src/core/agents/qwen/qwen.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { qwenRow as row, qwenStore } from '../../support/stores/qwen.ts';

const TURNS = ['Why is checkout slow', 'It lacks an index.', 'Add it', 'Added.'];
const store = qwenStore(1, TURNS);

const readAll = (files) => readStore(qwen, scratchHome(files));
const readWith = (...more) => readAll({ [store.file]: [...store.rows, ...more] })[0];
const system = (id, parent, subtype, systemPayload) =>
  row(id, parent, 'system', undefined, { subtype, systemPayload });

it('reads reasoning, calls with their results, plans and token use', () => {
  const usageMetadata = {
    promptTokenCount: 50,
    cachedContentTokenCount: 20,
    candidatesTokenCount: 5,
    thoughtsTokenCount: 2,
    totalTokenCount: 55,
  };
  const reply = [
    { text: 'Edit it', thought: true },
    { functionCall: { id: 'c', name: 'edit', args: { file_path: 'a.sql' } } },
    { functionCall: { id: 't', name: 'todo_write', args: { todos: [{ content: 'Test' }] } } },
  ];
  const session = readWith(
    row('a', 'm3', 'assistant', reply, { usageMetadata }),
    row('b', 'a', 'tool_result', [{ functionResponse: { id: 'c', response: { error: 'Locked' } } }], {
      toolCallResult: { resultDisplay: { fileDiff: '-a\n+b' } },
    }),
  );
  expect(session.parts.slice(4)).toMatchObject([
    { type: 'reasoning', text: 'Edit it' },
    { type: 'tool', output: 'Locked', isError: true, diff: '-a\n+b' },
    { type: 'plan', steps: [{ text: 'Test' }] },
  ]);
  expect(session.tokens).toEqual({ input: 230, output: 25, cacheRead: 20, cacheWrite: 0 });
  expect(session.facts).toMatchObject({ cwd: '/home/dev/shop', branch: 'main', model: 'qwen-demo' });
});

it('keeps what nobody typed out of the prompts, and the turns before a compaction', () => {
  const files = [{ text: '\n--- Content from referenced files ---' }, { text: 'SELECT 1' }];
  const session = readWith(
    system('a', 'm3', 'slash_command', { phase: 'invocation', rawCommand: '/compress' }),
    system('b', 'a', 'chat_compression', { compressedHistory: [{ parts: [{ text: 'So far' }] }] }),
    row('c', 'b', 'user', [{ text: 'Task done' }], { subtype: 'notification' }),
    row('d', 'c', 'user', [{ text: '<system-reminder>x</system-reminder>' }, { text: 'See @a' }, ...files]),
  );
  expect(session.prompts).toEqual([TURNS[0], TURNS[2], 'See @a']);
  expect(session.parts.filter(({ type }) => type === 'notice')).toMatchObject([
    { kind: 'command', text: '/compress' },
    { kind: 'compaction', text: 'So far' },
  ]);
});

it('follows a rewind, before and after the next prompt', () => {
  const rewind = system('r', 'm1', 'rewind', {});
  expect(readWith(rewind).prompts).toEqual([TURNS[0]]);
  expect(readWith(rewind, row('n', 'r', 'user', [{ text: 'Cache it' }])).prompts).toEqual([
    TURNS[0],
    'Cache it',
  ]);
});

it("prefers a person's title to a later suggestion, and loses no turn to a title without a parent", () => {
  const session = readWith(
    system('a', null, 'custom_title', { customTitle: 'Mine', titleSource: 'manual' }),
    system('b', 'a', 'custom_title', { customTitle: 'Suggested', titleSource: 'auto' }),
    row('c', 'b', 'user', [{ text: 'Thanks' }]),
  );
  expect(session).toMatchObject({ title: 'Mine', prompts: [TURNS[0], TURNS[2], 'Thanks'] });
});

it('finds forks, subagents and archived sessions, and no session in a side log', () => {
  const agent = `${store.project}/subagents/${store.id}/agent-counter-1`;
  const sessions = readAll({
    [`${store.project}/chats/${store.id}.ledger.jsonl`]: store.rows,
    [`${store.project}/chats/archive/fork.jsonl`]: [
      { ...store.rows[0], forkedFrom: { sessionId: store.id } },
    ],
    [`${agent}.jsonl`]: [{ ...store.rows[0], isSidechain: true }],
    [`${agent}.meta.json`]: { description: 'Count posts' },
  });
  expect(sessions).toMatchObject([
    { id: 'fork', facts: { parent: store.id, relation: 'fork', archived: true } },
    { id: 'counter-1', title: 'Count posts', facts: { parent: store.id, relation: 'subagent' } },
  ]);
});

it('links a call to the subagent that it started', () => {
  const session = readWith(
    row('a', 'm3', 'assistant', [{ functionCall: { id: 'c', name: 'agent' } }]),
    row('b', 'a', 'tool_result', [{ functionResponse: { id: 'c', response: { output: 'Nine.' } } }], {
      toolCallResult: { resultDisplay: { type: 'task_execution', subagentName: 'counter' } },
    }),
  );
  expect(session.parts.at(-1)).toMatchObject({ output: 'Nine.', subagent: 'counter-c' });
});

it('finds the file that holds a large output', () => {
  const file = `tmp/${'a'.repeat(64)}/run_shell_command_34d2.output`;
  const response = { output: `The full output has been saved to: /old/.qwen/${file}\nRead it there.` };
  const session = readWith(row('a', 'm3', 'tool_result', [{ functionResponse: { id: 'c', response } }]));
  expect(session.outputFiles).toEqual([file]);
});

it('reads the documents of early versions', () => {
  const messages = TURNS.map((content, at) => ({ id: `m${at}`, type: at % 2 ? 'qwen' : 'user', content }));
  expect(readAll({ '.qwen/tmp/abc/chats/session-1.json': { sessionId: 'old', messages } })).toMatchObject([
    { id: 'old', format: 'early-chats', replies: [TURNS[1], TURNS[3]] },
  ]);
});

it('honours its folder variables and its runtime folder setting', () => {
  const elsewhere = `${scratchHome(store.files)}/.qwen`;
  for (const variable of qwen.storeVariables)
    expect(readStore(qwen, scratchHome(), { [variable]: elsewhere })).toHaveLength(1);
  expect(readAll({ '.qwen/settings.json': { advanced: { runtimeOutputDir: elsewhere } } })).toHaveLength(1);
});

it('resumes by id what Qwen Code can still open', () => {
  const resume = (rest) =>
    qwen.resume({ id: 'x', format: 'transcripts', file: store.file, facts: {}, ...rest });
  expect(resume({})).toEqual(['--resume', 'x']);
  expect(resume({ format: 'early-chats' }).refused).toMatch(/early/);
  expect(resume({ facts: { archived: true } }).refused).toMatch(/unarchived/);
  expect(resume({ file: '/p/subagents/y/agent-x.jsonl' }).refused).toMatch(/subagent/);
});

it('finds its runtime folder in settings with comments', () => {
  const sessions = readAll({
    '.qwen/settings.json': '{ /* Off the slow disk */ "advanced": { "runtimeOutputDir": "~/fast" } }',
    [store.file.replace('.qwen', 'fast')]: store.rows,
  });
  expect(sessions).toMatchObject([{ id: store.id }]);
});
