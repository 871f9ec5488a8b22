import { expect, it } from 'vitest';
import { kimi } from '../../../src/core/agents/kimi/kimi.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import {
  kimiCall,
  kimiEvent,
  kimiPrompt,
  kimiReply,
  kimiStep,
  kimiStore,
} from '../../support/stores/kimi.ts';

const store = kimiStore(1, ['Why is checkout slow', 'It lacks an index.']);
const read = (files) => readStore(kimi, scratchHome({ ...store.files, ...files }));
const readWith = (...more) => read({ [store.file]: [...store.rows, ...more.flat()] })[0];

it('takes as prompts only what was typed', () => {
  const refusal =
    'Tool "Bash" was not run because the user rejected the approval request. Reason: Not on main';
  const { prompts } = readWith(
    kimiEvent('turn.prompt', { input: [{ type: 'text', text: 'Why is checkout slow' }] }),
    kimiPrompt('It is Monday', { kind: 'injection', variant: 'date_change' }),
    kimiPrompt('Keep going', { kind: 'system_trigger', name: 'goal_continuation' }),
    kimiPrompt('Steps', { kind: 'skill_activation', skillName: 'lint', trigger: 'model-tool' }),
    kimiPrompt('Steps', {
      kind: 'skill_activation',
      skillName: 'review',
      skillArgs: 'cart',
      trigger: 'user-slash',
    }),
    kimiCall('a', 'AskUserQuestion', {}, '{"answers":{"Which table?":"Orders"}}'),
    kimiCall('b', 'Read', { path: 'quiz.json' }, '{"answers":{"One?":"No"}}'),
    kimiCall('c', 'Bash', { command: 'git push' }, refusal),
  );
  expect(prompts).toEqual(['Why is checkout slow', '/skill:review cart', 'Orders', 'Not on main']);
});

it('leaves undone turns on another branch', () => {
  const { prompts, replies, otherMessages } = readWith(
    kimiPrompt('Drop the table'),
    kimiPrompt('It is Monday', { kind: 'injection' }),
    kimiReply('Dropped.'),
    kimiEvent('context.undo', { count: 1 }),
    kimiPrompt('Add the index'),
  );
  expect([prompts, replies]).toEqual([['Why is checkout slow', 'Add the index'], ['It lacks an index.']]);
  expect(otherMessages).toHaveLength(3);
});

it('counts tokens under the model that an alias stands for', () => {
  const usage = { inputOther: 5, output: 6, inputCacheRead: 7, inputCacheCreation: 8 };
  const session = readWith(
    kimiEvent('llm.request', { kind: 'loop', model: 'kimi-large', modelAlias: 'mine' }),
    kimiEvent('llm.request', { kind: 'compaction', model: 'kimi-small', modelAlias: 'cheap' }),
    kimiEvent('usage.record', { model: 'mine', usage }),
    kimiReply('Done.'),
  );
  expect(session.usage).toMatchObject([
    { model: 'kimi-large', tokens: { input: 5, output: 6, cacheRead: 7, cacheWrite: 8 } },
  ]);
  expect(session.messages.at(-1).model).toBe('kimi-large');
});

it('counts a request once, under the model that only the end of its step names', () => {
  const { tokens, usage, facts } = readWith(
    kimiEvent('usage.record', { model: 'mine', usage: { inputOther: 5 }, usageScope: 'turn' }),
    kimiReply('Done.'),
    kimiStep('step.end', { model: 'kimi-large' }),
  );
  expect([tokens.input, usage.at(-1).model, facts.model]).toEqual([5, 'kimi-large', 'kimi-large']);
});

it('reads plans, compactions and how a turn ended', () => {
  const { parts } = readWith(
    kimiCall('a', 'TodoList', { todos: [{ title: 'Measure', status: 'done' }] }, 'Updated'),
    kimiEvent('context.apply_compaction', { summary: 'So far' }),
    kimiEvent('turn.ended', { reason: 'completed' }),
    kimiEvent('turn.ended', { reason: 'failed', error: { message: 'Overloaded' } }),
  );
  expect(parts.slice(2)).toMatchObject([
    { type: 'plan', steps: [{ text: 'Measure', status: 'completed' }] },
    { kind: 'compaction', text: 'So far' },
    { kind: 'error', text: 'Overloaded' },
  ]);
});

it.each([
  [{ titleKind: 'custom' }, { name: 'Speed' }],
  [{ isCustomTitle: true }, { name: 'Speed' }],
  [{ titleKind: 'generated' }, { suggestedTitle: 'Speed' }],
  [
    { workDir: '/srv', forkedFrom: 'other' },
    { cwd: '/srv', parent: 'other', relation: 'fork' },
  ],
])('reads %j from its state', (state, facts) => {
  expect(read({ [store.stateFile]: { title: 'Speed', ...state } })[0].facts).toMatchObject(facts);
});

it('makes a subagent a session of its own, which the call links to', () => {
  const task = kimiPrompt('Count the orders', { kind: 'system_trigger', name: 'subagent' });
  const [child, parent] = read({
    [store.file]: [...store.rows, ...kimiCall('a', 'Agent', {}, 'agent_id: agent-0\nstatus: completed')],
    [`${store.folder}/agents/agent-0/wire.jsonl`]: [task],
  });
  expect(child).toMatchObject({
    prompts: ['Count the orders'],
    facts: { parent: store.id, relation: 'subagent' },
  });
  expect(parent.parts.at(-1).subagent).toBe(child.id);
});
