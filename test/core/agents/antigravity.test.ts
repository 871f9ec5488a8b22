import { expect, test } from 'vitest';
import { antigravity } from '../../../src/core/agents/antigravity/antigravity.ts';
import { databases } from '../../../src/core/agents/antigravity/stores.ts';
import { pathOfUri } from '../../../src/core/agents/toolkit/editor-workspaces.ts';
import { commandOf } from '../../../src/core/session/progress/calls.ts';
import { editsOf } from '../../../src/core/session/progress/edits.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import {
  ANTIGRAVITY_SCHEMA,
  antigravityLog,
  antigravityRows,
  antigravityStore,
  callSteps,
  loggedPrompt,
  protobuf,
  replyStep,
  userStep,
} from '../../support/stores/antigravity.ts';
import { changedBy, databaseBytes } from '../../support/stores/database.ts';

const calls = (session) => session.parts.filter((part) => part.type === 'tool');
const EDIT = {
  TargetFile: '/a.ts',
  ReplacementChunks: [{ TargetContent: 'old', ReplacementContent: 'new' }],
};
const changes = (call) =>
  editsOf(call).map(({ path, lines }) => [path, ...lines.filter((line) => line !== '@')]);

test('reads a database with its tools, title and tokens, in place of its log', () => {
  const steps: object[] = [
    userStep('Fix the tax'),
    ...callSteps('a', 'multi_replace_file_content', EDIT),
    ...callSteps('b', 'run_command', { CommandLine: 'make' }, { 28: { 6: 2, 21: { 1: 'No rule' } } }),
    ...callSteps('c', 'list_dir', {}, { 15: { 3: [{ 1: 'a.ts', 4: 9 }, { 1: 'b.ts' }] } }),
    { 30: { 4: 'Fixing VAT' } },
    { ...replyStep('Fixed.'), 5: { 9: { 1: 1020, 2: 300, 3: 20, 5: 4000 } } },
  ];
  const generation = { idx: 0, data: protobuf({ 1: { 4: { 1: 1020 }, 21: 'Gemini 3.5 Flash (Medium)' } }) };
  const bytes = databaseBytes(ANTIGRAVITY_SCHEMA, antigravityRows(steps, '/my shop'), {
    gen_metadata: [generation],
  });
  const home = scratchHome({
    '.gemini/antigravity-ide/conversations/a.db': bytes,
    ...antigravityLog('a', [loggedPrompt('Fix')]),
  });
  const [session, ...others] = readStore(antigravity, home);
  expect(others).toEqual([]);
  expect(session).toMatchObject({
    prompts: ['Fix the tax'],
    replies: ['Fixed.'],
    facts: { cwd: '/my shop', suggestedTitle: 'Fixing VAT' },
  });
  const [edit, command, listing] = calls(session);
  expect(changes(edit)).toEqual([['/a.ts', '-old', '+new']]);
  expect([commandOf(command), command.output, command.isError]).toEqual(['make', 'No rule', true]);
  expect(listing.output).toBe('a.ts\nb.ts');
  expect(session.usage).toMatchObject([
    { model: 'gemini-3.5-flash', tokens: { input: 300, output: 20, cacheRead: 4000 } },
  ]);
});

test('reading a database does not make it look changed', () => {
  const home = scratchHome(antigravityStore(1, ['Hi']).files);
  expect(changedBy(databases, home, () => readStore(antigravity, home))).toEqual([]);
});

test.each([
  ['transcript_full.jsonl', (value) => value],
  ['transcript.jsonl', JSON.stringify],
])('reads %s, without what was undone', (name, encode) => {
  const call = (tool, args) => ({
    name: tool,
    args: Object.fromEntries(Object.entries(args).map(([key, value]) => [key, encode(value)])),
  });
  const choice =
    '<USER_SETTINGS_CHANGE>\nThe user changed setting `Model Selection` from None to Claude Opus 4.6 (Thinking). No need to comment.\n</USER_SETTINGS_CHANGE>';
  const steps = [
    loggedPrompt('Fix the tax', choice),
    { source: 'USER_EXPLICIT', type: 'VIEW_FILE', content: 'The USER performed the following action' },
    {
      type: 'PLANNER_RESPONSE',
      tool_calls: [
        call('multi_replace_file_content', EDIT),
        call('run_command', { CommandLine: 'make', Cwd: '/shop' }),
      ],
    },
    { type: 'CODE_ACTION', content: 'Created At: now\nChanged.' },
    { type: 'RUN_COMMAND', content: '\tThe command failed with exit code: 2' },
    loggedPrompt('Undone'),
    { ...loggedPrompt('Instead'), step_index: 5 },
  ];
  const [session] = readStore(antigravity, scratchHome(antigravityLog('a', steps, name)));
  expect(session).toMatchObject({ prompts: ['Fix the tax', 'Instead'], facts: { cwd: '/shop' } });
  expect(session.messages[2].model).toBe('claude-opus-4.6');
  expect(calls(session)).toMatchObject([{ output: 'Changed.' }, { isError: true }]);
  expect(changes(calls(session)[0])).toEqual([['/a.ts', '-old', '+new']]);
});

test.each([
  ['file:///c%3A/My%20Shop', 'C:\\My Shop'],
  ['file://C:/shop', 'C:\\shop'],
  ['file://server/share/shop', '\\\\server\\share\\shop'],
])('the folder of %s is as Windows spells it', (url, folder) => expect(pathOfUri(url)).toBe(folder));

test('a log whose steps have neither type nor index keeps every turn', () => {
  const steps = ['One', 'Yes.', 'Two', 'No.'].map((content, at) => ({
    source: at % 2 ? 'MODEL' : 'USER_EXPLICIT',
    content,
  }));
  const home = scratchHome({ '.gemini/antigravity/brain/a/.system_generated/logs/transcript.jsonl': steps });
  expect(readStore(antigravity, home)).toMatchObject([{ prompts: ['One', 'Two'], replies: ['Yes.', 'No.'] }]);
});
