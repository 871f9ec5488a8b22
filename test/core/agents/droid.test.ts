import { expect, it } from 'vitest';
import { droid } from '../../../src/core/agents/droid/droid.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { droidMessage as message, droidStore } from '../../support/stores/droid.ts';

const store = droidStore(1, ['Why is checkout slow', 'It lacks an index.']);
const [header, ...messages] = store.rows;
const text = (said) => [{ type: 'text', text: said }];
const read = (files) => readStore(droid, scratchHome({ ...store.files, ...files }))[0];
const readWith = (...more) => read({ [store.file]: [...store.rows, ...more] });

it('takes as prompts only what was typed', () => {
  const { prompts, parts } = readWith(
    message('a', 'user', text('Go on with the task'), { visibility: 'llm_only' }),
    message('b', 'user', text('Model changed'), { visibility: 'user_only' }),
    message('c', 'user', text('Lint passed'), { hookEventName: 'PostToolUse' }),
    message('d', 'user', text('Request cancelled by user')),
    message('q', 'user', [
      {
        type: 'tool_result',
        content: '1. [question] Which?\n[answer] Orders\n\n2. [question] When?\n[answer] Now\n',
      },
    ]),
    message('e', 'user', text('<system-reminder>\nBe brief.\n</system-reminder>\n\nAdd it')),
  );
  expect(prompts).toEqual(['Why is checkout slow', 'Orders\nNow', 'Add it']);
  expect(parts).toContainEqual(expect.objectContaining({ kind: 'interrupt' }));
});

it('reads calls, failures and a to-do list that is given as text', () => {
  const { parts } = readWith(
    message('a', 'assistant', [
      { type: 'tool_use', id: 'c', name: 'Edit', input: { file_path: 'a.sql', old_str: 'a', new_str: 'b' } },
      {
        type: 'tool_use',
        id: 't',
        name: 'TodoWrite',
        input: { todos: '1. [completed] Look\n2. [pending] Add' },
      },
    ]),
    message('b', 'user', [{ type: 'tool_result', tool_use_id: 'c', content: 'Error: no such text' }]),
  );
  expect(parts.slice(2)).toMatchObject([
    { type: 'tool', files: [{ path: 'a.sql', action: 'edit' }], isError: true },
    { type: 'plan', text: '- [x] Look\n- [ ] Add' },
  ]);
});

it("counts its own tokens, and not its subagents'", () => {
  const session = read({
    [store.settingsFile]: {
      model: 'droid-large',
      tags: [{ name: 'exec' }],
      tokenUsage: { inputTokens: 5, outputTokens: 6, cacheReadTokens: 7, cacheCreationTokens: 8 },
      inclusiveTokenUsage: { inputTokens: 500 },
    },
  });
  expect(session.usage).toMatchObject([
    { model: 'droid-large', tokens: { input: 5, output: 6, cacheRead: 7, cacheWrite: 8 } },
  ]);
  expect(session.facts.scripted).toBe(true);
});

it.each([
  [{ title: 'Speed', isSessionTitleManuallySet: true }, { name: 'Speed' }],
  [{ sessionTitle: 'Speed' }, { suggestedTitle: 'Speed' }],
  [{ callingSessionId: 'other' }, { parent: 'other', relation: 'subagent' }],
  [{ lastCwd: '/srv' }, { cwd: '/srv' }],
])('reads %j from its header', (fields, facts) => {
  expect(read({ [store.file]: [{ ...header, ...fields }, ...messages] }).facts).toMatchObject(facts);
});

it('reads an early session, which has no project folder and no settings', () => {
  const home = scratchHome({ [`.factory/sessions/${store.id}.jsonl`]: store.rows });
  expect(readStore(droid, home)).toMatchObject([{ id: store.id, prompts: ['Why is checkout slow'] }]);
});
