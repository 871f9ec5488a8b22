import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chatRows } from '../../../src/core/agents/vscode/replay.ts';
import { vscode } from '../../../src/core/agents/vscode/vscode.ts';
import { editsOf, hasFailed } from '../../../src/core/session/progress/edits.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf } from '../../support/history.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { STATE_SCHEMA } from '../../support/stores/cursor-editor.ts';
import { databaseBytes, keptRows } from '../../support/stores/database.ts';
import {
  fileUri,
  resultWith,
  shownCall,
  VS_CODE,
  vscodeFiles,
  vscodeLog,
  vscodeRequest,
  vscodeStore,
} from '../../support/stores/vscode.ts';

const readFiles = (files) => readStore(vscode, scratchHome(files));
const readLog = (log) => readFiles(vscodeFiles(1, log).files)[0];
const read = (...requests) => readLog(vscodeLog(requests));
const toolsOf = ({ parts }) => parts.filter(({ type }) => type === 'tool');
const written = (session) =>
  toolsOf(session)
    .flatMap((call) => (hasFailed(call) ? [] : editsOf(call)))
    .map(({ path: file, lines }) => [file, lines.filter((line) => /^[-+]/.test(line))]);
const editGroup = (file, ...texts) => ({
  kind: 'textEditGroup',
  uri: fileUri(file),
  edits: texts.map((text) => [{ text }]),
});

test('later lines change earlier turns, and an edited prompt leaves its turn on another branch', () => {
  const session = readLog([
    ...vscodeLog([vscodeRequest(1, 'Fix the tax', 'Look'), vscodeRequest(2, 'Wrong turn', 'Oh')], {
      customTitle: 'Old',
    }),
    { kind: 2, k: ['requests', 0, 'response'], i: 0, v: [{ value: 'Looked at ' }] },
    {
      kind: 2,
      k: ['requests', 0, 'response'],
      v: [{ kind: 'inlineReference', inlineReference: fileUri('/a/tax.ts') }, { value: '.' }],
    },
    { kind: 2, k: ['requests'], i: 1, v: [vscodeRequest(3, 'Test it', 'Done.')] },
    { kind: 3, k: ['customTitle'] },
    { kind: 1, k: ['computedTitle'], v: 'Tax' },
  ]);
  expect(session).toMatchObject({
    prompts: ['Fix the tax', 'Test it'],
    replies: ['Looked at `tax.ts`.', 'Done.'],
  });
  expect(session.facts).toMatchObject({ suggestedTitle: 'Tax', cwd: '/home/dev/shop' });
  expect(session.facts.name).toBeUndefined();
  expect(session.otherMessages.map(({ parts }) => parts[0].text)).toEqual(['Wrong turn', 'Oh']);
});

test('a document, however it is laid out, and a snapshot give the requests that a plain parse gives', () => {
  const property = fc.property(
    fc.array(fc.dictionary(fc.string(), fc.jsonValue())),
    fc.jsonValue(),
    fc.nat(2),
    (made, other, indent) => {
      const requests = JSON.parse(JSON.stringify(made));
      const chat = { before: [other, { requests: [{}] }], requests, after: other };
      for (const [text, isLog] of [
        [`\ufeff${JSON.stringify(chat, null, indent)}`, false],
        [JSON.stringify({ kind: 0, v: chat }), true],
      ] as const) {
        const rows = [...chatRows(Buffer.from(text), isLog)];
        expect(rows.slice(0, -1).map(({ row }) => row)).toEqual(requests);
        expect(JSON.stringify(rows.at(-1).row.after)).toBe(JSON.stringify(other));
      }
    },
  );
  fc.assert(property, { seed: 21, numRuns: 50 });
});

test('a bad line costs only itself, an unfinished one nothing, and no path reaches a prototype', () => {
  const [snapshot, first, second] = vscodeLog([vscodeRequest(1, 'One'), vscodeRequest(2, 'Two')]).map(
    (line) => JSON.stringify(line),
  );
  const readLines = (...lines) => readFiles({ [vscodeFiles(1, []).file]: lines.join('\n') })[0];
  expect(readLines(snapshot, first, second.slice(0, 50))).toMatchObject({ prompts: ['One'], damaged: 0 });
  const hostile = [
    '{"kind":1,"k":["__proto__","polluted"],"v":1}',
    '{"kind":1,"k":["requests","length"],"v":1e9}',
  ];
  expect(readLines(snapshot, first, '{"kind":1,', ...hostile, second)).toMatchObject({
    prompts: ['One', 'Two'],
    damaged: 1,
  });
  expect({}).not.toHaveProperty('polluted');
});

test('a document that was cut short keeps its whole requests', () => {
  const text = JSON.stringify({ requests: [vscodeRequest(1, 'One'), vscodeRequest(2, 'Two')] });
  const [session] = readFiles({
    [`${VS_CODE}/globalStorage/emptyWindowChatSessions/a.json`]: text.slice(0, -40),
  });
  expect(session).toMatchObject({ id: 'a', prompts: ['One'], damaged: 1 });
});

test('only what was typed is a prompt', () => {
  const variables = [
    { kind: 'file', name: 'tax.ts', value: fileUri('/a/tax.ts') },
    { kind: 'file', id: 'vscode.implicit.viewport', name: 'open.ts', value: { uri: fileUri('/a/open.ts') } },
    { kind: 'image', mimeType: 'image/png', value: { 0: 104, 1: 105 } },
  ];
  const session = read(
    vscodeRequest(1, 'Fix the tax', 'Ok', { variableData: { variables } }),
    vscodeRequest(2, '@agent Continue: "Continue to iterate?"', 'Ok', { confirmation: 'Continue' }),
    vscodeRequest(3, '[Terminal 1 notification: command completed]', 'Ok', { isSystemInitiated: true }),
    vscodeRequest(4, '/compact'),
  );
  expect(session.prompts).toEqual(['Fix the tax']);
  expect(session.messages[0].parts.slice(1)).toEqual([
    { type: 'context', label: 'tax.ts', text: '/a/tax.ts' },
    { type: 'image', mediaType: 'image/png', data: 'aGk=' },
  ]);
});

test('each call is read once, with its arguments and result, whether or not the panel shares its id', () => {
  const calls = [
    { id: 'c1', name: 'grep_search', input: { query: 'tax' }, output: 'tax.ts' },
    { id: 'c2', name: 'run_in_terminal', input: { command: 'npm test' }, output: '1 failed' },
    { id: 'c3', name: 'read_file', input: { filePath: '/a/tax.ts' } },
  ];
  const turn = resultWith(calls);
  const leaves = [{ text: 'line 1' }, { children: [{ text: 'line 2', lineBreakBefore: true }] }];
  Object.assign(turn.result.metadata.toolCallResults['c3__vscode-1'], {
    content: [{ value: { node: { children: leaves } } }],
  });
  const failed = { toolSpecificData: { terminalCommandState: { exitCode: 1 } } };
  const items = [
    shownCall('copilot_findTextInFiles', 'other'),
    shownCall('run_in_terminal', 'c2', failed),
    { value: 'Done.' },
  ];
  const session = read(vscodeRequest(1, 'Go', items, turn));
  expect(session.parts.slice(1)).toMatchObject([
    { name: 'grep_search', input: { query: 'tax' }, output: 'tax.ts' },
    { name: 'run_in_terminal', isError: true },
    { name: 'read_file', output: 'line 1\nline 2', files: [{ path: '/a/tax.ts', action: 'read' }] },
    { text: 'Done.' },
  ]);
});

test('every kind of edit is found once, and one that failed is not', () => {
  const replace = (filePath, oldString, newString) => ({ filePath, oldString, newString });
  const calls = [
    { id: 'c1', name: 'replace_string_in_file', input: replace('/a', 'x', 'y') },
    {
      id: 'c2',
      name: 'multi_replace_string_in_file',
      input: { replacements: [replace('/b', '1', '2'), replace('/c', '3', '4'), replace('/b', '5', '6')] },
    },
    { id: 'c3', name: 'insert_edit_into_file', input: { filePath: '/d', code: 'new' } },
    {
      id: 'c4',
      name: 'apply_patch',
      input: { input: '*** Begin Patch\n*** Add File: /e\n+made\n*** End Patch' },
    },
    {
      id: 'c5',
      name: 'replace_string_in_file',
      input: replace('/f', 'x', 'y'),
      output: 'String replacement failed: no match',
    },
  ];
  const fence = { value: '\n```\n' };
  const items = [
    ...calls.map(({ name, id }) => shownCall(name, id)),
    fence,
    editGroup('/A', 'y'),
    fence,
    editGroup('/g', 'one', '\ntwo'),
  ];
  const session = read(vscodeRequest(1, 'Go', items, resultWith(calls)));
  expect(written(session)).toEqual([
    ['/a', ['-x', '+y']],
    ['/b', ['-1', '+2', '-5', '+6']],
    ['/c', ['-3', '+4']],
    ['/d', ['+new']],
    ['/e', ['+made']],
    ['/g', ['+one', '+two']],
  ]);
  expect(session.replies).toEqual([]);
});

test("a turn that was stopped has only the panel's record", () => {
  const terminal = { commandLine: { original: 'npm test' }, terminalCommandOutput: { text: 'ok' } };
  const todos = { todoList: [{ title: 'Test', status: 'in-progress' }] };
  const items = [
    shownCall('run_in_terminal', 'c1', { toolSpecificData: terminal }),
    shownCall('manage_todo_list', 'c2', { toolSpecificData: todos }),
  ];
  expect(read(vscodeRequest(1, 'Go', items, { modelState: { value: 2 } })).parts.slice(1)).toMatchObject([
    { input: { command: 'npm test' }, output: 'ok' },
    { type: 'plan', steps: [{ text: 'Test', status: 'in_progress' }] },
    { kind: 'interrupt' },
  ]);
});

test('a command that was seen while its turn ran leaves no earlier version', async () => {
  const terminal = { commandLine: { original: 'npm test' }, terminalCommandOutput: { text: 'ok' } };
  const items = [shownCall('run_in_terminal', 'c1', { toolSpecificData: terminal })];
  const log = vscodeLog([vscodeRequest(1, 'Go', items, { modelState: { value: 0 } })]);
  const store = vscodeFiles(1, log);
  const { history, home } = await historyOf([store]);
  const { result } = resultWith([
    { id: 'c1', name: 'run_in_terminal', input: { goal: 'Test', command: 'npm test' }, output: 'Ran: ok' },
  ]);
  writeFiles(home, { [store.file]: [...log, { kind: 1, k: ['requests', 0, 'result'], v: result }] });
  await history.refresher.refresh();
  expect([...history.transcript(store.ref, { allBranches: true })]).toMatchObject([
    { role: 'user' },
    { parts: [{ input: { goal: 'Test' } }] },
  ]);
});

test('tokens count for the model that answered', () => {
  const metadata = { promptTokens: 900, outputTokens: 5, resolvedModel: 'gpt-5-mini' };
  const { usage } = read(
    vscodeRequest(1, 'Go', 'Ok', { modelId: 'copilot/auto', completionTokens: 40, result: { metadata } }),
    vscodeRequest(2, 'Go', 'Ok', {
      promptTokens: 1,
      modelTotals: [{ model: 'opus', inputTokens: 100, cachedTokens: 70, outputTokens: 9 }],
    }),
  );
  expect(usage).toMatchObject([
    { model: 'gpt-5-mini', tokens: { input: 900, output: 40 } },
    { model: 'opus', tokens: { input: 30, cacheRead: 70, output: 9 } },
  ]);
});

const container = Buffer.from(JSON.stringify({ hostPath: '/home/dev/shop' })).toString('hex');

test.each([
  [{ folder: 'file:///home/dev/my%20sh%C3%B6p' }, '/home/dev/my shöp'],
  [{ folder: 'file:///c%3A/Users/dev/shop' }, 'C:\\Users\\dev\\shop'],
  [{ folder: 'file://server/share/shop' }, '\\\\server\\share\\shop'],
  [{ folder: 'vscode-remote://ssh-remote%2Bbox/srv/shop' }, '/srv/shop'],
  [{ folder: 'vscode-remote://wsl%2BUbuntu/home/dev/shop' }, '/home/dev/shop'],
  [{ folder: `vscode-remote://dev-container%2B${container}/workspaces/shop` }, '/home/dev/shop'],
  [{ workspace: 'vscode-remote://ssh-remote%2Bbox/srv/all.code-workspace' }, '/srv'],
  [{ folder: 'vscode-vfs://github/dev/shop' }, undefined],
])('the folder of %j is %s', (workspace, cwd) => {
  const { files } = vscodeStore(1, ['Hi']);
  expect(
    readFiles({ ...files, [`${VS_CODE}/workspaceStorage/w1/workspace.json`]: workspace })[0].facts.cwd,
  ).toBe(cwd);
});

test('a workspace of several folders is in the first, and has the others', () => {
  const home = scratchHome({
    ...vscodeStore(1, ['Hi']).files,
    'code/all.code-workspace':
      '{ // ours\n "folders": [{ "path": "shop" }, { "uri": "file:///srv/api" },], }',
  });
  fs.writeFileSync(
    path.join(home, VS_CODE, 'workspaceStorage/w1/workspace.json'),
    JSON.stringify({ workspace: `file://${home}/code/all.code-workspace` }),
  );
  expect(readStore(vscode, home)[0].facts).toMatchObject({
    cwd: `${home}/code/shop`,
    otherFolders: ['/srv/api'],
  });
});

test('a chat is listed once, though it is in two editors and left a document behind', async () => {
  const { files, file, ref } = vscodeStore(1, ['Feed the marmot', 'Fed.']);
  const longer = vscodeStore(1, ['Feed the marmot', 'Fed.', 'Again', 'Fed again.']).files[file];
  const remote = vscodeLog([
    vscodeRequest(1, 'Elsewhere', [{ value: 'Yes.', baseUri: fileUri('/srv/shop/') }]),
  ]);
  const { history } = await historyOf([
    {
      files: {
        ...files,
        [file.slice(0, -1)]: { requests: [vscodeRequest(1, 'Stale')] },
        [file.replace('/Code/', '/Code - Insiders/')]: longer,
        '.vscode-server/data/User/workspaceStorage/w/chatSessions/b.jsonl': remote,
      },
    },
  ]);
  expect(history.list({ all: true })).toMatchObject([
    { ref, messageCount: 4 },
    { ref: 'vscode:b', cwd: '/srv/shop' },
  ]);
});

test('no request is lost, however a later line takes it away', () => {
  const [one, two, three, four, five] = ['One', 'Two', 'Three', 'Four', 'Five'].map((text, at) =>
    vscodeRequest(at, text),
  );
  const session = readLog([
    ...vscodeLog([one]),
    { kind: 0, v: { requests: [two] } },
    { kind: 1, k: ['requests', 0], v: three },
    { kind: 1, k: ['requests'], v: [four, five] },
    { kind: 1, k: ['requests', 1, 'shouldBeRemovedOnSend'], v: { requestId: five.requestId } },
  ]);
  expect(session.prompts).toEqual(['Four']);
  expect(session.otherMessages.map(({ parts }) => parts[0].text)).toEqual(['Five', 'One', 'Two', 'Three']);
});

test('what cannot be replayed is kept as it is', () => {
  const document = JSON.stringify({
    customTitle: 'wombat',
    requests: [vscodeRequest(1, 'One'), vscodeRequest(2, 'marmot')],
  });
  const home = scratchHome({
    [`${VS_CODE}/globalStorage/emptyWindowChatSessions/a.json`]: document.slice(0, -40),
    [vscodeFiles(1, []).file]:
      '{"kind":2,"v":["quokka\n{"kind":1,"k":["requests",7,"message"],"v":"capybara"}\n',
  });
  expect(keptRows(vscode.formats[0], home)).toMatch(/wombat.*marmot[^]*quokka.*capybara/);
});

test('an empty log does not hide the document beside it', () => {
  const { file } = vscodeFiles(1, []);
  expect(
    readFiles({ [file]: '', [file.slice(0, -1)]: { requests: [vscodeRequest(1, 'One')] } }),
  ).toMatchObject([{ prompts: ['One'] }]);
});

test("early chats are read from their workspace's state, and nothing else of it is kept", async () => {
  const { id, ref, files } = vscodeStore(1, ['Moved', 'Yes.', 'And went on']);
  const chat = (sessionId, text) => ({
    sessionId,
    lastMessageDate: 1.7e12,
    requests: [{ message: { text }, response: [{ value: 'Ok' }] }],
  });
  const ItemTable = [
    { key: 'interactive.sessions', value: [chat('early', 'Feed the marmot'), chat(id, 'Moved')] },
    { key: 'secret://token', value: 'private' },
  ];
  const { history, home } = await historyOf([{ files }], {
    [`${VS_CODE}/workspaceStorage/w1/state.vscdb`]: databaseBytes(STATE_SCHEMA, { ItemTable }),
  });
  expect(history.list({ all: true })).toMatchObject([
    { ref, messageCount: 3 },
    { ref: 'vscode:early', cwd: '/home/dev/shop', messageCount: 2 },
  ]);
  expect(readStore(vscode, home).find((one) => one.id === 'early').prompts).toEqual(['Feed the marmot']);
  expect(keptRows(vscode.formats[1], home)).not.toContain('private');
});

test("a prompt file's command reads as it was typed", () => {
  const sent = 'Follow instructions in [spec.plan.prompt.md](file:///a/spec.plan.prompt.md).';
  expect(read(vscodeRequest(1, `${sent}\nFor the cart`), vscodeRequest(2, sent)).prompts).toEqual([
    '/spec.plan For the cart',
    '/spec.plan',
  ]);
});

test('the model and a call are taken from the panel where nothing else has them', () => {
  const toolSpecificData = { kind: 'simpleToolInvocation', input: '{"shellId":"2"}', output: 'stopped' };
  const more = { modelId: 'copilot/auto', result: { details: 'Raptor mini (Preview) • 1x' } };
  expect(
    read(vscodeRequest(1, 'Go', [shownCall('Stop', 'c1', { toolSpecificData })], more)).messages[1],
  ).toMatchObject({
    model: 'raptor-mini',
    parts: [{ input: { shellId: '2' }, output: 'stopped' }],
  });
});

test('doctor does not say that the editor is not installed', () => {
  expect(cliIn(scratchHome(vscodeStore(1, ['Hi']).files)).run('doctor').stdout).toContain(
    '(vscode)  history only',
  );
});

test('an early chat with a damaged id is read under a plain one', () => {
  const ItemTable = [
    { key: 'interactive.sessions', value: [{ sessionId: '../..', requests: [vscodeRequest(1, 'One')] }] },
  ];
  expect(
    readFiles({ [`${VS_CODE}/workspaceStorage/w/state.vscdb`]: databaseBytes(STATE_SCHEMA, { ItemTable }) }),
  ).toMatchObject([{ id: expect.stringMatching(/^\d+$/), prompts: ['One'] }]);
});
