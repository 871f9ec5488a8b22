import { expect, it } from 'vitest';
import { copilot } from '../../../src/core/agents/copilot/copilot.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { copilotEvent as event, copilotStore } from '../../support/stores/copilot.ts';

const TURNS = ['Why is checkout slow', 'It lacks an index.', 'Add it', 'Added.'];
const store = copilotStore(1, TURNS);

const readAll = (files) => readStore(copilot, scratchHome(files));
const readWith = (...more) => readAll({ [store.file]: [...store.rows, ...more] })[0];
const shutdown = (inputTokens) =>
  event('session.shutdown', { modelMetrics: { a: { usage: { inputTokens } } } });

it('shows reasoning and calls once, though several events hold them', () => {
  const call = { toolCallId: 'c', name: 'edit', arguments: '{"path":"a.sql"}' };
  const todo = { toolCallId: 't', name: 'update_todo', arguments: { todos: '- [x] Edit\n- [ ] Test' } };
  const diff = 'diff --git a/a.sql b/a.sql\n-a\n+b';
  const session = readWith(
    event('assistant.reasoning', { content: 'Edit it' }),
    event('assistant.message', { content: '', reasoningText: 'Edit it', toolRequests: [call, todo] }),
    event('tool.execution_start', { toolCallId: 'c', toolName: 'edit' }),
    event('tool.execution_complete', {
      toolCallId: 'c',
      result: { content: 'Changed', detailedContent: diff },
    }),
    event('tool.execution_start', { toolCallId: 'unasked', toolName: 'bash' }),
    event('tool.execution_complete', { toolCallId: 'unasked', success: false, error: { message: 'Denied' } }),
  );
  expect(session.parts.slice(4)).toMatchObject([
    { type: 'reasoning', text: 'Edit it' },
    { type: 'tool', input: { path: 'a.sql' }, output: 'Changed', diff },
    { type: 'plan', steps: [{ status: 'completed' }, { text: 'Test', status: 'pending' }] },
    { type: 'tool', name: 'bash', output: 'Denied', isError: true },
  ]);
  expect(session.facts).toMatchObject({ cwd: '/home/dev/shop', branch: 'main', model: 'copilot-demo' });
});

it("keeps injected text and a subagent's turns out of the prompts, and the turns before a compaction", () => {
  const session = readWith(
    event('user.message', { content: 'Skill text', source: 'skill-review' }),
    event('user.message', { content: 'Go on', isAutopilotContinuation: true }),
    event('user.message', { content: 'Count posts', source: 'agent-1' }, { agentId: 'sub' }),
    event('assistant.message', { content: 'Nine.', parentToolCallId: 'c' }),
    event('session.compaction_complete', { summaryContent: 'So far' }),
    event('user.message', { content: 'Look', attachments: [{ type: 'file', path: '/a.png' }] }),
  );
  expect(session.prompts).toEqual([TURNS[0], TURNS[2], 'Look']);
  expect(session.parts.slice(-3)).toMatchObject([
    { kind: 'compaction' },
    { text: 'Look' },
    { path: '/a.png' },
  ]);
  expect(session.otherMessages).toMatchObject([
    { role: 'user', branch: 'subagent' },
    { role: 'assistant', branch: 'subagent' },
  ]);
});

it('counts requests where they are recorded, and otherwise the growth of the totals', () => {
  const usage = { inputTokens: 100, cacheReadTokens: 30, outputTokens: 5, accounting: { usageId: 'u' } };
  const request = event('session.usage_record', { usage });
  expect(readWith(request, request, shutdown(100)).tokens).toMatchObject({
    input: 70,
    cacheRead: 30,
    output: 5,
  });
  expect(readWith(shutdown(100), shutdown(250)).tokens.input).toBe(250);
  expect(readWith(shutdown(100), shutdown(40)).tokens.input).toBe(140);
});

it.each([
  ["name: 'Cart: it''s slow'\nuser_named: true", "Cart: it's slow"],
  ['name: |-\n  Two\n  lines', 'Two lines'],
  ['summary: 2026', '2026'],
  ['name: <rethread-context label="memory"> Earlier', TURNS[0]],
  ['name: "cut off', TURNS[0]],
  ['', TURNS[0]],
])('takes the title from the workspace %j', (yaml, title) => {
  expect(readAll({ ...store.files, [`${store.folder}/workspace.yaml`]: yaml })[0].title).toBe(title);
});

it('tells a fork from the session that it was forked from', () => {
  const forked = (message) => readWith(event('session.info', { infoType: 'fork', message })).facts.parent;
  expect(forked(`Forked from "A" (${uuid(2)}) as "B" (${store.id}).`)).toBe(uuid(2));
  expect(forked(`Forked this session into "B" (${uuid(2)}).`)).toBeUndefined();
});

it('finds flat files once, and no session in a folder without events', () => {
  const sessions = readAll({
    ...store.files,
    [`${store.folder}.jsonl`]: store.rows.slice(0, 2),
    '.copilot/session-state/old.jsonl': store.rows,
    '.copilot/session-state/empty/workspace.yaml': 'id: empty',
  });
  expect(sessions).toMatchObject([
    { id: store.id, messageCount: 4 },
    { id: 'old', messageCount: 4 },
  ]);
});

it('keeps the files of its folder, but no lock', () => {
  const more = { [`${store.folder}/checkpoints/001.md`]: 'x', [`${store.folder}/inuse.7.lock`]: '7' };
  const [{ sideFiles }] = readAll({ ...store.files, ...more });
  expect(sideFiles).toEqual(
    ['workspace.yaml', 'checkpoints/001.md'].map((name) => `session-state/${store.id}/${name}`),
  );
});

it('honours COPILOT_HOME and resumes by id', () => {
  const env = { COPILOT_HOME: `${scratchHome(store.files)}/.copilot` };
  expect(readStore(copilot, scratchHome(), env)).toHaveLength(1);
  expect(copilot.resume({ id: 'x' })).toEqual(['--resume=x']);
});

it('takes a headless run for scripted, until a person takes part', () => {
  const system = (content, rest?) => event('system.message', { content }, rest);
  const [headless, attended] = ['You are a tool in non-interactive mode.', 'You are an interactive tool.'];
  expect(readWith(system(headless)).facts.scripted).toBe(true);
  expect(readWith(system(headless), system(attended), system(headless)).facts.scripted).toBe(false);
  expect(readWith(system(headless, { agentId: 'helper' })).facts.scripted).toBeUndefined();
});

it('gives an image that is recorded once its data wherever it is shown', () => {
  const { file, rows } = copilotStore(1, []);
  const image = { type: 'image', assetId: 'sha256:1', mimeType: 'image/png' };
  const events = [
    event('session.binary_asset', { ...image, data: 'AAAA' }),
    event('user.message', { content: 'See', attachments: [{ ...image, type: 'blob' }] }),
    event('tool.execution_start', { toolCallId: 'c', toolName: 'view' }),
    event('tool.execution_complete', { toolCallId: 'c', result: { binaryResultsForLlm: [image] } }),
  ];
  const shown = { type: 'image', mediaType: 'image/png', data: 'AAAA' };
  const [{ parts }] = readStore(copilot, scratchHome({ [file]: [...rows, ...events] }));
  expect([parts[1], parts[2].images]).toEqual([shown, [shown]]);
});
