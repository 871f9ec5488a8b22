import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude } from '../../../src/core/agents/claude/claude.ts';
import { readStore } from '../../support/read-store.ts';
import { jsonLines, scratchHome, uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const TALK = ['Rename the ledger', 'Renamed it.', 'Now export it', 'Exported.'];
const read = (files) => readStore(claude, scratchHome(files));
const readRows = (store, rows: unknown = store.rows) => read({ [store.file]: rows })[0];
const promptRow = (id, parentUuid, content, more = {}) => ({
  type: 'user',
  uuid: id,
  parentUuid,
  message: { role: 'user', content },
  ...more,
});

describe('files as they are found', () => {
  const store = claudeStore(1, TALK);
  const text = jsonLines(store.rows);
  const [first, ...rest] = store.rows;

  test.each([
    ['padded with NULs', text + '\0'.repeat(5000), 0],
    ['saved on Windows', `\ufeff${text.replaceAll('\n', '\r\n')}`, 0],
    ['without a last line end', text.trimEnd(), 0],
    ['with a line still being written', `${text}{"type":"user","mess`, 0],
    ['with records of unknown kinds', [first, { type: 'novel', message: 3 }, 'null', '[]', '', ...rest], 0],
    ['with a line that is no JSON', [first, 'garbage', ...rest], 1],
    ['with a record glued to a torn one', [first, `{"type":"assistant","message":{"id${jsonLines(rest)}`], 1],
    ['with a parent that is missing', store.rows.with(2, { ...store.rows[2], parentUuid: uuid(77) }), 0],
  ])('a transcript %s reads whole', (_name, content, damaged) => {
    expect(readRows(store, content)).toMatchObject({
      prompts: [TALK[0], TALK[2]],
      replies: [TALK[1], TALK[3]],
      damaged,
    });
  });

  test('a line separator or half an emoji stays inside its prompt', () => {
    const session = readRows(claudeStore(1, ['one\u2028two \ud83d', 'Fine.']));
    expect(session).toMatchObject({ prompts: ['one\u2028two \ud83d'], title: 'one two \ufffd' });
  });

  test('the folder is the first one recorded, whatever the name of the project folder', () => {
    const moved = claudeStore(1, TALK, { cwd: '/srv/a_b' });
    moved.rows[3].cwd = '/srv/a_b/deeper';
    const sessions = read({ ...moved.files, ...claudeStore(2, TALK, { cwd: '/srv/a.b' }).files });
    expect(sessions.map(({ facts }) => facts.cwd)).toEqual(['/srv/a_b', '/srv/a.b']);
  });

  test('a linked project folder and CLAUDE_CONFIG_DIR are followed', () => {
    const home = scratchHome({ [`elsewhere/${store.id}.jsonl`]: store.rows, 'work/projects/.keep': '' });
    fs.symlinkSync('../../elsewhere', path.join(home, 'work/projects/-shop'));
    expect(readStore(claude, home)).toEqual([]);
    expect(readStore(claude, home, { CLAUDE_CONFIG_DIR: path.join(home, 'work') })[0].id).toBe(store.id);
  });
});

test('a name from a person wins over a later suggestion, which wins over the first prompt', () => {
  const store = claudeStore(1, [TALK[0], 'long '.repeat(80_000), TALK[2], 'longer '.repeat(80_000)]);
  const suggestion = { type: 'ai-title', aiTitle: 'Suggested' };
  const names = ['Early name', 'My name'].map((customTitle) => ({ type: 'custom-title', customTitle }));
  expect(readRows(store).title).toBe(TALK[0]);
  expect(readRows(store, [...store.rows, suggestion]).title).toBe('Suggested');
  expect(readRows(store, [...store.rows.toSpliced(2, 0, ...(names as never[])), suggestion]).title).toBe(
    'My name',
  );
});

test('only what a person typed is a prompt', () => {
  const store = claudeStore(1, []);
  const contents = [
    ['<command-name>/model</command-name><command-args>fast</command-args>'],
    ['<local-command-stdout>Set</local-command-stdout>'],
    ['House rules', { isMeta: true }],
    ['What came before', { isCompactSummary: true }],
    ['<bash-input>ls</bash-input>'],
    ['[Request interrupted by user]'],
    ['<task-notification>done</task-notification> Read the file.'],
    ['<ide_selection>let a</ide_selection>\nWhat is this?'],
  ] as const;
  const rows = contents.map(([content, more], at) =>
    promptRow(`r${at}`, at ? `r${at - 1}` : null, content, more),
  );
  const queued = {
    type: 'attachment',
    uuid: 'q',
    parentUuid: 'r7',
    attachment: { type: 'queued_command', prompt: 'And that?' },
  };
  const session = readRows(store, [...rows, queued]);
  expect(session).toMatchObject({ prompts: ['What is this?', 'And that?'], title: 'What is this?' });
  expect(session.parts).toContainEqual({ type: 'notice', kind: 'command', text: '/model fast' });
});

test('reasoning, plans, images, and calls with their results, diffs and files', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const todos = [{ content: 'Check totals', status: 'completed' }];
  const reply = [
    { type: 'thinking', thinking: 'Hmm' },
    ...claudeCall('t0', 'TodoWrite', { todos }),
    ...claudeCall('t1', 'Edit', { file_path: '/a.ts' }),
  ];
  const store = claudeStore(1, [
    [{ type: 'text', text: 'See' }, image],
    reply,
    claudeResult('t1', 'Updated'),
  ]);
  const structuredPatch = [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ['-a', '+b'] }];
  Object.assign(store.rows[2], { toolUseResult: { filePath: '/a.ts', structuredPatch } });
  const session = readRows(store);
  expect(session.parts).toMatchObject([
    { type: 'text', text: 'See' },
    { type: 'image', mediaType: 'image/png', data: 'AAAA' },
    { type: 'reasoning', text: 'Hmm' },
    { type: 'plan', steps: [{ text: 'Check totals', status: 'completed' }] },
    { type: 'tool', name: 'Edit', output: 'Updated', diff: '--- /a.ts\n+++ /a.ts\n@@ -1,1 +1,1 @@\n-a\n+b' },
  ]);
  expect(session.files).toEqual([{ path: '/a.ts', action: 'edit' }]);
});

test('parallel calls are all shown, and their reply is counted once', () => {
  const store = claudeStore(1, ['Do both']);
  const usage = { input_tokens: 7, output_tokens: 3, cache_read_input_tokens: 2 };
  const call = (id, parentUuid) => ({
    type: 'assistant',
    uuid: id,
    parentUuid,
    message: { id: 'one', usage, content: claudeCall(id, 'Bash', { command: id }) },
  });
  const done = {
    type: 'assistant',
    uuid: 'end',
    parentUuid: 'ra',
    message: { id: 'two', content: 'Both done.' },
  };
  const results = [
    promptRow('rb', 'b', claudeResult('b', 'out b')),
    promptRow('ra', 'a', claudeResult('a', 'out a')),
  ];
  const session = readRows(store, [
    ...store.rows,
    call('a', store.rows[0].uuid),
    call('b', 'a'),
    ...results,
    done,
  ]);
  expect(session.parts.map((part) => part.output ?? part.text)).toEqual([
    'Do both',
    'out a',
    'out b',
    'Both done.',
  ]);
  expect(session.tokens).toEqual({ input: 7, output: 3, cacheRead: 2, cacheWrite: 0 });
});

describe('the current branch', () => {
  const store = claudeStore(1, TALK);
  const other = promptRow('other', store.rows[1].uuid, 'Import it instead');

  test('leaves out what was rewound, which stays readable', () => {
    const session = readRows(store, [...store.rows, other]);
    expect(session.prompts).toEqual([TALK[0], 'Import it instead']);
    expect(session.otherMessages.map(({ branch }) => branch)).toEqual(['abandoned', 'abandoned']);
  });

  test('is the one that the agent would resume, when two writers branched the file', () => {
    const pin = (leafUuid) => ({ type: 'last-prompt', leafUuid });
    expect(readRows(store, [...store.rows, pin(store.rows[2].uuid), other]).replies).toEqual([
      TALK[1],
      TALK[3],
    ]);
    expect(
      readRows(store, [...store.rows, pin(store.rows[2].uuid), other, pin(uuid(0))]).prompts.at(-1),
    ).toBe('Import it instead');
  });

  test('reaches back across a compaction', () => {
    const boundary = {
      type: 'system',
      subtype: 'compact_boundary',
      uuid: 'cut',
      parentUuid: null,
      logicalParentUuid: store.rows[3].uuid,
    };
    expect(readRows(store, [...store.rows, boundary, promptRow('next', 'cut', 'Go on')]).prompts).toEqual([
      TALK[0],
      TALK[2],
      'Go on',
    ]);
  });

  test('is not taken over by a subagent written into the same file', () => {
    const session = readRows(store, [
      ...store.rows,
      promptRow('side', null, 'Look around', { isSidechain: true }),
    ]);
    expect(session).toMatchObject({ prompts: [TALK[0], TALK[2]], otherMessages: [{ branch: 'subagent' }] });
  });
});

test('forks and subagents name their parent, and headless runs are scripted', () => {
  const parent = claudeStore(1, TALK, { extra: { entrypoint: 'sdk-cli' } });
  const branched = claudeStore(2, TALK, { extra: { forkedFrom: { sessionId: parent.id } } });
  const copied = claudeStore(3, TALK, { extra: { requestSessionId: parent.id } });
  const subagent = {
    [parent.file.replace('.jsonl', '/subagents/agent-a1.jsonl')]: claudeStore(1, TALK, {
      extra: { isSidechain: true },
    }).rows,
  };
  expect(read({ ...parent.files, ...branched.files, ...copied.files, ...subagent })).toMatchObject([
    { id: parent.id, facts: { scripted: true, branch: 'main', model: 'demo' } },
    { facts: { parent: parent.id, relation: 'fork' } },
    { facts: { parent: parent.id, relation: 'fork' } },
    { id: 'a1', prompts: [TALK[0], TALK[2]], facts: { parent: parent.id, relation: 'subagent' } },
  ]);
});

test('reads the prompts of a session that is only in the list of prompts', () => {
  const typed = (display, timestamp, more = {}) => ({
    display,
    timestamp,
    project: '/home/dev/shop',
    sessionId: uuid(7),
    ...more,
  });
  const pasted = { pastedContents: { 1: { id: 1, type: 'text', content: 'a trace' } } };
  const rows = [
    typed('Feed the marmot', 1_770_000_000_000),
    typed('See [Pasted text #1]', 1_770_000_001_000, pasted),
  ];
  expect(readStore(claude, scratchHome({ '.claude/history.jsonl': rows }))).toMatchObject([
    { id: uuid(7), format: 'prompt-history', prompts: ['Feed the marmot', expect.stringContaining('See ')] },
  ]);
});
