import { expect, test } from 'vitest';
import { grok } from '../../../src/core/agents/grok/grok.ts';
import { hermes } from '../../../src/core/agents/hermes/hermes.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';

const EXIT_CODES = [0, 3];
const failures = (agent, files) =>
  readStore(agent, scratchHome(files))[0].parts.map((part) => part.isError === true);

test('Grok: a completed command with an exit code other than 0 has failed', () => {
  const updates = EXIT_CODES.flatMap((code) => [
    { sessionUpdate: 'tool_call', toolCallId: `c${code}`, title: 'run_terminal_command', rawInput: {} },
    {
      sessionUpdate: 'tool_call_update',
      toolCallId: `c${code}`,
      status: 'completed',
      rawOutput: { exit_code: code },
    },
  ]);
  const files = {
    [`.grok/sessions/%2Fzoo/${uuid(1)}/updates.jsonl`]: updates.map((update) => ({ params: { update } })),
  };
  expect(failures(grok, files)).toEqual([false, true]);
});

test('Hermes: a command with no error but an exit code other than 0 has failed', () => {
  const messages = EXIT_CODES.flatMap((code) => [
    { role: 'assistant', tool_calls: [{ id: `c${code}`, function: { name: 'terminal', arguments: '{}' } }] },
    {
      role: 'tool',
      tool_call_id: `c${code}`,
      content: JSON.stringify({ output: '', exit_code: code, error: null }),
    },
  ]);
  expect(failures(hermes, { '.hermes/sessions/one.jsonl': messages })).toEqual([false, true]);
});
