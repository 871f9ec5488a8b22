import { times } from './random.ts';
import type { Recording, ToolCall, Writer } from './recording.ts';
import type { Text } from './text.ts';

type Filler = Pick<Text, 'words' | 'source'>;

/** An edit's record has the whole file, which is so many times what a read shows. */
const READS_PER_FILE = 4;
/** For each tool call. */
const PROGRESS = { hooks: 0.45, subagents: 0.02, stepsOfSubagent: 16, ticksOfCommand: 2 };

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
        originalFile: filler.source(call.file).repeat(READS_PER_FILE),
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

/** Today's releases write no progress records. */
export function claudeWriter(recording: Recording, filler: Filler, { hasProgress = false } = {}): Writer {
  const { id: sessionId, cwd, branch: gitBranch } = recording.header;
  const { int, chance, uuid, token, base64 } = recording.random;
  let parentUuid = recording.header.earlier?.lastId ?? null;
  /** The blocks of one reply take a line each, and share these. */
  let reply: { id: string; requestId: string; usage: object } | undefined;

  /** Gives the record's id. */
  function record(type: string, content: object, extra?: object): string {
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
      ...content,
      uuid: id,
      timestamp: recording.now(),
      ...extra,
    });
    return id;
  }

  function user(content: unknown, extra?: object): void {
    reply = undefined;
    parentUuid = record('user', { message: { role: 'user', content } }, extra);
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
    parentUuid = record('assistant', { message }, { requestId });
  }

  function reportProgress(call: ToolCall, toolUseID: string): void {
    const progress = (data: object) => record('progress', { data, toolUseID, parentToolUseID: toolUseID });
    if (chance(PROGRESS.hooks))
      progress({
        type: 'hook_progress',
        hookEvent: 'PreToolUse',
        hookName: 'PreToolUse',
        command: 'callback',
      });
    if (call.kind === 'shell')
      times(PROGRESS.ticksOfCommand, (elapsedTimeSeconds) => {
        const fullOutput = call.output.slice(0, 300 * elapsedTimeSeconds);
        return progress({ type: 'bash_progress', output: fullOutput, fullOutput, elapsedTimeSeconds });
      });
    if (!chance(PROGRESS.subagents)) return;
    const [prompt, agentId] = [filler.words(1000), token('a').slice(0, 7)];
    times(PROGRESS.stepsOfSubagent, () => {
      const content = [
        { tool_use_id: token('toolu_01'), type: 'tool_result', content: filler.source(call.file) },
      ];
      const message = { type: 'user', message: { role: 'user', content }, uuid: uuid() };
      return progress({ message, normalizedMessages: [], type: 'agent_progress', prompt, agentId });
    });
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
      if (hasProgress) reportProgress(call, id);
      user([{ tool_use_id: id, type: 'tool_result', content }], { toolUseResult: details });
    },
    endTurn() {},
  };
}
