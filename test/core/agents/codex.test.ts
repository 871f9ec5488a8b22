import { expect, test } from 'vitest';
import { codex } from '../../../src/core/agents/codex/codex.ts';
import { readStore } from '../../support/read-store.ts';
import { jsonLines, scratchHome, uuid } from '../../support/scratch.ts';
import { codexItem, codexRow, codexStore } from '../../support/stores/codex.ts';

const TALK = ['Rename the ledger', 'Renamed it.', 'Now export it', 'Exported.'];
const SAID = { prompts: [TALK[0], TALK[2]], replies: [TALK[1], TALK[3]] };
const read = (...files) => readStore(codex, scratchHome(Object.assign({}, ...files)));
const readRows = (store, rows) => read({ [store.file]: rows })[0];
const item = (payload) => codexRow('response_item', payload);
const event = (payload) => codexRow('event_msg', payload);

/** A zstd frame that stores its content as it is. */
function zstd(text) {
  const frame = Buffer.concat([Buffer.from('28b52ffda000000000000000', 'hex'), Buffer.from(text)]);
  frame.writeUInt32LE(frame.length - 12, 5);
  frame.writeUIntLE((frame.length - 12) * 8 + 1, 9, 3);
  return frame;
}

test('every generation shows each message once', () => {
  const legacy = codexStore(1, TALK);
  const withoutEvents = legacy.rows.filter(({ type }) => type !== 'event_msg');
  const bare = withoutEvents.map(({ payload }) => payload);
  for (const rows of [legacy.rows, codexStore(1, TALK, { ordinal: 0 }).rows, withoutEvents, bare]) {
    expect(readRows(legacy, rows)).toMatchObject({
      ...SAID,
      id: legacy.id,
      facts: { cwd: '/home/dev/shop' },
    });
  }
});

test('injected text is neither a prompt nor the title', () => {
  const store = codexStore(1, TALK);
  const injected = [
    codexItem('developer', 'Be brief'),
    codexItem('user', '# AGENTS.md instructions for /x\nBe kind'),
    codexItem('user', '<environment_context></environment_context>'),
  ];
  expect(readRows(store, store.rows.toSpliced(1, 0, ...injected))).toMatchObject({ ...SAID, title: TALK[0] });
});

test('a compressed rollout is read, and once where its plain twin is there too', () => {
  const [packed, both] = [codexStore(1, TALK), codexStore(2, TALK)];
  const stale = zstd(jsonLines(both.rows.slice(0, 3)));
  expect(
    read({ [`${packed.file}.zst`]: zstd(jsonLines(packed.rows)), [`${both.file}.zst`]: stale }, both.files),
  ).toMatchObject([SAID, SAID]);
});

test('a line of many megabytes costs nothing of its session', () => {
  const store = codexStore(1, TALK);
  const output = [
    { type: 'input_text', text: 'shot taken' },
    { type: 'input_image', image_url: `data:image/png;base64,${'A'.repeat(9e6)}` },
  ];
  const call = [
    item({ type: 'function_call', name: 'shot', arguments: '{}', call_id: 'c' }),
    item({ type: 'function_call_output', call_id: 'c', output }),
  ];
  const session = readRows(store, store.rows.toSpliced(3, 0, ...call));
  expect(session).toMatchObject(SAID);
  expect(session.parts[1]).toMatchObject({ output: 'shot taken', images: [{ mediaType: 'image/png' }] });
});

test('a legacy fork that repeats its parent keeps its own id', () => {
  const parent = codexStore(1, TALK);
  const fork = codexStore(2, [...TALK, 'Try again', 'Tried.'], { meta: { forked_from_id: parent.id } });
  expect(readRows(fork, fork.rows.toSpliced(1, 0, parent.rows[0]))).toMatchObject({
    id: fork.id,
    facts: { parent: parent.id, relation: 'fork' },
  });
});

test('a rewind and a fork of it are put together from their ancestors', () => {
  const base = (store, id, rows) => ({
    thread_id: id,
    end_ordinal_exclusive: store.rows[0].ordinal + rows,
    end_byte_offset: jsonLines(store.rows.slice(0, rows)).length,
  });
  const first = codexStore(1, TALK, { ordinal: 0 });
  const second = codexStore(1, ['Import it', 'Imported.', 'Later', 'After the fork.'], {
    ordinal: 5,
    segment: uuid(9),
    meta: { history_base: base(first, first.id, 5) },
  });
  const fork = codexStore(2, ['Undo that', 'Undone.'], {
    ordinal: 10,
    meta: { forked_from_id: first.id, history_base: base(second, uuid(9), 5) },
  });
  const sessions = read(first.files, second.files, fork.files);
  expect(sessions).toMatchObject([
    {
      id: first.id,
      prompts: [TALK[0], 'Import it', 'Later'],
      otherMessages: [{ branch: 'abandoned' }, { branch: 'abandoned' }],
    },
    {
      id: fork.id,
      prompts: [TALK[0], 'Import it', 'Undo that'],
      otherMessages: [],
      facts: { parent: first.id },
    },
  ]);
});

test('rolled back turns of a legacy rollout are abandoned', () => {
  const store = codexStore(1, TALK);
  expect(
    readRows(store, [...store.rows, event({ type: 'thread_rolled_back', num_turns: 1 })]).prompts,
  ).toEqual([TALK[0]]);
});

test("a subagent shows its task, and not its copy of the parent's history", () => {
  const store = codexStore(2, TALK, {
    ordinal: 0,
    meta: { parent_thread_id: uuid(1), subagent_history_start_ordinal: 5 },
  });
  const task = {
    ...item({
      type: 'agent_message',
      content: [{ type: 'encrypted_content', encrypted_content: 'Count the rows' }],
    }),
    ordinal: 5,
  };
  const session = readRows(store, store.rows.toSpliced(5, 2, task));
  expect(session).toMatchObject({
    prompts: ['Count the rows'],
    replies: [TALK[3]],
    facts: { parent: uuid(1), relation: 'subagent' },
  });
});

test('calls, plans, patched files and images', () => {
  const store = codexStore(1, TALK);
  const picture = [
    { type: 'input_text', text: 'This one' },
    { type: 'input_image', image_url: 'data:image/png;base64,AAAA' },
  ];
  const rows = [
    item({ type: 'message', role: 'user', content: picture }),
    event({ type: 'user_message', message: 'This one' }),
    item({
      type: 'function_call',
      name: 'update_plan',
      arguments: '{"plan":[{"step":"Sort","status":"in_progress"}]}',
      call_id: 'p',
    }),
    item({
      type: 'custom_tool_call',
      name: 'apply_patch',
      input: '*** Begin Patch\n*** Update File: src/a.ts\n*** End Patch',
      call_id: 'e',
    }),
    item({
      type: 'function_call',
      name: 'shell',
      arguments: '{"command":["bash","-lc","sed -n 1,9p src/b.ts"]}',
      call_id: 's',
    }),
    item({
      type: 'function_call_output',
      call_id: 's',
      output: '{"output":"no such file","metadata":{"exit_code":2}}',
    }),
  ];
  const session = readRows(store, [...store.rows, ...rows]);
  expect(session.parts.slice(4)).toMatchObject([
    { type: 'text', text: 'This one' },
    { type: 'image', data: 'AAAA' },
    { type: 'plan', text: '- [~] Sort' },
    { name: 'apply_patch' },
    { name: 'shell', output: 'no such file', isError: true },
  ]);
  expect(session.files).toEqual([
    { path: 'src/a.ts', action: 'edit' },
    { path: 'src/b.ts', action: 'read' },
  ]);
});

test('token use is counted once, from records or from running totals', () => {
  const store = codexStore(1, TALK);
  const usage = { input_tokens: 100, cached_input_tokens: 40, output_tokens: 5 };
  const total = (total_tokens) =>
    event({ type: 'token_count', info: { total_token_usage: { total_tokens }, last_token_usage: usage } });
  const record = (response_id) => codexRow('token_usage_record', { response_id, usage });
  const twice = { input: 120, output: 10, cacheRead: 80, cacheWrite: 0 };
  expect(readRows(store, [...store.rows, total(105), total(105), total(210)]).tokens).toEqual(twice);
  expect(readRows(store, [...store.rows, record('a'), total(105), record('b'), total(210)]).tokens).toEqual(
    twice,
  );
});

test('the title comes from the shared list, and CODEX_HOME moves the store', () => {
  const store = codexStore(1, TALK, { meta: { source: 'exec' } });
  const names = ['First', 'Second'].map((thread_name) => ({ id: store.id, thread_name }));
  const home = scratchHome({
    [store.file.replace('.codex', 'moved')]: store.rows,
    'moved/session_index.jsonl': names,
  });
  expect(readStore(codex, home, { CODEX_HOME: `${home}/moved` })).toMatchObject([
    { title: 'Second', facts: { scripted: true } },
  ]);
});

test.each([
  [
    'Chunk ID: 37b91a\nWall time: 0.09 seconds\nProcess exited with code 0\nOriginal token count: 5\nOutput:\ncart.ts\n',
    'cart.ts\n',
  ],
  [
    'Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nup',
    'Process running with session ID 7\nup',
  ],
  ['Exit code: 2\nWall time: 0 seconds\nOutput:\nno such file', 'Exit code: 2\nno such file'],
  ['Process list\nsh\nOutput:\nx', 'Process list\nsh\nOutput:\nx'],
])("a command's output is shown without Codex's bookkeeping: %j", (output, shown) => {
  const store = codexStore(1, ['run it']);
  const rows = [
    ...store.rows,
    codexRow('response_item', { type: 'function_call', name: 'exec_command', call_id: 'c', arguments: '{}' }),
    codexRow('response_item', { type: 'function_call_output', call_id: 'c', output }),
  ];
  const [{ parts }] = readStore(codex, scratchHome({ [store.file]: rows }));
  expect(parts.find(({ type }) => type === 'tool').output).toBe(shown);
});

test('a session is in the folder of its latest turn, unless that turn was inherited', () => {
  const { file, rows } = codexStore(1, ['One', 'Done.']);
  const cwdAfter = (time) =>
    readStore(codex, scratchHome({ [file]: [...rows, codexRow('turn_context', { cwd: '/new' }, time)] }))[0]
      .facts.cwd;
  expect([cwdAfter('2026-03-03T10:00:00Z'), cwdAfter('2026-03-01T10:00:00Z')]).toEqual([
    '/new',
    '/home/dev/shop',
  ]);
});

test('a session that starts from a plan takes over from the one that proposed it', () => {
  const planning = codexStore(1, ['Plan it']);
  const proposal = codexRow('event_msg', {
    type: 'item_completed',
    item: { type: 'Plan', text: '# Split it\n' },
  });
  const fresh = codexStore(2, [
    'A previous agent produced the plan below. Implement it.\n\n# Split it',
    'Done.',
  ]);
  const [first, second] = readStore(
    codex,
    scratchHome({ [planning.file]: [...planning.rows, proposal], ...fresh.files }),
  );
  expect(second.facts.takesOver).toEqual(expect.any(String));
  expect(first.facts.handsOver).toBe(second.facts.takesOver);
});
