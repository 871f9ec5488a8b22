// Today's Codex numbers its records, opens with its instructions and tools, and repeats each message,
// command and output in an event.
import { type JsonObject, object, string } from '../../src/core/base/json.ts';
import { times } from './random.ts';
import type { Recording, Reshape } from './recording.ts';
import type { Text } from './text.ts';

export function currentCodex(recording: Recording, text: Text): Reshape {
  const { id: thread_id, cwd } = recording.header;
  const { int, uuid, token } = recording.random;
  const instructions = text.prose(18_000);
  const entries = times(8, () => ({ path: { type: 'path', path: `${cwd}/${text.file()}` }, access: 'read' }));
  const permissions = {
    permission_profile: { type: 'managed', file_system: { type: 'restricted', entries } },
  };
  let [ordinal, turn_id, input, lastReply] = [0, '', '', ''];

  const row = (type: string, payload: object, more?: object) => ({
    timestamp: recording.now(),
    ordinal: ordinal++,
    type,
    payload,
    ...more,
  });
  const event = (type: string, fields: object) => row('event_msg', { type, thread_id, turn_id, ...fields });
  const completed = (type: string, fields: object) =>
    event('item_completed', { item: { type, id: uuid(), ...fields }, started_at_ms: int(1e12, 2e12) });
  const item = ({ type, ...fields }: JsonObject) =>
    row(
      'response_item',
      { type, id: token('item_'), ...fields, internal_chat_message_metadata_passthrough: { turn_id } },
      {
        metadata: {
          history_sequence: ordinal,
          sampled_through_sequence: ordinal - 1,
          client_authored: false,
        },
      },
    );

  const opening = (meta: JsonObject) => [
    row('session_meta', {
      session_id: thread_id,
      ...meta,
      cli_version: '0.177.0',
      base_instructions: { text: instructions },
      history_mode: 'paginated',
    }),
    item({
      type: 'additional_tools',
      role: 'developer',
      tools: times(8, () => ({ name: text.words(6), description: text.prose(1500) })),
    }),
    item({ type: 'message', role: 'developer', content: [{ type: 'input_text', text: instructions }] }),
    row('world_state', { full: true, state: { agents_md: { directory: cwd, text: text.prose(1500) } } }),
  ];

  function newTurn(context: JsonObject): object[] {
    const ending = turn_id ? [event('task_complete', { last_agent_message: lastReply })] : [];
    turn_id = uuid();
    return [
      ...ending,
      event('task_started', { root_turn_id: turn_id, model_context_window: 258_400 }),
      row('turn_context', { turn_id, ...context, ...permissions }),
      event('thread_settings_applied', { thread_settings: { ...context, ...permissions } }),
    ];
  }

  /** Tools are called from a script, and what the script ran is reported apart. */
  function ofItem(payload: JsonObject): object[] {
    const { type, call_id, output } = payload;
    if (type === 'function_call') {
      input = string(payload.arguments) ?? '';
      return [
        item({
          type: 'custom_tool_call',
          call_id,
          name: 'exec',
          input: `await tools.exec_command(${input})`,
        }),
      ];
    }
    if (type !== 'function_call_output') return [item(payload)];
    const command = ['/bin/bash', '-lc', object(JSON.parse(input)).command];
    return [
      completed('CommandExecution', {
        command,
        cwd,
        status: 'completed',
        aggregated_output: output,
        exit_code: 0,
      }),
      item({ type: 'custom_tool_call_output', call_id, output: [{ type: 'input_text', text: output }] }),
    ];
  }

  function ofEvent({ type, message, text: thought, info }: JsonObject): object[] {
    if (type === 'user_message')
      return [completed('UserMessage', { content: [{ type: 'text', text: message }] })];
    if (type === 'agent_reasoning') return [completed('Reasoning', { summary_text: [thought] })];
    if (type === 'agent_message') {
      lastReply = string(message) ?? '';
      return [completed('AgentMessage', { content: [{ type: 'Text', text: message }] })];
    }
    const { last_token_usage: usage, total_token_usage: thread_token_usage } = object(info);
    return [
      row('token_usage_record', {
        thread_id,
        turn_id,
        response_id: token('resp_'),
        usage,
        turn_token_usage: usage,
        thread_token_usage,
      }),
      event('token_count', { info, rate_limits: { limit_id: 'codex', primary: null, secondary: null } }),
    ];
  }

  return ({ type, payload }) =>
    (type === 'session_meta'
      ? opening
      : type === 'turn_context'
        ? newTurn
        : type === 'event_msg'
          ? ofEvent
          : ofItem)(object(payload));
}
