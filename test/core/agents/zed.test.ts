import { expect, test } from 'vitest';
import { zed } from '../../../src/core/agents/zed/zed.ts';
import { editsOf } from '../../../src/core/session/progress/edits.ts';
import { historyOf } from '../../support/history.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { ZED_DATABASE, ZED_SCHEMA, zedPrompt, zedReply, zedRows } from '../../support/stores/zed.ts';

const read = (schema, ...rows) =>
  readStore(zed, scratchHome({ [ZED_DATABASE]: databaseBytes(schema, ...rows) }));

/** A zstd frame of one block that is stored as it is. */
function framed(data) {
  const header = Buffer.from('28b52ffd0058000000', 'hex');
  header.writeUIntLE((data.length << 3) | 1, 6, 3);
  return Buffer.concat([header, data]);
}

test('a compressed thread, with mentions, edits, its folders in their order, and its tokens', () => {
  const mention = { Mention: { uri: { File: { abs_path: '/srv/shop/tax.ts' } }, content: 'rate = 1' } };
  const output = { input_path: 'api/tax.ts', diff: '@@ -1,1 +1,1 @@\n-rate = 1\n+rate = 2\n' };
  const messages = [
    { User: { content: [{ Text: 'Fix ' }, mention, { Text: ' now' }] } },
    zedReply(
      [
        { Thinking: { text: 'Hm' } },
        { ToolUse: { id: 'c', name: 'edit_file', input: { path: 'api/tax.ts', mode: 'edit' } } },
      ],
      {
        c: { tool_use_id: 'c', content: [{ Text: 'Edited' }], output },
      },
    ),
    'Resume',
    { Compaction: { Summary: 'So far' } },
  ];
  const usage = { input_tokens: 10, output_tokens: 2, cache_read_input_tokens: 30 };
  const thread = {
    messages,
    model: { model: 'gpt-5' },
    cumulative_token_usage: usage,
    request_token_usage: { u: usage },
  };
  const rows = zedRows('a', thread, {
    summary: 'Tax',
    folder_paths: '/srv/api\n/srv/shop',
    folder_paths_order: '1,0',
    parent_id: 'p',
  });
  Object.assign(rows.threads[0], { data_type: 'zstd', data: framed(rows.threads[0].data) });
  const [session] = read(ZED_SCHEMA, rows);
  expect(session.prompts).toEqual(['Fix @tax.ts now']);
  expect(session.facts).toMatchObject({
    name: 'Tax',
    cwd: '/srv/shop',
    otherFolders: ['/srv/api'],
    relation: 'subagent',
  });
  expect(session.usage).toMatchObject([{ model: 'gpt-5', tokens: { input: 10, output: 2, cacheRead: 30 } }]);
  const call = session.parts.find(({ type }) => type === 'tool');
  expect(call.output).toBe('Edited');
  expect(editsOf(call)).toEqual([
    { path: '/srv/api/tax.ts', lines: ['@@ -1,1 +1,1 @@', '-rate = 1', '+rate = 2'] },
  ]);
  expect(session.parts.slice(-2)).toMatchObject([
    { kind: 'command' },
    { kind: 'compaction', text: 'So far' },
  ]);
});

test('a thread of the first agent, in a table without the later columns', () => {
  const said = (role, text, more = {}) => ({ role, segments: [{ type: 'text', text }], ...more });
  const thread = {
    version: '0.2.0',
    initial_project_snapshot: {
      worktree_snapshots: [{ worktree_path: '/srv/shop', git_state: { current_branch: 'tax' } }],
    },
    request_token_usage: [{ input_tokens: 5 }, { input_tokens: 6 }],
    messages: [
      said('user', 'Test it', { context: '<files>tax.ts</files>' }),
      said('assistant', 'Testing.', {
        tool_uses: [{ id: 'c', name: 'terminal', input: { command: 'npm test' } }],
        tool_results: [{ tool_use_id: 'c', is_error: true, content: '1 failed' }],
      }),
      said('user', 'Continue where you left off', { is_hidden: true }),
    ],
  };
  const [session] = read(ZED_SCHEMA.replace(/, parent_id[^)]*/, ''), zedRows('a', thread));
  expect(session).toMatchObject({
    prompts: ['Test it'],
    tokens: { input: 11 },
    facts: { cwd: '/srv/shop', branch: 'tax' },
  });
  expect(session.parts).toContainEqual(expect.objectContaining({ output: '1 failed', isError: true }));
});

test('a thread that cannot be unpacked is reported, and costs no other', async () => {
  const rows = [zedRows('a', { messages: [zedPrompt('Hi')] }), zedRows('b', {}, { data_type: 'zstd' })];
  const { history } = await historyOf([{ files: { [ZED_DATABASE]: databaseBytes(ZED_SCHEMA, ...rows) } }]);
  expect(history.list({ all: true })).toMatchObject([{ ref: 'zed:a' }]);
  expect((await history.refresher.refresh({ rebuild: true })).problems).not.toEqual([]);
});
