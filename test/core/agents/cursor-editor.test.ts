import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cursor } from '../../../src/core/agents/cursor/cursor.ts';
import { editorChats } from '../../../src/core/agents/cursor/editor-chats.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { editsOf, hasFailed } from '../../../src/core/session/progress/edits.ts';
import { foundIds, historyOf, saidIn } from '../../support/history.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import {
  bubblesOf,
  callBubble,
  composerRowsOf,
  CURSOR_STATE,
  CURSOR_USER,
  STATE_SCHEMA,
  workspaceFiles,
} from '../../support/stores/cursor-editor.ts';
import { changedBy, databaseBytes, insertRows, keptRows } from '../../support/stores/database.ts';
import { fileUri } from '../../support/stores/vscode.ts';

const HEADERS = 'CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT)';
const state = (...rows) => ({ [CURSOR_STATE]: databaseBytes(STATE_SCHEMA, ...rows) });
const read = (files) => readStore(cursor, scratchHome(files));
const values = (rows) => ({ cursorDiskKV: Object.entries(rows).map(([key, value]) => ({ key, value })) });
const written = ({ parts }) =>
  parts
    .flatMap((part) => (part.type === 'tool' && !hasFailed(part) ? editsOf(part) : []))
    .map(({ path: file, lines }) => [file, lines.filter((line) => /^[-+]/.test(line))]);

test("a chat is in its own list's order, and bubbles that the list lacks were abandoned", () => {
  const { cursorDiskKV } = composerRowsOf(
    'a',
    [
      {
        type: 1,
        text: 'Fix the tax',
        modelInfo: { modelName: 'gpt-5' },
        context: { selections: [{ text: 'rate = 1' }] },
      },
      { type: 2, thinking: { text: 'Hm' }, text: 'Fixed.', tokenCount: { inputTokens: 90, outputTokens: 7 } },
      { type: 1, text: 'The build has finished', isSimulatedMsg: true },
    ],
    { name: 'Tax' },
  );
  const others = values({
    'bubbleId:a:old': Buffer.from(JSON.stringify({ type: 1, text: 'Fix the tacks' })),
    'bubbleId:a:gone': null,
    'bubbleId:a:bad': '{"type":',
    'composerData:deleted': null,
    'composerData:': { conversation: bubblesOf(['No id']) },
  });
  const [session, ...rest] = read(state(others, { cursorDiskKV: cursorDiskKV.toReversed() }));
  expect(rest).toEqual([]);
  expect(session).toMatchObject({
    prompts: ['Fix the tax'],
    replies: ['Fixed.'],
    damaged: 1,
    facts: { name: 'Tax' },
  });
  expect(session.usage).toMatchObject([{ model: 'gpt-5', tokens: { input: 90, output: 7 } }]);
  expect(session.otherMessages).toMatchObject([{ parts: [{ text: 'Fix the tacks' }] }]);
});

test('edits are found in each form that builds have recorded', () => {
  const edit = (file, call) =>
    callBubble('edit_file_v2', { params: { relativeWorkspacePath: file }, ...call });
  const uri = { ...fileUri('/e'), external: 'file:///e' };
  const bubbles = [
    edit('/a', { result: { beforeContentId: 'composer.content.1', afterContentId: 'composer.content.2' } }),
    edit('/b', {
      additionalData: {
        precomputedDiff: {
          lines: [
            { type: 'unchanged', content: 'same' },
            { type: 'added', content: 'new' },
          ],
        },
      },
    }),
    edit('c', { result: { diff: { chunks: [{ diffString: '  same\n- x\n+   y' }] } } }),
    edit('/d', { userDecision: 'rejected', rawArgs: { code_edit: 'no' } }),
    {
      type: 2,
      text: 'Try',
      codeBlocks: [
        { uri, version: 0, content: 'refused' },
        { uri, version: 1, content: 'taken' },
      ],
    },
  ];
  const chat = { codeBlockData: { 'file:///e': [{ status: 'rejected' }, { status: 'accepted' }] } };
  const contents = values({ 'composer.content.1': 'same\nold\n', 'composer.content.2': 'same\nnew\n' });
  expect(written(read(state(composerRowsOf('a', bubbles, chat), contents))[0])).toEqual([
    ['/a', ['-old', '+new']],
    ['/b', ['+new']],
    ['c', ['-x', '+  y']],
    ['/e', ['+taken']],
  ]);
});

test('commands, plans, errors and subagents', () => {
  const bubbles = [
    callBubble('run_terminal_command_v2', {
      params: { command: 'npm test', parsingResult: {} },
      result: { output: '1 failed', exitCode: 1 },
    }),
    callBubble('todo_write', { result: { finalTodos: [{ content: 'Test', status: 'completed' }] } }),
    callBubble('task_v2', { additionalData: { subagentComposerId: 'b' } }),
    { type: 2, errorDetails: { message: 'Out of requests' } },
  ];
  const child = composerRowsOf('b', bubblesOf(['Look']), { subagentInfo: { parentComposerId: 'a' } });
  const [parent, subagent] = read(state(composerRowsOf('a', bubbles), child));
  expect(parent.parts).toMatchObject([
    { input: { command: 'npm test' }, output: '1 failed', isError: true },
    { type: 'plan', text: '- [x] Test' },
    { subagent: 'b' },
    { kind: 'error', text: 'Out of requests' },
  ]);
  expect(subagent.facts).toMatchObject({ parent: 'a', relation: 'subagent' });
});

test('the folder is found wherever a build has noted it', () => {
  const chat = (id, more = {}) => composerRowsOf(id, bubblesOf(['Hi']), more);
  const workspaces = {
    ...workspaceFiles('w1', '/srv/listed', {
      'composer.composerData': { allComposers: [{ composerId: 'b' }] },
    }),
    ...workspaceFiles('w2', '/srv/headed', {}),
  };
  const header = {
    key: 'composer.composerHeaders',
    value: { allComposers: [{ composerId: 'c', workspaceIdentifier: { id: 'w2' } }] },
  };
  const folders = (files) => read({ ...workspaces, ...files }).map(({ facts }) => facts.cwd);
  expect(
    folders(
      state(
        chat('a', { workspaceIdentifier: { uri: fileUri('/srv/own') } }),
        chat('b'),
        chat('c'),
        chat('d'),
        { ItemTable: [header] },
      ),
    ),
  ).toEqual(['/srv/own', '/srv/listed', '/srv/headed', undefined]);
  const tabled = databaseBytes(`${STATE_SCHEMA} ${HEADERS}`, chat('a'), {
    composerHeaders: [{ composerId: 'a', workspaceId: 'w2' }],
  });
  expect(folders({ [CURSOR_STATE]: tabled })).toEqual(['/srv/headed']);
});

test('the chats of 2024 are read from the state of their workspace', () => {
  const tab = {
    tabId: 't',
    chatTitle: 'Sidebar',
    bubbles: [
      { type: 'user', text: 'Why?' },
      { type: 'ai', rawText: 'Because.', modelType: 'gpt-4' },
    ],
  };
  const files = workspaceFiles('w', '/srv/shop', {
    'workbench.panel.aichat.view.aichat.chatdata': { tabs: [tab] },
    'composer.composerData': {
      allComposers: [
        { composerId: 'a', conversation: bubblesOf(['Hi', 'Hello.']) },
        { composerId: 'listed' },
        { conversation: bubblesOf(['No id']) },
      ],
    },
  });
  const moved = values({ 'composerData:b': { conversation: bubblesOf(['Inline', 'Yes.']) } });
  expect(read({ ...files, ...state(moved) })).toMatchObject([
    { id: 'b', prompts: ['Inline'] },
    { id: 'a', replies: ['Hello.'], facts: { cwd: '/srv/shop' } },
    { id: 't', replies: ['Because.'], facts: { name: 'Sidebar', model: 'gpt-4' } },
  ]);
});

test("nothing is kept but the chat's own rows, without its keys", () => {
  const call = callBubble('edit_file_v2', { result: { afterContentId: 'other' } });
  const rows = composerRowsOf('a', [...bubblesOf(['Feed the marmot']), call], {
    blobEncryptionKey: 'private',
  });
  const home = scratchHome(
    state(rows, values({ other: 'private', 'bubbleId:ab:1': { text: 'private' } }), {
      ItemTable: [{ key: 'cursorAuth/accessToken', value: 'private' }],
    }),
  );
  expect(keptRows(editorChats, home)).toContain('marmot');
  expect(keptRows(editorChats, home)).not.toContain('private');
});

test('a change to the database has only the chat that it concerns read again', () => {
  const filler = values(Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`agentKv:${at}`, 'x'])));
  const home = scratchHome(
    state(composerRowsOf('old', bubblesOf(['Hi'])), filler, composerRowsOf('new', bubblesOf(['Hi', 'Hel']))),
  );
  const db = new Database(path.join(home, CURSOR_STATE));
  onTestFinished(() => db.close());
  const set = (key, field, value) => () =>
    void db.run('UPDATE cursorDiskKV SET value = json_set(value, ?, ?) WHERE key = ?', field, value, key);
  const changed = (change) => changedBy(editorChats, home, change);
  expect(
    changed(() =>
      insertRows(db, { ItemTable: [{ key: 'layout', value: '1' }], ...values({ 'checkpointId:1': 'x' }) }),
    ),
  ).toEqual([]);
  expect(changed(set('bubbleId:new:b1', '$.text', 'Hello.'))).toEqual(['new']);
  expect(changed(set('composerData:old', '$.name', 'Renamed'))).toEqual(['old']);
  expect(changed(() => insertRows(db, values({ 'bubbleId:old:b1': { type: 2 } })))).toEqual(['old']);
});

test('a chat that also has a transcript is listed once, with what its tools answered', async () => {
  const rows = composerRowsOf('a', [
    ...bubblesOf(['Test it']),
    callBubble('run_terminal_cmd', { result: { output: 'quokka' } }),
  ]);
  const transcript = [{ role: 'user', message: { content: '<user_query>Test it</user_query>' } }];
  const { history } = await historyOf([
    { files: { ...state(rows), '.cursor/projects/shop/agent-transcripts/a/a.jsonl': transcript } },
  ]);
  expect(history.list({ all: true })).toMatchObject([{ ref: 'cursor:a' }]);
  expect([...history.transcript('cursor:a')].at(-1).parts).toMatchObject([{ output: 'quokka' }]);
  expect(cursor.resume({ id: 'a', format: editorChats.name })).toHaveProperty('refused');
});

test('answers to its questions are prompts', () => {
  const options = [
    { id: 'x', label: 'Postgres' },
    { id: 'y', label: 'SQLite' },
  ];
  const asked = (more) =>
    callBubble('ask_question', { params: { questions: [{ id: 'q', options }] }, ...more });
  const bubbles = [
    asked({ result: { answers: [{ questionId: 'q', selectedOptionIds: ['y'] }] } }),
    asked({
      result: { answers: [{ questionId: 'q' }] },
      additionalData: { freeformTexts: { q: 'Neither' } },
    }),
    asked({ additionalData: { currentSelections: { q: ['x'] } } }),
  ];
  expect(read(state(composerRowsOf('a', bubbles)))[0].prompts).toEqual(['SQLite', 'Neither']);
});

function rewrite(home, file, table, from, to) {
  const db = new Database(path.join(home, file));
  db.exec(`UPDATE ${table} SET value = replace(value, '${from}', '${to}')`);
  db.close();
}

test('a change that keeps its length is read and kept', async () => {
  const { history, home } = await historyOf([
    {
      files: state(
        composerRowsOf('a', bubblesOf(['Feed the marmot', 'Fed.'])),
        composerRowsOf('b', bubblesOf(['Hi'])),
      ),
    },
  ]);
  rewrite(home, CURSOR_STATE, 'cursorDiskKV', 'marmot', 'quokka');
  expect(await history.refresher.catchUp()).toMatchObject({ changed: 1 });
  expect(foundIds(history, 'quokka')).toEqual(['a']);
  fs.rmSync(path.join(home, CURSOR_STATE));
  await history.refresher.refresh({ rebuild: true });
  expect(saidIn(history, 'cursor:a')).toEqual(['Feed the quokka', 'Fed.']);
});

test('a large database is compared in the background, an hour after it last was', async () => {
  const filler = values(
    Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`agentKv:${at}`, 'x'.repeat(4000)])),
  );
  const { history, home } = await historyOf([
    { files: state(composerRowsOf('a', bubblesOf(['Feed the marmot'])), filler) },
  ]);
  const { refresher } = history;
  const background = vi
    .spyOn(refresher, 'refreshInBackground')
    .mockImplementation(() => refresher.refreshUnlessQueued());
  rewrite(home, CURSOR_STATE, 'cursorDiskKV', 'marmot', 'capybara');
  await refresher.catchUp();
  expect(background).not.toHaveBeenCalled();
  vi.setSystemTime(Date.now() + 61 * 60_000);
  onTestFinished(() => void vi.useRealTimers());
  await refresher.catchUp();
  expect(foundIds(history, 'capybara')).toEqual(['a']);
});

test("a chat that changes in its workspace's state is read again, and the others stay", async () => {
  const files = (id, text) =>
    workspaceFiles(id, '/srv/shop', {
      'composer.composerData': { allComposers: [{ composerId: id, conversation: bubblesOf([text]) }] },
    });
  const { history, home } = await historyOf([
    { files: { ...files('a', 'Feed the marmot'), ...files('b', 'Hi') } },
  ]);
  rewrite(home, `${CURSOR_USER}/workspaceStorage/a/state.vscdb`, 'ItemTable', 'marmot', 'quokka');
  expect(await history.refresher.catchUp()).toMatchObject({ changed: 1 });
  expect(foundIds(history, 'quokka')).toEqual(['a']);
  expect(history.list({ all: true })).toHaveLength(2);
});
