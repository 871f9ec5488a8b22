import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chats } from '../../../src/core/agents/cursor/chats.ts';
import { cursor } from '../../../src/core/agents/cursor/cursor.ts';
import { bytesField } from '../../../src/core/agents/toolkit/protobuf.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { cursorChat, cursorStore, cursorTurns, protobufField } from '../../support/stores/cursor.ts';
import { changedBy } from '../../support/stores/database.ts';

const read = (messages, options) =>
  readStore(cursor, scratchHome({ '.cursor/chats/w/a/store.db': cursorChat(messages, options) }))[0];

test('reads a chat in the order of its root, repeats included', () => {
  const { id, files } = cursorStore(1, ['Go on', 'Uno', 'Go on', 'Dos'], { cwd: '/srv/my shop' });
  const sessions = readStore(cursor, '/nowhere', cursor.homeEnv(`${scratchHome(files)}/.cursor`));
  expect(sessions).toMatchObject([
    {
      id,
      title: 'Go on',
      prompts: ['Go on', 'Go on'],
      replies: ['Uno', 'Dos'],
      facts: { cwd: '/srv/my shop' },
    },
  ]);
});

test('does not take its own reading for a change', () => {
  const home = scratchHome(cursorStore(1, ['Why']).files);
  expect(changedBy(chats, home, () => readStore(cursor, home))).toEqual([]);
});

test.skipIf(process.platform === 'win32')('does not hold a file open for each chat', () => {
  const chat = cursorChat(cursorTurns(['Why']));
  const files = Array.from({ length: 50 }, (_, n) => [`.cursor/chats/w/${n}/store.db`, n > 0 ? chat : '']);
  const home = scratchHome(Object.fromEntries(files));
  const before = fs.readdirSync('/dev/fd').length;
  expect(readStore(cursor, home).flatMap((session) => session.prompts)).toHaveLength(49);
  expect(fs.readdirSync('/dev/fd').length - before).toBeLessThan(10);
});

test('reads reasoning, calls, plans and the header, and hides what was injected', () => {
  const call = (toolName, args) => ({ type: 'tool-call', toolCallId: toolName, toolName, args });
  const session = read(
    [
      { role: 'system', content: 'You are an agent' },
      { role: 'user', content: '<user_info>\nOS: linux\n</user_info>' },
      ...cursorTurns(['Fix it']),
      {
        role: 'assistant',
        content: [
          { type: 'reasoning', text: 'Hmm' },
          call('Read', { path: 'a.ts' }),
          call('TodoWrite', { todos: [{ content: 'Test' }] }),
        ],
      },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'Read', result: 'let a' }] },
    ],
    { header: { name: 'Fixing', lastUsedModel: 'demo', subagentInfo: { parentAgentId: 'z' } } },
  );
  expect(session).toMatchObject({
    title: 'Fixing',
    facts: { model: 'demo', parent: 'z', relation: 'subagent' },
  });
  expect(session.parts).toMatchObject([
    { type: 'context' },
    { text: 'Fix it' },
    { type: 'reasoning' },
    { output: 'let a' },
    { type: 'plan' },
  ]);
});

test('keeps archived turns once, and sets unlisted ones aside', () => {
  const summary = { role: 'user', content: 'So far' };
  const session = read([summary, ...cursorTurns(['Two', 'Dos', 'Three', 'Dos'])], {
    archives: [{ messages: cursorTurns(['One', 'Uno', 'Two', 'Dos']), summary }],
    unlisted: cursorTurns(['Oops']),
  });
  expect(session.parts.map((part) => part.kind ?? part.text)).toEqual([
    'One',
    'Uno',
    'Two',
    'Dos',
    'compaction',
    'Three',
    'Dos',
  ]);
  expect(session.otherMessages).toMatchObject([{ branch: 'abandoned', parts: [{ text: 'Oops' }] }]);
});

test('takes the messages of a chat whose root is missing', () => {
  expect(read(cursorTurns(['Why']), { header: { latestRootBlobId: 'dead' } }).prompts).toEqual(['Why']);
});

test('finds a protobuf field among others, whatever follows', () => {
  const fields = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 20 }), fc.uint8Array({ maxLength: 300, size: 'max' })),
  );
  fc.assert(
    fc.property(fields, fc.uint8Array(), (given, damage) => {
      const message = Buffer.concat([
        Buffer.from([0x10, 0xff, 0x01]),
        ...given.map(([field, bytes]) => protobufField(field, bytes)),
        damage,
      ]);
      const wanted = given.flatMap(([field, bytes]) => (field === 1 ? [Buffer.from(bytes)] : []));
      expect(bytesField(message, 1).slice(0, wanted.length)).toEqual(wanted);
    }),
    { seed: 1 },
  );
});

test('reads transcripts, and finds the folder that a project is named after', () => {
  const home = scratchHome({ 'my/other/file': '', 'my_shop/v1.2/file': '' });
  const folder = `.cursor/projects/${`${home}/my_shop/v1.2`.replace(/[^a-z\d]+/gi, '-').slice(1)}/agent-transcripts`;
  const lines = (...texts) => cursorTurns(texts).map(({ role, content }) => ({ role, message: { content } }));
  writeFiles(home, {
    [`${folder}/a/a.jsonl`]: lines('Why', 'Because'),
    [`${folder}/a/subagents/b.jsonl`]: lines('Count'),
  });
  expect(readStore(cursor, home)).toMatchObject([
    { id: 'a', prompts: ['Why'], replies: ['Because'], facts: { cwd: `${home}/my_shop/v1.2` } },
    { id: 'b', facts: { parent: 'a', relation: 'subagent' } },
  ]);
});

test('reads text transcripts', () => {
  const lines = [
    'user:',
    '<attached_files>',
    'a.ts',
    '</attached_files>',
    '<user_query>',
    'Why',
    '',
    'so slow',
    '</user_query>',
    '',
    'assistant:',
    '[Thinking] Hmm',
    '[Tool call] Grep',
    '  pattern: slow',
    '[Tool result]',
    '  a.ts:1',
    'Because',
  ];
  const [session] = readStore(
    cursor,
    scratchHome({ '.cursor/projects/gone/agent-transcripts/a.txt': lines.join('\r\n') }),
  );
  expect(session.parts).toMatchObject([
    { type: 'context' },
    { type: 'text', text: 'Why\n\nso slow' },
    { type: 'reasoning', text: 'Hmm' },
    { name: 'Grep', input: 'pattern: slow' },
    { name: 'Grep', output: 'a.ts:1' },
    { type: 'text', text: 'Because' },
  ]);
});

test('resumes a chat, but not a transcript', () => {
  expect(cursor.resume({ id: 'a', format: 'chats' })).toEqual(['--resume', 'a']);
  expect(cursor.resume({ id: 'a', format: 'transcripts' })).toHaveProperty('refused');
});

test('a text transcript reads the same whether or not the next line is in sight', () => {
  const line = fc.constantFrom(
    'user:',
    'assistant:',
    '<user_query>',
    '</user_query>',
    ' end</user_query>',
    '<attached_files>',

    '[Thinking] Hmm',
    '[Tool call] Grep',
    '[Tool result]',
    'said',
    '',
    ' ',
    '  indented',
    ` ${'long'.repeat(1100)}`,
  );
  const home = scratchHome();
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30, size: 'max' }), (lines) => {
      writeFiles(home, {
        '.cursor/projects/gone/agent-transcripts/a.txt': ['user:', 'Hi', ...lines].join('\n'),
      });
      // It fails if reading line by line gives anything else.
      expect(readStore(cursor, home)[0].prompts[0]).toMatch(/^Hi/);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a transcript from outside any workspace is found, and its to-do list is whole after a merge', () => {
  const write = (input) => ({
    role: 'assistant',
    message: { content: [{ type: 'tool_use', name: 'TodoWrite', input }] },
  });
  const rows = [
    write({
      todos: [
        { id: '1', content: 'Count' },
        { id: '2', content: 'Sort' },
      ],
    }),
    write({ merge: true, todos: [{ id: '1', status: 'completed' }] }),
  ];
  const [session] = readStore(cursor, scratchHome({ '.cursor/projects/agent-transcripts/a/a.jsonl': rows }));
  expect([session.id, session.facts.cwd, session.parts.at(-1).text]).toEqual([
    'a',
    undefined,
    '- [x] Count\n- [ ] Sort',
  ]);
});
