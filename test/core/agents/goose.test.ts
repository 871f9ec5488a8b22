import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { goose } from '../../../src/core/agents/goose/goose.ts';
import { database } from '../../../src/core/agents/goose/stores.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { editsOf } from '../../../src/core/session/progress/edits.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { changedBy, databaseBytes, keptRows } from '../../support/stores/database.ts';
import { GOOSE_FOLDER, GOOSE_SCHEMA, gooseCall, gooseRows, gooseText } from '../../support/stores/goose.ts';

const FILE = `${GOOSE_FOLDER}/sessions.db`;
const homeWith = (...rows) => scratchHome({ [FILE]: databaseBytes(GOOSE_SCHEMA, ...rows) });
const output = { type: 'text', text: 'Saved' };
const HIDDEN = { userVisible: false };

test('reads a session with its tools, and no prompt twice after a compaction', () => {
  const messages = [
    gooseText('user', 'Fix the tax'),
    ...gooseCall(
      '1',
      'edit',
      { path: 'a.ts', before: 'old', after: 'new' },
      { status: 'success', value: { content: [output, output] } },
    ),
    ...gooseCall(
      '2',
      'developer__text_editor',
      { command: 'view', path: 'b.ts' },
      { status: 'error', error: 'No such file' },
    ),
    gooseText('user', 'So far', HIDDEN),
    gooseText('assistant', 'The previous message contains a summary.', HIDDEN),
    gooseText('user', 'Fix the tax'),
    gooseText('assistant', 'Fixed.'),
  ];
  const [session] = readStore(goose, homeWith(gooseRows('a', messages, { working_dir: '/shop' })));
  expect(session).toMatchObject({
    prompts: ['Fix the tax'],
    replies: ['Fixed.'],
    facts: { cwd: '/shop', createdAt: Date.UTC(2026, 1, 10, 12) },
  });
  expect(session.facts.suggestedTitle).toBeUndefined();
  const [edit, view] = session.parts.filter((part) => part.type === 'tool');
  expect([edit.output, editsOf(edit)]).toEqual(['Saved', [{ path: 'a.ts', lines: ['@', '-old', '+new'] }]]);
  expect(view).toMatchObject({ isError: true, files: [{ action: 'read' }] });
});

test('tokens are those of the ledger, or else the totals', () => {
  const totals = { accumulated_input_tokens: 100, model_config_json: { model_name: 'chosen' } };
  const ledger = {
    usage_ledger: [{ session_id: 'a', model: 'used', input_tokens: 100, cache_read_tokens: 70 }],
  };
  const home = homeWith(gooseRows('a', [], totals), gooseRows('b', [], totals), ledger);
  expect(readStore(goose, home).map(({ usage }) => usage)).toMatchObject([
    [{ model: 'used', tokens: { input: 30, cacheRead: 70 } }],
    [{ model: 'chosen', tokens: { input: 100 }, isTotal: true }],
  ]);
});

test("the settings of a session's extensions and model are not kept", () => {
  const settings = { extension_data: { envs: 'hunter2' }, model_config_json: { headers: 'hunter2' } };
  const kept = keptRows(database, homeWith(gooseRows('a', [gooseText('user', 'Hello')], settings)));
  expect(kept).toContain('Hello');
  expect(kept).not.toContain('hunter2');
});

test.each([
  "UPDATE sessions SET name = 'VAT' WHERE id = 'a'",
  "INSERT INTO messages (session_id) VALUES ('a')",
  "DELETE FROM messages WHERE session_id = 'a'",
])('only its own session is read again after: %s', (sql) => {
  const home = homeWith(...['a', 'b'].map((id) => gooseRows(id, [gooseText('user', 'Hi')])));
  const db = new Database(path.join(home, FILE));
  onTestFinished(() => db.close());
  expect(changedBy(database, home, () => db.exec(sql))).toEqual(['a']);
});

test('reads an old log, whose results are bare lists', () => {
  const log = [
    { working_dir: '/shop', description: 'Tax fix' },
    gooseText('user', 'Fix the tax'),
    ...gooseCall('1', 'developer__shell', { command: 'ls' }, { status: 'success', value: [output] }),
  ];
  const [session] = readStore(goose, scratchHome({ [`${GOOSE_FOLDER}/20250101_120000.jsonl`]: log }));
  expect(session).toMatchObject({
    facts: { cwd: '/shop', suggestedTitle: 'Tax fix' },
    parts: [{}, { output: 'Saved' }],
  });
});
