import type { Recording, ToolCall, Writer } from './recording.ts';
import type { Text } from './text.ts';

type Filler = Pick<Text, 'words' | 'source'>;

function toolRecords(call: ToolCall, cwd: string, filler: Filler) {
  const filePath = `${cwd}/${call.file}`;
  if (call.kind === 'read') {
    const lines = call.output.split('\n');
    const [numLines, totalLines] = [lines.length, lines.length];
    return {
      name: 'Read',
      input: { file_path: filePath },
      content: lines.map((line, at) => `${String(at + 1).padStart(6)}→${line}`).join('\n'),
      details: { type: 'text', file: { filePath, content: call.output, numLines, startLine: 1, totalLines } },
    };
  }
  if (call.kind === 'edit')
    return {
      name: 'Edit',
      input: { file_path: filePath, old_string: call.before, new_string: call.input },
      content: `The file ${filePath} has been updated.`,
      details: {
        filePath,
        oldString: call.before,
        newString: call.input,
        originalFile: filler.source(call.file),
        userModified: false,
        replaceAll: false,
      },
    };
  return {
    name: 'Bash',
    input: { command: call.input, description: filler.words(25) },
    content: call.output,
    details: { stdout: call.output, stderr: '', interrupted: false, isImage: false },
  };
}

export function claudeWriter(recording: Recording, filler: Filler): Writer {
  const { id: sessionId, cwd, branch: gitBranch } = recording.header;
  const { int, uuid, token, base64 } = recording.random;
  let parentUuid: string | null = null;
  /** The blocks of one reply take a line each, and share these. */
  let reply: { id: string; requestId: string; usage: object } | undefined;

  function record(type: string, message: object, extra?: object): void {
    const id = uuid();
    recording.write({
      parentUuid,
      isSidechain: false,
      userType: 'external',
      cwd,
      sessionId,
      version: '2.1.30',
      gitBranch,
      type,
      message,
      uuid: id,
      timestamp: recording.now(),
      ...extra,
    });
    parentUuid = id;
  }

  function user(content: unknown, extra?: object): void {
    reply = undefined;
    record('user', { role: 'user', content }, extra);
  }

  function assistant(block: object, stopReason: string | null = null): void {
    const { id, requestId, usage } = (reply ??= {
      id: token('msg_01'),
      requestId: token('req_01'),
      usage: {
        input_tokens: int(1, 12),
        cache_creation_input_tokens: int(100, 5000),
        cache_read_input_tokens: int(10_000, 150_000),
        output_tokens: int(20, 900),
        service_tier: 'standard',
      },
    });
    const message = {
      model: 'claude-sonnet-4-5-20250929',
      id,
      type: 'message',
      role: 'assistant',
      content: [block],
      stop_reason: stopReason,
      stop_sequence: null,
      usage,
    };
    record('assistant', message, { requestId });
  }

  return {
    user(text, data) {
      const messageId = uuid();
      const snapshot = { messageId, trackedFileBackups: {}, timestamp: recording.now() };
      recording.write({ type: 'file-history-snapshot', messageId, snapshot, isSnapshotUpdate: false });
      const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
      user(data ? [{ type: 'text', text }, image] : text);
    },
    think: (thinking) => assistant({ type: 'thinking', thinking, signature: base64(300 + thinking.length) }),
    say: (text, isLast) => assistant({ type: 'text', text }, isLast ? 'end_turn' : null),
    tool(call) {
      const id = token('toolu_01');
      const { name, input, content, details } = toolRecords(call, cwd, filler);
      assistant({ type: 'tool_use', id, name, input }, 'tool_use');
      user([{ tool_use_id: id, type: 'tool_result', content }], { toolUseResult: details });
    },
    endTurn() {},
  };
}
