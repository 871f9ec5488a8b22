import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { tablesV1, tablesV2 } from '../../../src/core/agents/opencode/database.ts';
import { jsonTree } from '../../../src/core/agents/opencode/json-tree.ts';
import { opencode } from '../../../src/core/agents/opencode/opencode.ts';
import { StoreScan } from '../../../src/core/agents/toolkit/store-scan.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { changedBy, databaseBytes, insertRows, keptRows } from '../../support/stores/database.ts';
import {
  OPENCODE_DATABASE,
  opencodeStore,
  START,
  V1_SCHEMA,
  v1Rows,
  V2_SCHEMA,
  v2Rows,
  v2Turns,
} from '../../support/stores/opencode.ts';

const text = (value, more = {}) => ({ type: 'text', text: value, ...more });
const turns = (...texts) =>
  texts.map((value, n) => ({ role: n % 2 ? 'assistant' : 'user', parts: [text(value)] }));
const homeWith = (schema, ...rows) => scratchHome({ [OPENCODE_DATABASE]: databaseBytes(schema, ...rows) });
const readV1 = (...rows) => readStore(opencode, homeWith(V1_SCHEMA, ...rows));
const readV2 = (...rows) => readStore(opencode, homeWith(V2_SCHEMA, ...rows));

/** Stays open, so that its commits are only in the WAL. */
function writerIn(home) {
  const db = new Database(path.join(home, OPENCODE_DATABASE));
  onTestFinished(() => db.close());
  return db;
}

describe('version 1', () => {
  test('reads every kind of part, and counts a step once', () => {
    const tokens = { input: 10, output: 3, reasoning: 2, cache: { read: 7, write: 1 } };
    const tool = (name, state) => ({ type: 'tool', tool: name, callID: name, state });
    const prompt = [
      text('Fix it'),
      text('Called the Read tool', { synthetic: true }),
      { type: 'file', mime: 'image/png', url: 'data:image/png;base64,AAAA' },
    ];
    const reply = [
      { type: 'reasoning', text: 'Hmm' },
      tool('edit', {
        input: { filePath: '/a.ts' },
        output: 'Edited',
        metadata: { diff: '-a\n+b', outputPath: '/old/opencode/tool-output/tool_1' },
      }),
      tool('bash', { status: 'error', error: 'No such command' }),
      tool('task', { metadata: { sessionId: 'ses_child' } }),
      tool('todowrite', { input: { todos: [{ content: 'Test', status: 'completed' }] } }),
      { type: 'step-finish', tokens },
    ];
    const [session] = readV1(
      v1Rows(
        'a',
        [
          { role: 'user', summary: { diffs: [] }, parts: prompt },
          { role: 'assistant', modelID: 'demo', tokens, parts: reply },
        ],
        { title: 'New session - 2026-02-10T12:00:00.000Z' },
      ),
    );
    expect(session).toMatchObject({
      title: 'Fix it',
      prompts: ['Fix it'],
      facts: { cwd: '/home/dev/shop', model: 'demo' },
      outputFiles: ['tool-output/tool_1'],
    });
    expect(session.tokens).toEqual({ input: 10, output: 5, cacheRead: 7, cacheWrite: 1 });
    expect(session.parts).toMatchObject([
      { type: 'text' },
      { type: 'context' },
      { type: 'image', data: 'AAAA' },
      { type: 'reasoning', text: 'Hmm' },
      { output: 'Edited', diff: '-a\n+b', files: [{ path: '/a.ts', action: 'edit' }] },
      { output: 'No such command', isError: true },
      { subagent: 'ses_child' },
      { type: 'plan', text: '- [x] Test' },
    ]);
  });

  test('keeps the turns before a compaction, and shows its summary as a notice', () => {
    const compaction = [
      { role: 'user', parts: [{ type: 'compaction' }] },
      { role: 'assistant', summary: true, parts: [text('So far')] },
    ];
    const [session] = readV1(v1Rows('a', [...turns('One', 'Uno'), ...compaction, ...turns('Two')]));
    expect([session.prompts, session.replies]).toEqual([['One', 'Two'], ['Uno']]);
    expect(session.parts).toContainEqual({ type: 'notice', kind: 'compaction', text: 'So far' });
  });

  test('sets undone turns aside, even from a message that shows nothing', () => {
    const messages = [...turns('One', 'Uno'), { role: 'user' }, ...turns('Two', 'Dos')];
    const [session] = readV1(v1Rows('a', messages, { revert: { messageID: 'msg_a_2' } }));
    expect(session.prompts).toEqual(['One']);
    expect(session.otherMessages.map((message) => message.branch)).toEqual(['abandoned', 'abandoned']);
  });

  test('finds the parent of a fork by the times that it copied', () => {
    const later = (hours) => ({ time_created: START + hours * 3_600_000 });
    const first = v1Rows('first', turns('One', 'Uno', 'Two', 'Dos'), later(1));
    for (const own of first.message.slice(2)) own.time_created += 3_600_000;
    const second = { ...v1Rows('second', turns('One', 'Uno', 'Two', 'Dos'), later(3)) };
    second.message.forEach((copy, n) => (copy.time_created = first.message[n].time_created));
    const sessions = readV1(
      v1Rows('root', turns('One', 'Uno')),
      first,
      v1Rows('sibling', turns('One', 'Uno'), later(2)),
      second,
      v1Rows('imported', turns('One'), { start: START - 5000, ...later(4) }),
      v1Rows('helper', turns('Count'), { start: START + 500, parent_id: 'root' }),
    );
    expect(
      Object.fromEntries(
        sessions.map(({ id, facts }) => [id, [facts.parent, facts.relation].join(' ').trim()]),
      ),
    ).toEqual({
      root: '',
      first: 'root fork',
      sibling: 'root fork',
      second: 'first fork',
      imported: '',
      helper: 'root subagent',
    });
  });

  test('loses only a damaged part, and counts it', () => {
    const rows = v1Rows('a', [
      { role: 'user', parts: ['{"type":"te', text('Half \ud83d emoji\u2028on'), { type: 'novel' }] },
    ]);
    expect(readV1(rows)).toMatchObject([{ damaged: 1, prompts: ['Half \ud83d emoji\u2028on'] }]);
  });

  test('notices a part that is updated in place, in the WAL, and no other session', () => {
    const home = homeWith(V1_SCHEMA, v1Rows('a', turns('One', 'Un')), v1Rows('b', turns('Two', 'Dos')));
    const db = writerIn(home);
    const finish = () =>
      db.run(
        "UPDATE part SET data = ?, time_updated = time_updated + 1 WHERE id = 'prt_a_1_0'",
        JSON.stringify(text('Uno')),
      );
    expect(changedBy(tablesV1, home, finish)).toEqual(['a']);
    expect(readStore(opencode, home)[0].replies).toEqual(['Uno']);
    expect(
      changedBy(tablesV1, home, () => db.run("UPDATE session SET title = 'Named' WHERE id = 'b'")),
    ).toEqual(['b']);
    expect(
      changedBy(tablesV1, home, () => insertRows(db, { event_sequence: [{ aggregate_id: 'a', seq: 9 }] })),
    ).toEqual(['a']);
  });
});

describe('version 2', () => {
  test('reads prompts and replies', () => {
    const { id, files } = opencodeStore(1, ['Why', 'Because'], { cwd: '/srv' });
    expect(readStore(opencode, scratchHome(files))).toMatchObject([
      { id, prompts: ['Why'], replies: ['Because'], facts: { cwd: '/srv', model: 'demo' } },
    ]);
  });

  test('tells typed text from what was injected, and finds stored images', () => {
    const rows = v2Rows('a', [
      {
        type: 'user',
        text: 'You are a subagent spawned by another session.\nCount',
        files: [{ mime: 'image/png', uri: 'blob:abc123' }],
      },
      { type: 'system', text: 'The tools have changed' },
      {
        type: 'assistant',
        content: [{ type: 'tool', id: 'c', name: 'shell', state: { content: [text('42')] } }],
      },
      { type: 'compaction', status: 'failed', error: { message: 'Bad summary' } },
      { type: 'compaction', status: 'completed', summary: 'Counted' },
      { type: 'idle' },
    ]);
    const image = {
      blob: [{ hash: 'abc123', data: Buffer.from('png') }],
      blob_ref: [{ session_id: 'a', message_id: 'msg_a_0', hash: 'abc123' }],
    };
    expect(readV2(rows, image)[0].parts).toMatchObject([
      { type: 'context' },
      { type: 'text', text: 'Count' },
      { type: 'image', data: btoa('png') },
      { type: 'context' },
      { name: 'shell', output: '42' },
      { kind: 'error', text: 'Bad summary' },
      { kind: 'compaction', text: 'Counted' },
    ]);
  });

  test('finds the files that came with a prompt and the output that a shell spilled', () => {
    const state = {
      content: [text('9\n[full output saved to /old/opencode/shell/d2c6/sh_1.out]')],
      metadata: { truncated: true },
    };
    const [session] = readV2(
      v2Rows('a', [
        {
          type: 'user',
          text: 'Look\n\n<file name="n.txt">\nnote\n</file>',
          files: [{ mime: 'image/png', data: 'AAAA' }],
        },
        { type: 'assistant', content: [{ type: 'tool', id: 'c', name: 'shell', state }] },
      ]),
    );
    expect(session.messages[0].parts).toMatchObject([
      { text: 'Look' },
      { type: 'context' },
      { data: 'AAAA' },
    ]);
    expect(session.outputFiles).toEqual(['shell/d2c6/sh_1.out']);
  });

  test('passes over the rows that the upgrade left behind', () => {
    const sessions = readV2(
      v1Rows('a', turns('Undone')),
      v2Rows('a', v2Turns(['Kept']), { fork_session_id: 'z' }),
      v1Rows('b', turns('Not copied')),
    );
    expect(sessions).toMatchObject([
      { id: 'a', format: 'tables-v2', prompts: ['Kept'], facts: { parent: 'z', relation: 'fork' } },
      { id: 'b', format: 'tables-v1' },
    ]);
  });
});

describe('the database', () => {
  const secrets = {
    credential: [{ id: 'c', value: 'hunter2' }],
    session_share: [{ session_id: 'a', secret: 'hunter2' }],
  };
  const bothVersions = () =>
    homeWith(V2_SCHEMA, v1Rows('b', turns('One')), v2Rows('a', v2Turns(['Two'])), secrets);

  test('gives up no secret and is left unchanged', () => {
    const home = bothVersions();
    const before = fs.readFileSync(path.join(home, OPENCODE_DATABASE));
    const kept = keptRows(tablesV1, home) + keptRows(tablesV2, home);
    expect(kept).toMatch(/One[^]*Two/);
    expect(kept).not.toContain('hunter2');
    expect(fs.readFileSync(path.join(home, OPENCODE_DATABASE)).equals(before)).toBe(true);
  });

  test.each([tablesV1, tablesV2])('is searched by index for $name, never scanned for messages', (format) => {
    const home = bothVersions();
    const query = vi.spyOn(Database.prototype, 'json');
    onTestFinished(() => query.mockRestore());
    format.discover(new StoreScan(format.root({}, home)));
    const plan = writerIn(home)
      .all(`EXPLAIN QUERY PLAN ${query.mock.calls[0][0]}`)
      .map((step) => step.detail)
      .join('\n');
    expect(plan).toMatch(/SEARCH \w*message USING INDEX/);
    expect(plan).not.toMatch(/SCAN \w*(message|part)|TEMP B-TREE/);
  });

  test.skipIf(process.platform === 'win32')('is not held open once for each session', () => {
    const sessions = Array.from({ length: 50 }, (_, n) => v1Rows(`s${n}`, turns('One')));
    const home = homeWith(V1_SCHEMA, ...sessions);
    const before = fs.readdirSync('/dev/fd').length;
    expect(readStore(opencode, home)).toHaveLength(50);
    expect(fs.readdirSync('/dev/fd').length - before).toBeLessThan(10);
  });

  test('gives no rows for a session that was deleted after it was found', () => {
    const home = homeWith(V2_SCHEMA, v2Rows('a', []), { event_sequence: [{ aggregate_id: 'a', seq: 1 }] });
    const scan = new StoreScan(tablesV2.root({}, home));
    const [source] = tablesV2.discover(scan);
    writerIn(home).run('DELETE FROM session_v2');
    expect(tablesV2.open(scan, source).logs[0].load()).toHaveLength(0);
  });

  test('is found through its variables', () => {
    const bytes = opencodeStore(1, ['Why']).files[OPENCODE_DATABASE];
    const home = scratchHome({ 'data/opencode/opencode-beta.db': bytes, 'elsewhere/mine.db': bytes });
    expect(readStore(opencode, home)).toEqual([]);
    for (const env of [
      opencode.homeEnv(`${home}/data`),
      opencode.homeEnv(`${home}/data/opencode`),
      { OPENCODE_DB: `${home}/elsewhere/mine.db` },
    ])
      expect(readStore(opencode, home, env)).toMatchObject([{ prompts: ['Why'] }]);
  });

  test('is reported when it cannot be read', () => {
    const scan = new StoreScan(
      tablesV2.root({}, scratchHome({ [OPENCODE_DATABASE]: 'not a database '.repeat(100) })),
    );
    expect(tablesV2.discover(scan)).toEqual([]);
    expect(scan.problems).toEqual([expect.stringMatching(/opencode\.db: .*not a database/)]);
  });
});

test('reads the JSON tree, and notices a part that is rewritten', () => {
  const storage = '.local/share/opencode/storage';
  const home = scratchHome({
    [`${storage}/session/p/ses_a.json`]: {
      id: 'ses_a',
      directory: '/srv',
      title: 'Old',
      revert: { messageID: 'msg_2' },
    },
    [`${storage}/message/ses_a/msg_1.json`]: { id: 'msg_1', role: 'user' },
    [`${storage}/message/ses_a/msg_2.json`]: { id: 'msg_2', role: 'user' },
    [`${storage}/part/msg_1/prt_1.json`]: `\ufeff${JSON.stringify(text('Kept'))}\r\n`,
    [`${storage}/part/msg_2/prt_2.json`]: text('Undone'),
  });
  expect(readStore(opencode, home)).toMatchObject([
    { id: 'ses_a', title: 'Old', prompts: ['Kept'], facts: { cwd: '/srv' } },
  ]);
  expect(
    changedBy(jsonTree, home, () =>
      writeFiles(home, { [`${storage}/part/msg_2/prt_2.json`]: text('Rewritten') }),
    ),
  ).toEqual(['ses_a']);
});

test.each([
  ['tables-v2', 'opencode v2.2.5', 'opencode.db', undefined],
  ['tables-v1', '1.19.5', 'opencode.db', undefined],
  ['json-tree', '1.1.36', 'ses_a.json', undefined],
  ['tables-v1', '0.0.0-beta-202603', 'opencode-beta.db', undefined],
  ['tables-v2', '1.19.5', 'opencode.db', /later OpenCode/],
  ['tables-v1', 'opencode v2.2.5', 'opencode.db', /older format/],
  ['json-tree', '1.19.5', 'ses_a.json', /older format/],
  ['tables-v2', 'opencode v2.2.5', 'opencode-beta.db', /beta channel/],
])('resuming %s with %s from %s', (format, version, file, refusal) => {
  expect(
    opencode.resume({ id: 'ses_a', format, file: `/data/${file}`, facts: {}, version: () => version }),
  ).toEqual(refusal ? { refused: expect.stringMatching(refusal) } : ['--session', 'ses_a']);
});

test.each([
  ['"Fix the \\"cart\\" now"', 'Fix the "cart" now', true],
  ['"Explain this log"\nline one', 'Explain this log\nline one', true],
  ['"Two\nlines here"', 'Two\nlines here', true],
  ['"cart"', '"cart"', false],
  ['"one thing" or "another thing"', '"one thing" or "another thing"', false],
])('the quotes that `run` adds are not part of a prompt: %j', (stored, typed, scripted) => {
  for (const [session] of [
    readV1(v1Rows('a', turns(stored, '"A quoted reply"'))),
    readV2(v2Rows('a', v2Turns([stored, '"A quoted reply"']))),
  ]) {
    expect(session).toMatchObject({ prompts: [typed], replies: ['"A quoted reply"'], facts: { scripted } });
  }
});

test('a run that a person went on with is not scripted', () => {
  const [session] = readV2(v2Rows('a', v2Turns(['"Fix the cart"', 'Fixed.', 'And the tax'])));
  expect(session).toMatchObject({ title: 'Fix the cart', facts: { scripted: false } });
});
