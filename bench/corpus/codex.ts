import type { Recording, Writer } from './recording.ts';

/** Of its reasoning, Codex keeps only a heading readable. */
const SUMMARY_LENGTH = 60;

/** Writes a new session's opening records at once. */
export function codexWriter(recording: Recording): Writer {
  const { id, cwd, branch } = recording.header;
  const { int, hex, token, base64 } = recording.random;
  const record = (type: string, payload: object) =>
    recording.write({ timestamp: recording.now(), type, payload });
  const item = (payload: object) => record('response_item', payload);
  const event = (payload: object) => record('event_msg', payload);

  const usage = (input: number, cached: number, output: number) => ({
    input_tokens: input,
    cached_input_tokens: cached,
    output_tokens: output,
    total_tokens: input + output,
  });
  let total = usage(0, 0, 0);
  function countTokens(): void {
    const [input, output] = [int(10_000, 150_000), int(20, 900)];
    const cached = input - int(100, 5000);
    total = usage(
      total.input_tokens + input,
      total.cached_input_tokens + cached,
      total.output_tokens + output,
    );
    const info = {
      total_token_usage: total,
      last_token_usage: usage(input, cached, output),
      model_context_window: 272_000,
    };
    event({ type: 'token_count', info });
  }

  if (!recording.header.earlier) {
    record('session_meta', {
      id,
      timestamp: recording.now(),
      cwd,
      originator: 'codex_cli_rs',
      cli_version: '0.98.0',
      source: 'cli',
      model_provider: 'openai',
      git: { commit_hash: hex(40), branch },
    });
    const context = `<environment_context>\n  <cwd>${cwd}</cwd>\n  <shell>bash</shell>\n</environment_context>`;
    item({ type: 'message', role: 'user', content: [{ type: 'input_text', text: context }] });
  }

  return {
    user(text, data) {
      const images = data ? [{ type: 'input_image', image_url: `data:image/png;base64,${data}` }] : [];
      record('turn_context', {
        cwd,
        approval_policy: 'on-request',
        sandbox_policy: { type: 'workspace-write' },
        model: 'gpt-5-codex',
      });
      item({ type: 'message', role: 'user', content: [{ type: 'input_text', text }, ...images] });
      event({ type: 'user_message', message: text, images: [] });
    },
    think(thought) {
      const text = thought.slice(0, SUMMARY_LENGTH);
      event({ type: 'agent_reasoning', text });
      item({
        type: 'reasoning',
        summary: [{ type: 'summary_text', text }],
        content: null,
        encrypted_content: base64(thought.length),
      });
    },
    say(text) {
      event({ type: 'agent_message', message: text });
      item({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
    },
    tool(call) {
      const call_id = token('call_');
      if (call.kind === 'edit') {
        const lines = `${call.before.replace(/^/gm, '-')}\n${call.input.replace(/^/gm, '+')}`;
        const input = `*** Begin Patch\n*** Update File: ${call.file}\n@@\n${lines}\n*** End Patch`;
        item({ type: 'custom_tool_call', status: 'completed', call_id, name: 'apply_patch', input });
        const output = `Success. Updated the following files:\nM ${call.file}\n`;
        item({ type: 'custom_tool_call_output', call_id, output });
      } else {
        const command = call.kind === 'shell' ? call.input : `cat ${call.file}`;
        item({
          type: 'function_call',
          name: 'shell_command',
          arguments: JSON.stringify({ command, workdir: cwd }),
          call_id,
        });
        const output = `Exit code: 0\nWall time: 0.${int(1, 9)} seconds\nOutput:\n${call.output}`;
        item({ type: 'function_call_output', call_id, output });
      }
      countTokens();
    },
    endTurn: countTokens,
  };
}
