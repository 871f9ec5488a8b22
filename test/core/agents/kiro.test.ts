import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { conversations, latestConversations } from '../../../src/core/agents/kiro/database.ts';
import { kiro } from '../../../src/core/agents/kiro/kiro.ts';
import { rowKeys } from '../../../src/core/agents/toolkit/rows.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { changedBy, databaseBytes, keptRows } from '../../support/stores/database.ts';
import { kiroEvent, kiroStore, kiroTurns } from '../../support/stores/kiro.ts';

describe('event logs', () => {
  const read = (events, description = {}) =>
    readStore(
      kiro,
      scratchHome({ '.kiro/sessions/cli/a.jsonl': events, '.kiro/sessions/cli/a.json': description }),
    )[0];

  test('are found under KIRO_HOME and resumed by id', () => {
    const { id, files } = kiroStore(1, ['Why', 'Because'], { cwd: '/srv' });
    const sessions = readStore(kiro, '/nowhere', kiro.homeEnv(`${scratchHome(files)}/.kiro`));
    expect(sessions).toMatchObject([{ id, prompts: ['Why'], replies: ['Because'], facts: { cwd: '/srv' } }]);
    expect(kiro.resume({ id, format: sessions[0].format })).toEqual(['chat', '--resume-id', id]);
  });

  test('give every kind of block, and what the description adds', () => {
    const blocks = (kind, content) =>
      kiroEvent(kind, { content: Object.entries(content).map(([name, data]) => ({ kind: name, data })) });
    const turns = [{ input_token_count: 3 }, { input_token_count: 4 }];
    const session = read(
      [
        blocks('Prompt', {
          text: 'Look',
          image: { format: 'png', source: { kind: 'bytes', data: [0, 0, 0] } },
        }),
        blocks('AssistantMessage', {
          thinking: { text: 'Hmm' },
          toolUse: { toolUseId: 'c', name: 'read', input: { operations: [{ mode: 'Line', path: 'a.rs' }] } },
        }),
        blocks('ToolResults', {
          toolResult: { toolUseId: 'c', status: 'error', content: [{ kind: 'text', data: 'Missing' }] },
        }),
        kiroEvent('Compaction', { summary: 'So far' }),
      ],
      {
        title: 'Looking',
        parent_session_id: 'z',
        session_state: { conversation_metadata: { user_turn_metadatas: turns } },
      },
    );
    expect(session).toMatchObject({
      title: 'Looking',
      tokens: { input: 7 },
      facts: { parent: 'z', relation: 'subagent' },
    });
    expect(session.parts).toMatchObject([
      { text: 'Look' },
      { type: 'image', data: 'AAAA' },
      { type: 'reasoning', text: 'Hmm' },
      { output: 'Missing', isError: true, files: [{ path: 'a.rs', action: 'read' }] },
      { kind: 'compaction', text: 'So far' },
    ]);
  });

  test.each([
    [kiroEvent('CancelledPrompt'), ['One', 'Two', 'Next']],
    [kiroEvent('ResetTo', { target_index: 2 }), ['One', 'Next']],
    [kiroEvent('Clear'), ['Next']],
  ])('apply $kind', (event, prompts) => {
    expect(
      read([...kiroTurns(['One', 'Uno', 'Two', 'Dos', 'Three']), event, ...kiroTurns(['Next'])]).prompts,
    ).toEqual(prompts);
  });
});

test('reads the third engine, whose summaries hide nothing and whose reverts do', () => {
  const payloads = [
    { type: 'user', content: 'One' },
    { type: 'tool_call', toolCallId: 'c', toolName: 'grep' },
    { type: 'tool_result', toolCallId: 'c', content: 'Found' },
    { type: 'tombstone', kind: 'summarization', effectiveFromMessageId: 'm0' },
    { type: 'assistant', operationType: 'Summary', content: 'So far' },
    { type: 'user', content: 'Oops' },
    { type: 'tombstone', kind: 'checkpoint_revert', effectiveFromMessageId: 'm5' },
  ];
  const home = scratchHome({
    '.kiro/sessions/1f2e/sess_a/messages.jsonl': payloads.map((payload, n) => ({ id: `m${n}`, payload })),
    '.kiro/sessions/1f2e/sess_a/session.json': { workspacePaths: ['/srv'] },
  });
  const [session] = readStore(kiro, home);
  expect(session).toMatchObject({
    facts: { cwd: '/srv' },
    parts: [{ text: 'One' }, { output: 'Found' }, { kind: 'compaction' }],
  });
  expect(kiro.resume(session)).toEqual(['chat', '--agent-engine', 'v3', '--resume-id', 'sess_a']);
});

describe('the database', () => {
  const FILE = path.relative('/', path.join(conversations.root({}, '/'), 'data.sqlite3'));
  const OLDEST =
    'CREATE TABLE auth_kv (key, value); CREATE TABLE conversations (key TEXT PRIMARY KEY, value TEXT);';
  const SCHEMA = `${OLDEST} CREATE TABLE conversations_v2 (key TEXT, conversation_id TEXT, value TEXT,
    created_at INTEGER, updated_at INTEGER, PRIMARY KEY (key, conversation_id))`;
  const turn = (prompt) => ({
    user: { content: { Prompt: { prompt } } },
    assistant: { Response: { content: 'Done' } },
  });
  const row = (key, id, updated_at, value) => ({ key, conversation_id: id, updated_at, value });
  const homeWith = (...rows) =>
    scratchHome({
      [FILE]: databaseBytes(SCHEMA, {
        conversations_v2: rows,
        auth_kv: [{ key: 'token', value: 'hunter2' }],
      }),
    });

  test('gives the newest row of a conversation, and never the login', () => {
    const history = [
      {
        ...turn('Why'),
        assistant: { ToolUse: { content: 'Looking', tool_uses: [{ id: 'c', name: 'grep', args: {} }] } },
      },
      {
        user: {
          content: {
            ToolUseResults: {
              tool_use_results: [{ tool_use_id: 'c', content: [{ Json: { stdout: 'Found' } }] }],
            },
          },
        },
      },
    ];
    const home = homeWith(
      row('/new', 'a', 2, { history, latest_summary: ['So far', {}] }),
      row('/old', 'a', 1, { history: [turn('Stale')] }),
    );
    expect(readStore(kiro, home)).toMatchObject([
      {
        facts: { cwd: '/new' },
        parts: [{ kind: 'compaction' }, { text: 'Why' }, { text: 'Looking' }, { output: 'Found' }],
      },
    ]);
    expect(keptRows(conversations, home) + keptRows(latestConversations, home)).not.toContain('hunter2');
  });

  test('shows a row as gone when turns are dropped from it, but not when they are added', () => {
    const home = homeWith(
      row('/srv', 'a', 1, { history: [turn('One')] }),
      row('/srv', 'b', 1, { history: [] }),
    );
    const db = new Database(path.join(home, FILE));
    onTestFinished(() => db.close());
    const keys = () => rowKeys(Buffer.from(keptRows(conversations, home))).sort();
    const save = (...prompts) =>
      db.run(
        "UPDATE conversations_v2 SET value = ?, updated_at = updated_at + 1 WHERE conversation_id = 'a'",
        JSON.stringify({ history: prompts.map(turn) }),
      );
    const before = keys();
    expect(changedBy(conversations, home, () => save('One', 'Two'))).toEqual(['a']);
    expect(keys()).toEqual(before);
    save('Two');
    expect(keys()).not.toEqual(before);
  });

  test('is resumed by id, or by version 1 only for the latest of a folder', () => {
    const file = path.join(homeWith(row('/srv', 'a', 1, {}), row('/srv', 'b', 2, {})), FILE);
    const resume = (id, version) =>
      kiro.resume({ id, format: 'conversations', file, facts: { cwd: '/srv' }, version: () => version });
    expect(resume('a', 'kiro-cli 2.5.0')).toEqual(['chat', '--resume-id', 'a']);
    expect(resume('b', 'kiro-cli 1.24.0')).toEqual(['chat', '--resume']);
    expect(resume('a', 'kiro-cli 1.24.0')).toHaveProperty('refused');
  });

  test('is read in its oldest form', () => {
    const value = { conversation_id: 'a', history: [Object.values(turn('Why'))] };
    const home = scratchHome({
      [FILE]: databaseBytes(OLDEST, { conversations: [{ key: '/srv#1', value }] }),
    });
    const [session] = readStore(kiro, home);
    expect(session).toMatchObject({ id: 'a', prompts: ['Why'], replies: ['Done'], facts: { cwd: '/srv#1' } });
    expect(kiro.resume({ ...session, file: path.join(home, FILE) })).toEqual(['chat', '--resume']);
  });
});

test('a task list is shown again when tasks are ticked off', () => {
  const rows = [{ tasks: ['Count', 'Sort'] }, { completed_task_ids: ['2'] }, { completed_indices: [0] }].map(
    (args) => ({
      payload: { type: 'tool_call', toolName: 'todo_list', args },
    }),
  );
  const [{ parts }] = readStore(kiro, scratchHome({ '.kiro/sessions/shop/a/messages.jsonl': rows }));
  expect(parts.flatMap((part) => (part.type === 'plan' ? part.text : [])).slice(1)).toEqual([
    '- [ ] Count\n- [x] Sort',
    '- [x] Count\n- [x] Sort',
  ]);
});
