import fc from 'fast-check';
import { expect, test } from 'vitest';
import { grok } from '../../../src/core/agents/grok/grok.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { grokPrompt, grokReply, grokStore, grokUpdate } from '../../support/stores/grok.ts';

const GROUP = '.grok/sessions/%2Fsrv%2Fmy%20shop';
const read = (updates, files = {}) =>
  readStore(grok, scratchHome({ [`${GROUP}/a/updates.jsonl`]: updates, ...files }))[0];

test('reads prompts and replies under GROK_HOME, and resumes by id', () => {
  const { id, files } = grokStore(1, ['Why', 'Because'], { cwd: '/srv' });
  const sessions = readStore(grok, '/nowhere', grok.homeEnv(`${scratchHome(files)}/.grok`));
  expect(sessions).toMatchObject([{ id, prompts: ['Why'], replies: ['Because'], facts: { cwd: '/srv' } }]);
  expect(grok.resume({ id })).toEqual(['--resume', id]);
});

test('joins a reply however it was cut into chunks', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('word', ' ', '\n', '修改'), { maxLength: 8 }), (chunks) => {
      const updates = ['So', ...chunks].flatMap((chunk) => [grokReply(chunk), grokUpdate('novel')]);
      expect(read([grokPrompt('Why', 0), ...updates]).replies).toEqual([`So${chunks.join('')}`]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('reads images, thoughts, calls, plans and compactions, and counts a turn once', () => {
  const done = grokUpdate('turn_completed', {
    prompt_id: 'p',
    usage: { inputTokens: 10, cachedReadTokens: 6, outputTokens: 2 },
  });
  const session = read([
    grokPrompt('Fix it', 0),
    grokUpdate('user_message_chunk', {
      content: { type: 'image', mimeType: 'image/png', data: 'AAAA' },
      _meta: { promptIndex: 0 },
    }),
    grokUpdate('agent_thought_chunk', { content: { type: 'text', text: 'Hmm' } }),
    grokUpdate('tool_call', { toolCallId: 'c', title: 'search_replace', rawInput: { file_path: 'a.js' } }),
    grokUpdate('tool_call_update', {
      toolCallId: 'c',
      status: 'completed',
      content: [{ type: 'diff', path: 'a.js', oldText: 'a\n', newText: 'b\n' }],
    }),
    grokUpdate('plan', { entries: [{ content: 'Test', status: 'in_progress' }] }),
    done,
    done,
    grokUpdate('compaction_checkpoint'),
    grokUpdate('user_message_chunk', {
      content: { type: 'text', text: 'A task ended' },
      _meta: { promptIndex: 1, hideFromScrollback: true },
    }),
  ]);
  expect(session.messages[0].parts).toMatchObject([{ text: 'Fix it' }, { type: 'image', data: 'AAAA' }]);
  expect(session.parts.slice(2)).toMatchObject([
    { type: 'reasoning' },
    { diff: '--- a.js\n+++ a.js\n@@ -1,1 +1,1 @@\n-a\n+b', files: [{ path: 'a.js', action: 'edit' }] },
    { text: '- [~] Test' },
    { kind: 'compaction' },
    { type: 'context' },
  ]);
  expect(session.tokens).toEqual({ input: 4, output: 2, cacheRead: 6, cacheWrite: 0 });
  expect(session.facts.cwd).toBe('/srv/my shop');
});

test.each([true, false])('applies rewinds (prompts numbered: %s)', (isNumbered) => {
  const turn = (text, index) => [grokPrompt(text, isNumbered ? index : undefined), grokReply('Done')];
  const rewind = (index) => grokUpdate('rewind_marker', { target_prompt_index: index });
  const session = read([
    ...turn('One', 0),
    ...turn('Oops', 1),
    rewind(1),
    ...turn('Two', 1),
    ...turn('No', 2),
    rewind(2),
  ]);
  expect([session.prompts, session.otherMessages.length]).toEqual([['One', 'Two'], 4]);
});

test('finds titles, forks, subagents and side files', () => {
  const home = scratchHome({
    [`${GROUP}/a/updates.jsonl`]: [grokPrompt('One', 0)],
    [`${GROUP}/a/summary.json`]: {
      generated_title: 'Mine',
      title_is_manual: true,
      parent_session_id: 'z',
      head_branch: 'main',
    },
    [`${GROUP}/a/subagents/b/meta.json`]: {},
    '.grok/sessions/long-1234/.cwd': '/a/long/path',
    '.grok/sessions/long-1234/b/updates.jsonl': [grokPrompt('Count', 0)],
  });
  const [parent, child] = readStore(grok, home);
  expect(parent.facts).toMatchObject({ name: 'Mine', parent: 'z', relation: 'fork', branch: 'main' });
  expect(parent.sideFiles).toContain('sessions/%2Fsrv%2Fmy%20shop/a/summary.json');
  expect(child.facts).toMatchObject({ parent: 'a', relation: 'subagent', cwd: '/a/long/path' });
});

test('falls back on the chat history, in both its forms', () => {
  const session = read('', {
    [`${GROUP}/a/chat_history.jsonl`]: [
      { type: 'user', content: 'House rules', synthetic_reason: 'project_instructions' },
      { role: 'user', content: '<user_info>Linux</user_info>' },
      { role: 'user', content: '<git_status>clean</git_status>\n<user_query>\nWhy\n</user_query>' },
      { type: 'assistant', content: 'Looking', tool_calls: [{ id: 'c', name: 'grep', arguments: '{}' }] },
      { role: 'tool', tool_call_id: 'c', content: 'Found' },
    ],
  });
  expect([session.prompts, session.replies, session.parts.at(-1).output]).toEqual([
    ['Why'],
    ['Looking'],
    'Found',
  ]);
});
