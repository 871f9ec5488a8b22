import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cline } from '../../../src/core/agents/cline/cline.ts';
import { kilo } from '../../../src/core/agents/kilo/kilo.ts';
import { roo } from '../../../src/core/agents/roo/roo.ts';
import { commandOf } from '../../../src/core/session/progress/calls.ts';
import { editsOf } from '../../../src/core/session/progress/edits.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, saidIn } from '../../support/history.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import {
  clinePrompt,
  clineReply,
  clineSession,
  environment,
  taskFiles,
  taskFolder,
  taskRequest,
  textBlock,
} from '../../support/stores/cline.ts';

const CLINE = 'saoudrizwan.claude-dev';
const ROO = 'rooveterinaryinc.roo-cline';
const T = Date.UTC(2026, 0, 1);

const readTask = (sent, shown = [], more = {}) =>
  readStore(cline, scratchHome({ ...taskFiles(taskFolder(CLINE, '1'), sent, shown), ...more }))[0];
const task = (text) => taskRequest([`<task>\n${text}\n</task>`]);
const use = (id, name, input) => clineReply({ type: 'tool_use', id, name, input });
const result = (id, content) => ({
  role: 'user',
  content: [{ type: 'tool_result', tool_use_id: id, content }],
});
const request = (ts, tokens, more = {}) => ({
  ts,
  type: 'say',
  say: 'api_req_started',
  text: JSON.stringify(tokens),
  ...more,
});
const calls = (session) => session.parts.filter((part) => part.type === 'tool');

test('reads a session with its tools, tokens and subagent', () => {
  const metrics = { inputTokens: 100, outputTokens: 5, cacheReadTokens: 60, cacheWriteTokens: 10 };
  const files = clineSession(
    'a',
    [
      clinePrompt('<mode_notice>The user switched.</mode_notice>\nFix the tax'),
      { role: 'user', content: [textBlock('Call a tool to end the run.')], metadata: { userRunSpan: 0 } },
      {
        ...use('1', 'editor', { path: '/a.ts', old_text: 'x', new_text: 'y' }),
        modelInfo: { id: 'demo' },
        metrics,
      },
      result('1', JSON.stringify({ query: 'edit:/a.ts', result: '', error: 'Not found', success: false })),
      use('2', 'run_commands', { commands: ['ls', 'pwd'] }),
      result(
        '2',
        ['a.ts', '/'].map((output) => ({ query: '', result: output, success: true })),
      ),
      use('3', 'submit_and_exit', { summary: 'Fixed.' }),
      { role: 'user', content: [textBlock('<user_command slash="team">review</user_command>')] },
    ],
    { cwd: '/shop', metadata: { title: 'Fix the tax' } },
  );
  const errand = { messages: [{ role: 'user', content: [textBlock('Look around')] }] };
  const [session, subagent] = readStore(
    cline,
    scratchHome({ ...files, '.cline/data/sessions/a/b.messages.json': errand }),
  );
  expect(session).toMatchObject({
    prompts: ['Fix the tax', '/team review'],
    replies: ['Fixed.'],
    facts: { cwd: '/shop' },
  });
  expect(session.facts.name).toBeUndefined();
  expect(session.usage).toMatchObject([
    { model: 'demo', tokens: { input: 30, output: 5, cacheRead: 60, cacheWrite: 10 } },
  ]);
  expect(calls(session)).toMatchObject([{ output: 'Not found', isError: true }, { output: 'a.ts\n/' }]);
  expect(commandOf(calls(session)[1])).toBe('ls\npwd');
  expect(subagent).toMatchObject({ id: 'a__b', facts: { parent: 'a', relation: 'subagent', cwd: '/shop' } });
});

test('a title that is not the first prompt is a name', () => {
  const files = clineSession('a', [clinePrompt('Fix the tax')], { metadata: { title: 'VAT' } });
  expect(readStore(cline, scratchHome(files))[0].facts.name).toBe('VAT');
});

test("reads an old task's calls from its XML, and finds what was typed in their answers", () => {
  const quoting = 'The file says:\n<feedback>\nnot typed\n</feedback>';
  const session = readTask([
    taskRequest([
      `<task>\nFix 'a.ts' (see below for file content)\n</task>\n\n<file_content path="a.ts">\n</task>\n</file_content>`,
      '\n# task_progress RECOMMENDED',
    ]),
    clineReply('<thinking>Hmm</thinking>\nLooking.\n<read_file>\n<path>a.ts</path>\n</read_file>'),
    taskRequest(["[read_file for 'a.ts'] Result:", quoting, '# TODO LIST UPDATE REQUIRED']),
    clineReply(
      '<write_to_file>\n<path>b.xml</path>\n<content>\n<content>1</content>\n</content>\n</write_to_file>',
    ),
    taskRequest([
      "[write_to_file for 'b.xml'] Result:",
      'The user denied this operation.',
      'The user provided the following feedback:\n<feedback>\nNot there\n</feedback>',
    ]),
    clineReply(
      '<replace_in_file>\n<path>a.ts</path>\n<diff>\n------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE\n</diff>\n</replace_in_file>',
    ),
    taskRequest(["[replace_in_file for 'a.ts'] Result:\nSaved."]),
    clineReply('<attempt_completion>\n<result>\nDone.\n</result>\n</attempt_completion>'),
    taskRequest([
      '[attempt_completion] Result:',
      'The user has provided feedback on the results.',
      '<feedback>\nNow test it\n</feedback>',
    ]),
    clineReply('Sure.'),
    taskRequest(['[ERROR] You did not use a tool in your previous response!']),
    taskRequest([
      '[TASK RESUMPTION] Interrupted.\n\nNew instructions for task continuation:\n<user_message>\nGo on\n</user_message>',
    ]),
  ]);
  expect(session.prompts).toEqual(['Fix @/a.ts', 'Not there', 'Now test it', 'Go on']);
  expect(session.replies).toEqual(['Looking.', 'Done.', 'Sure.']);
  expect(session.facts.cwd).toBe('/home/dev/shop');
  expect(calls(session)).toMatchObject([
    { name: 'read_file', output: quoting, files: [{ path: 'a.ts', action: 'read' }] },
    { input: { content: '<content>1</content>' }, isError: true },
    { output: 'Saved.' },
  ]);
  expect(editsOf(calls(session)[2])).toEqual([{ path: 'a.ts', lines: ['@@', '-old', '+new'] }]);
});

test("an old task's times, tokens and models come from its other files", () => {
  const models = {
    model_usage: [
      { ts: T, model_id: 'first' },
      { ts: T + 20, model_id: 'second' },
    ],
  };
  const session = readTask(
    [task('One'), clineReply('1'), task('Two'), clineReply('2')],
    [
      request(T + 10, { tokensIn: 50, cacheReads: 40 }, { conversationHistoryIndex: -1 }),
      { ts: T + 15, say: 'text' },
      request(T + 30, { tokensOut: 7, cost: 0.5 }, { conversationHistoryIndex: 1 }),
    ],
    { [`${taskFolder(CLINE, '1')}/task_metadata.json`]: models },
  );
  expect(session.messages.map(({ time }) => Date.parse(time) - T)).toEqual([10, 15, 30, 30]);
  expect(session.messages.flatMap(({ model }) => model ?? [])).toEqual(['first', 'second']);
  expect(session.usage).toMatchObject([
    { model: 'first', tokens: { input: 50, cacheRead: 40 } },
    { model: 'second', cost: 0.5 },
  ]);
});

test("reads Roo Code's subtask, with a diff of several files, a refusal and a summary", () => {
  const block = (text) =>
    `<diff><content><![CDATA[\n<<<<<<< SEARCH\n:start_line:1\n-------\nold\n=======\n${text}\n>>>>>>> REPLACE\n]]></content></diff>`;
  const args = ['a', 'b'].map((name) => `<file><path>${name}.ts</path>${block(name)}</file>`).join('\n');
  const folder = taskFolder(ROO, 'child', '.vscode-server/data');
  const sent = [
    taskRequest(['<user_message>\nGo\n</user_message>'], environment('/a (b)', '<model>demo</model>\n')),
    clineReply(`<apply_diff>\n<args>\n${args}\n</args>\n</apply_diff>`),
    taskRequest(['[apply_diff for 2 files] Result:', 'Saved.']),
    use('1', 'execute_command', { command: 'rm a' }),
    result('1', JSON.stringify({ status: 'denied', feedback: 'Keep it' })),
    use('2', 'update_todo_list', { todos: '[x] One\n[-] Two' }),
    { role: 'user', content: 'So far', isSummary: true },
  ];
  const home = scratchHome({
    ...taskFiles(folder, sent, [request(T, { tokensIn: 50, cacheReads: 40 })]),
    [`${folder}/history_item.json`]: { parentTaskId: 'parent' },
  });
  const [session] = readStore(roo, home);
  expect(session).toMatchObject({ prompts: ['Go', 'Keep it'], facts: { cwd: '/a (b)', parent: 'parent' } });
  expect(editsOf(calls(session)[0])).toEqual(
    ['a', 'b'].map((name) => ({ path: `${name}.ts`, lines: ['@@', '-old', `+${name}`] })),
  );
  expect(calls(session)[1].isError).toBe(true);
  expect(session.parts.slice(-2)).toMatchObject([{ text: '- [x] One\n- [~] Two' }, { kind: 'compaction' }]);
  expect(session.usage).toMatchObject([{ model: 'demo', tokens: { input: 10, cacheRead: 40 } }]);
});

test('whatever is typed comes back as the prompt, even with the tags that surround it', () => {
  const piece = fc.constantFrom('word', ' ', '\n', '</task>', '<feedback>', '</user_input>', '[x] Result:');
  const typed = fc.array(piece, { maxLength: 6 }).map((pieces) => `Say ${pieces.join('')}.`);
  fc.assert(
    fc.property(typed, (text) => {
      const files = {
        ...clineSession('a', [clinePrompt(text)]),
        ...taskFiles(taskFolder(CLINE, '1'), [task(text)]),
      };
      expect(readStore(cline, scratchHome(files)).map(({ prompts }) => prompts)).toEqual([[text], [text]]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a task that two editors hold, and that a newer Cline took over, is listed once', () => {
  const old = [task('One'), clineReply('<attempt_completion><result>1</result></attempt_completion>')];
  const home = scratchHome({
    ...taskFiles(taskFolder(CLINE, '1'), old),
    ...taskFiles(taskFolder(CLINE, '1', '.config/Cursor'), old),
    ...clineSession('1', [
      ...old,
      { role: 'user', content: 'Warning: this is a legacy conversation' },
      clinePrompt('Two'),
    ]),
  });
  expect(readStore(cline, home)[0]).toMatchObject({ prompts: ['One', 'Two'], replies: ['1'] });
  const { sessions } = cliIn(home).json('list');
  expect(sessions).toMatchObject([{ ref: 'cline:1' }]);
});

test('an old task of Kilo Code has the id that its database would give it', () => {
  const home = scratchHome(taskFiles('.kilocode/cli/global/tasks/abc', [task('One')]));
  expect(readStore(kilo, home)).toMatchObject([
    { id: 'ses_migrated_a9993e364706816aba3e257178', prompts: ['One'] },
  ]);
});

test("Roo Code's commands and mentions read as they were typed", () => {
  const sent =
    "Command 'review' (see below for command content) Git commit 'abc123' (see below for commit info) and Workspace Problems (see below for diagnostics)";
  expect(readTask([task(sent)]).prompts).toEqual(['/review @abc123 and @problems']);
});

const shownWords = [
  { ts: T, say: 'text', text: 'Fix the tax' },
  request(T + 1, { tokensIn: 5 }),
  { ts: T + 2, ask: 'followup', text: '{"question":"Which?"}' },
  { ts: T + 3, say: 'user_feedback', text: 'VAT' },
  { ts: T + 4, ask: 'tool', text: '{"tool":"readFile"}' },
  { ts: T + 5, say: 'completion_result', text: 'Done.' },
];

test('a task whose messages to the model are lost is read from what was shown', () => {
  expect(readTask([], shownWords)).toMatchObject({
    id: '1',
    prompts: ['Fix the tax', 'VAT'],
    replies: ['Which?', 'Done.'],
    tokens: { input: 5 },
  });
});

test('what was shown gives way to the messages to the model, once they are written', async () => {
  const files = (sent, shown) => taskFiles(taskFolder(CLINE, '1'), sent, shown);
  const { history, home } = await historyOf([{ files: files([], shownWords.slice(0, 1)) }]);
  writeFiles(home, files([task('Fix the tax'), clineReply('Looking.')], shownWords.slice(0, 2)));
  await history.refresher.refresh();
  expect(history.list({ all: true })).toHaveLength(1);
  expect(saidIn(history, 'cline:1')).toEqual(['Fix the tax', 'Looking.']);
});
