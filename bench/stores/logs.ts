// The formats that are files of JSON or text.
import { filesOf, TURN_MS } from '../../src/apps/demo/formats.ts';
import type { Script } from '../../src/apps/demo/script.ts';
import { copilotEvent, copilotStore } from '../../test/support/stores/copilot.ts';
import { droidMessage, droidStore } from '../../test/support/stores/droid.ts';
import { grokPrompt, grokReply, grokStore, grokUpdate } from '../../test/support/stores/grok.ts';
import { kimiCall, kimiPrompt, kimiReply, kimiStep, kimiStore } from '../../test/support/stores/kimi.ts';
import { kiroEvent, kiroStore } from '../../test/support/stores/kiro.ts';
import { qwenRow, qwenStore } from '../../test/support/stores/qwen.ts';
import { uuid } from '../../test/support/uuid.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

const text = (value: string) => ({ type: 'text', text: value });

function demoFiles(agent: Script['agent'], { number, cwd, startedAt, turns }: MadeSession) {
  const script = { name: `session ${number}`, agent, project: cwd.replace(/.*\//, ''), hoursAgo: 0, turns };
  return filesOf(script, cwd, startedAt + turns.length * TURN_MS);
}

/** The demo's files, each changed by `change`. */
const fromDemo =
  (
    agent: Script['agent'],
    change = (name: string, content: string | readonly object[]): [string, string | object] => [
      name,
      content,
    ],
  ): Format =>
  (session) => ({
    files: Object.fromEntries(
      Object.entries(demoFiles(agent, session)).map(([name, content]) => change(name, content)),
    ),
  });

/** Without the lines that the demo writes after the conversation, so that a longer session extends a shorter. */
const withoutLast = (name: string, content: string | readonly object[]): [string, string | object] => [
  name,
  content.slice(0, -1),
];

export const claude = fromDemo('claude', withoutLast);
export const codex = fromDemo('codex', withoutLast);

const XCODE = 'Library/Developer/Xcode/CodingAssistant';
const movedTo = (agent: Script['agent'], folder: string) =>
  fromDemo(agent, (name, content) => withoutLast(name.replace(`.${agent}`, folder), content));

export const claudeDesktop = movedTo(
  'claude',
  '.config/Claude/local-agent-mode-sessions/a/o/local_1/.claude',
);
export const claudeInXcode = movedTo('claude', `${XCODE}/ClaudeAgentConfig`);
export const codexInXcode = movedTo('codex', `${XCODE}/codex`);

export const pi = fromDemo('pi');
export const piFlat = fromDemo('pi', (name, content) => [name.replace(/--[^/]*--\//, ''), content]);
export const omp = fromDemo('pi', (name, content) => [name.replace('.pi', '.omp'), content]);
export const ompFlat = fromDemo('pi', (name, content) => [
  name.replace(/^.*\//, '.omp/agent/sessions/'),
  content,
]);

export const geminiIn = (folder: string, shape: 'lines' | 'document'): Format =>
  fromDemo('gemini', (usual, content) => {
    const name = usual.replace('.gemini', folder);
    if (typeof content === 'string') return [name, content];
    const [header, ...messages] = content;
    return shape === 'lines'
      ? [name, [{ ...header, lastUpdated: undefined }, ...messages]]
      : [name.slice(0, -1), { ...header, messages }];
  });

export const claudePrompts: Format = ({ number, cwd, startedAt, turns }) => ({
  lines: {
    file: '.claude/history.jsonl',
    records: turns.flatMap((turn, at) =>
      'ask' in turn
        ? [
            {
              display: turn.ask,
              pastedContents: {},
              timestamp: startedAt + at,
              project: cwd,
              sessionId: uuid(number),
            },
          ]
        : [],
    ),
  },
});

export const copilot: Format = (session) => {
  const { files, file, rows } = copilotStore(session.number, [], session);
  const events = recordsOf(session, {
    ask: (content) => copilotEvent('user.message', { content, transformedContent: content }),
    say: (content) => copilotEvent('assistant.message', { content }),
    think: (content) => copilotEvent('assistant.reasoning', { content }),
    call: ({ id: toolCallId, name, input, output }) => [
      copilotEvent('assistant.message', {
        content: '',
        toolRequests: [{ toolCallId, name, arguments: input }],
      }),
      copilotEvent('tool.execution_start', { toolCallId, toolName: name, arguments: input }),
      copilotEvent('tool.execution_complete', {
        toolCallId,
        success: true,
        result: { content: output, detailedContent: output },
      }),
    ],
  });
  return {
    files: { ...files, [file]: [...rows, ...events.map((event, at) => ({ ...event, id: uuid(at) }))] },
  };
};

export const qwen: Format = (session) => {
  const { id: sessionId, file } = qwenStore(session.number, [], session);
  const rows = recordsOf<{ type: string; part: object }>(session, {
    ask: (said) => ({ type: 'user', part: { text: said } }),
    say: (said) => ({ type: 'assistant', part: { text: said } }),
    think: (said) => ({ type: 'assistant', part: { text: said, thought: true } }),
    call: ({ id, name, input, output }) => [
      { type: 'assistant', part: { functionCall: { id, name, args: input } } },
      { type: 'tool_result', part: { functionResponse: { id, name, response: { output } } } },
    ],
  }).map(({ type, part }, at) =>
    qwenRow(uuid(at), at ? uuid(at - 1) : null, type, [part], { sessionId, cwd: session.cwd }),
  );
  return { files: { [file]: rows } };
};

/** Puts records in the one log of a store that was built with no turns. */
const filled = (files: Record<string, object>, records: object[], rename = (name: string) => name) => ({
  files: Object.fromEntries(
    Object.entries(files).map(([name, content]) =>
      Array.isArray(content) ? [rename(name), records] : [name, content],
    ),
  ),
});

export const kimi: Format = (session) =>
  filled(
    kimiStore(session.number, [], session).files,
    recordsOf(session, {
      ask: (said) => kimiPrompt(said),
      say: kimiReply,
      think: (think) => kimiStep('content.part', { part: { type: 'think', think } }),
      call: ({ id, name, input, output }) => kimiCall(id, name, input, output),
    }),
  );

export const droid: Format = (session) => {
  const { files, rows } = droidStore(session.number, [], session);
  const messages = recordsOf(session, {
    ask: (said, at) => droidMessage(`m${at}`, 'user', [text(said)]),
    say: (said, at) => droidMessage(`m${at}`, 'assistant', [text(said)]),
    think: (thinking, at) => droidMessage(`m${at}`, 'assistant', [{ type: 'thinking', thinking }]),
    call: ({ id, name, input, output }, at) => [
      droidMessage(`m${at}`, 'assistant', [{ type: 'tool_use', id, name, input }]),
      droidMessage(`r${at}`, 'user', [{ type: 'tool_result', tool_use_id: id, content: output }]),
    ],
  });
  return filled(files, [...rows, ...messages]);
};

/** A reply is logged as it was streamed. */
const chunksOf = (said: string) => said.match(/[^]{1,200}/g) ?? [];

export const grokUpdates: Format = (session) =>
  filled(
    grokStore(session.number, [], session).files,
    recordsOf(session, {
      ask: grokPrompt,
      say: (said) => chunksOf(said).map(grokReply),
      think: (said) =>
        chunksOf(said).map((chunk) => grokUpdate('agent_thought_chunk', { content: text(chunk) })),
      call: ({ id: toolCallId, name, input, output }) => [
        grokUpdate('tool_call', { toolCallId, title: name, rawInput: input }),
        grokUpdate('tool_call_update', {
          toolCallId,
          status: 'completed',
          content: [{ type: 'content', content: text(output) }],
        }),
      ],
    }),
  );

/** In the shape of OpenAI's chat API. */
export const chatMessages = (session: MadeSession): object[] =>
  recordsOf<object>(session, {
    ask: (content) => ({ role: 'user', content }),
    say: (content) => ({ role: 'assistant', content }),
    think: (reasoning) => ({ role: 'assistant', content: '', reasoning }),
    call: ({ id, name, input, output }) => [
      {
        role: 'assistant',
        content: '',
        tool_calls: [{ id, function: { name, arguments: JSON.stringify(input) } }],
      },
      { role: 'tool', tool_call_id: id, content: output },
    ],
  });

export const grokHistory: Format = (session) =>
  filled(grokStore(session.number, [], session).files, chatMessages(session), (name) =>
    name.replace('updates.jsonl', 'chat_history.jsonl'),
  );

export const hermesFiles: Format = (session) => ({
  files: {
    [`.hermes/sessions/${uuid(session.number)}.jsonl`]: [
      { role: 'session_meta', cwd: session.cwd },
      ...chatMessages(session),
    ],
  },
});

const kiroBlock = (event: string, kind: string, data: unknown) =>
  kiroEvent(event, { content: [{ kind, data }] });

export const kiroEvents: Format = (session) =>
  filled(
    kiroStore(session.number, [], session).files,
    recordsOf(session, {
      ask: (said) => kiroBlock('Prompt', 'text', said),
      say: (said) => kiroBlock('AssistantMessage', 'text', said),
      think: (said) => kiroBlock('AssistantMessage', 'thinking', said),
      call: ({ id: toolUseId, name, input, output }) => [
        kiroBlock('AssistantMessage', 'toolUse', { toolUseId, name, input }),
        kiroBlock('ToolResults', 'toolResult', { toolUseId, content: [{ kind: 'text', data: output }] }),
      ],
    }),
  );

export const kiroFolders: Format = (session) => {
  const folder = `.kiro/sessions/workspace/${uuid(session.number)}`;
  const records = recordsOf<object>(session, {
    ask: (content) => ({ type: 'user', content }),
    say: (content) => ({ type: 'assistant', content }),
    think: (content) => ({ type: 'assistant', operationType: 'Reasoning', content }),
    call: ({ id: toolCallId, name, input, output }) => [
      { type: 'tool_call', toolCallId, toolName: name, args: input },
      { type: 'tool_result', toolCallId, content: output },
    ],
  }).map((payload, at) => ({ id: uuid(at), timestamp: session.startedAt + at, payload }));
  return {
    files: {
      [`${folder}/messages.jsonl`]: records,
      [`${folder}/session.json`]: { workspacePaths: [session.cwd] },
    },
  };
};

const query = (said: string) => `<user_query>\n${said}\n</user_query>`;

/** In the shape of the AI SDK. */
export const cursorMessages = (session: MadeSession) =>
  recordsOf<{ role: string; content: object[] }>(session, {
    ask: (said) => ({ role: 'user', content: [text(query(said))] }),
    say: (said) => ({ role: 'assistant', content: [text(said)] }),
    think: (said) => ({ role: 'assistant', content: [{ type: 'reasoning', text: said }] }),
    call: ({ id: toolCallId, name, input, output }) => [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName: name, args: input }] },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId, result: output }] },
    ],
  });

const cursorTranscript = ({ number, cwd }: MadeSession, extension: string) =>
  `.cursor/projects/${cwd.slice(1).replaceAll('/', '-')}/agent-transcripts/${uuid(number)}.${extension}`;

export const cursorLines: Format = (session) => ({
  files: {
    [cursorTranscript(session, 'jsonl')]: cursorMessages(session).map(({ role, content }) => ({
      role,
      message: { content },
    })),
  },
});

export const cursorText: Format = (session) => {
  const indented = (said: string) => said.replace(/^/gm, '  ');
  const blocks = recordsOf(session, {
    ask: (said) => `user:\n${query(said)}\n\nassistant:\n`,
    say: (said) => `${said}\n`,
    think: (said) => `[Thinking]\n${indented(said)}\n`,
    call: ({ name, input, output }) =>
      `[Tool call] ${name}\n  ${JSON.stringify(input)}\n[Tool result] ${name}\n${indented(output)}\n`,
  });
  return { files: { [cursorTranscript(session, 'txt')]: blocks.join('') } };
};
