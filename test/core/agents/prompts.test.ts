// What counts as typed in the agents other than Claude Code, which has claude-conversation.test.ts.
import { describe, expect, test } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { codexRow, codexStore } from '../../support/stores/codex.ts';
import { copilotEvent, copilotStore } from '../../support/stores/copilot.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { geminiMessage, geminiStore } from '../../support/stores/gemini.ts';
import { grokPrompt, grokStore, grokUpdate } from '../../support/stores/grok.ts';
import { HERMES_SCHEMA, hermesRows } from '../../support/stores/hermes.ts';
import { OPENCODE_DATABASE, V1_SCHEMA, v1Rows } from '../../support/stores/opencode.ts';
import { qwenRow, qwenStore } from '../../support/stores/qwen.ts';

const read = (agent, files) => readStore(findAgent(agent), scratchHome(files))[0];
const withRows = (store, ...rows) => ({ ...store.files, [store.file]: [...store.rows, ...rows] });

test.each([
  [
    'codex',
    '# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nFix it\n',
    ['Fix it'],
  ],
  ['codex', '\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nFix it', ['Fix it']],
  [
    'codex',
    '# Diff comments:\nToo slow\n\n## My request for Codex:\nFix it',
    ['Fix it\n# Diff comments:\nToo slow'],
  ],
  ['codex', '# Notes\n## My request:\nFix it', ['# Notes\n## My request:\nFix it']],
  [
    'codex',
    '<send_user_message_question_reply>\n[{"question":"Now?","answer":"Yes"}]\n</send_user_message_question_reply>',
    ['Yes'],
  ],
  ['codex', 'PLEASE IMPLEMENT THIS PLAN:\n# Split it', []],
  ['hermes', '[System note: The turn [2] was cut.]\n\n[The user sent an image~ A cat]\nFix it', ['Fix it']],
  ['hermes', '[IMPORTANT: Background process 1 ended]\nits output', []],
  ['hermes', 'You just executed tool calls but returned an empty response.', []],
  ['hermes', 'Fix it\n\n[Your active task list was preserved]\n- one', ['Fix it']],
  ['hermes', '[draft] Fix it', ['[draft] Fix it']],
  ['gemini', 'System: Please continue.', []],
  ['gemini', 'User steering update:\n<user_input>\nFix it\n</user_input>\nWeigh this.', ['Fix it']],
  ['pi', '<skill name="pdf" location="/s">\nRules\n</skill>', ['/skill:pdf']],
])('what was typed in %s of %j', (agent, text, prompts) => {
  expect(read(agent, STORE_BUILDERS[agent](1, [text, 'Done.']).files).prompts).toEqual(prompts);
});

test("Gemini CLI's nudge is told from a person's by how soon it comes", () => {
  const promptsAt = (second) =>
    read(
      'gemini',
      withRows(
        geminiStore(1, ['Go', 'Next I will.']),
        geminiMessage('n', second, 'user', 'Please continue.'),
      ),
    ).prompts;
  expect([promptsAt(2), promptsAt(60)]).toEqual([['Go'], ['Go', 'Please continue.']]);
});

describe('words typed into a tool call are a prompt', () => {
  const QUOTED = 'User has answered your questions: "Colour?"="Blue". You can now continue.';
  const codexAnswer = codexRow('response_item', {
    type: 'function_call_output',
    call_id: 'c',
    output: JSON.stringify({ answers: { colour: { answers: ['user_note: Blue'] } } }),
  });
  const copilot = (...events) =>
    withRows(
      copilotStore(1, ['Paint']),
      ...events.map(([type, data]) => copilotEvent(type, { toolCallId: 'c', ...data })),
    );
  const gemini = (name, output) => {
    const toolCalls = [{ id: 'c', name, result: [{ functionResponse: { response: { output } } }] }];
    return withRows(
      geminiStore(1, ['Paint']),
      geminiMessage('r', 1, 'gemini', '', { model: 'demo', toolCalls }),
    );
  };
  const opencode = (state) => {
    const messages = [
      { role: 'user', parts: [{ type: 'text', text: 'Paint' }] },
      { role: 'assistant', parts: [{ type: 'tool', tool: 'question', state }] },
    ];
    return { [OPENCODE_DATABASE]: databaseBytes(V1_SCHEMA, v1Rows('a', messages)) };
  };
  const hermes = (content) => {
    const messages = [
      { role: 'user', content: 'Paint' },
      { role: 'tool', tool_call_id: 'c', content },
    ];
    return { '.hermes/state.db': databaseBytes(HERMES_SCHEMA, hermesRows('a', messages)) };
  };
  const grok = () => {
    const { files } = grokStore(1, []);
    const done = grokUpdate('tool_call_update', {
      status: 'completed',
      content: [{ content: { text: QUOTED } }],
    });
    return { ...files, [Object.keys(files)[1]]: [grokPrompt('Paint', 0), done] };
  };
  const qwenAnswer = {
    name: 'ask_user_question',
    response: { output: 'User has provided the following answers:\n\n**Colour**: Blue' },
  };

  test.each([
    ['codex', () => withRows(codexStore(1, ['Paint']), codexAnswer)],
    ['copilot', () => copilot(['tool.execution_complete', { result: { content: 'User responded: Blue' } }])],
    [
      'copilot',
      () =>
        copilot(
          ['permission.completed', { result: { feedback: 'Blue' } }],
          [
            'tool.execution_complete',
            { error: { message: 'The user rejected this tool call. User feedback: Blue' } },
          ],
        ),
    ],
    ['gemini', () => gemini('ask_user', '{"answers":{"0":"Blue"}}')],
    [
      'gemini',
      () => gemini('exit_plan_mode', 'Plan rejected. User feedback: Blue\n\nThe plan is stored at: /p'),
    ],
    [
      'qwen',
      () =>
        withRows(
          qwenStore(1, ['Paint']),
          qwenRow('r', 'm0', 'tool_result', [{ functionResponse: qwenAnswer }]),
        ),
    ],
    ['opencode', () => opencode({ output: QUOTED })],
    [
      'opencode',
      () =>
        opencode({
          status: 'error',
          error:
            'The user rejected permission to use this specific tool call with the following feedback: Blue',
        }),
    ],
    ['hermes', () => hermes('{"question": "Colour?", "user_response": "Blue"}')],
    ['hermes', () => hermes('ok\n\n[OUT-OF-BAND USER MESSAGE, mid-turn]\nBlue\n[/OUT-OF-BAND USER MESSAGE]')],
    ['grok', grok],
  ])('in %s (%#)', (agent, files) => {
    expect(read(agent, files()).prompts).toEqual(['Paint', 'Blue']);
  });

  test('and a rollback of one turn takes back the prompt with its answers', () => {
    const rollback = codexRow('event_msg', { type: 'thread_rolled_back', num_turns: 1 });
    const files = withRows(codexStore(1, ['Sand', 'Sanded.', 'Paint']), codexAnswer, rollback);
    expect(read('codex', files).prompts).toEqual(['Sand']);
  });
});
