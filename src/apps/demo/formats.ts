// Records a script as each agent would have, so that the demo goes through the real readers.
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Call, Script, Turn } from './script.ts';

/** By path from the home. A list is written as JSON Lines. */
export type Files = Record<string, string | readonly object[]>;

interface Recording {
  readonly id: string;
  readonly cwd: string;
  /** Of each turn. */
  readonly timeOf: (at: number) => string;
}

export function idOf(name: string): string {
  const hex = createHash('sha256').update(name).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

type Edit = Extract<Call, { edit: string }>;

const side = ({ lines }: Edit, without: '+' | '-') =>
  lines.filter((line) => !line.startsWith(without)).map((line) => line.slice(1));

const hunkOf = (edit: Edit) =>
  [
    `@@ -${edit.line},${side(edit, '+').length} +${edit.line},${side(edit, '-').length} @@`,
    ...edit.lines,
  ].join('\n');

/** `names` are the agent's for running, reading and editing. */
export function callOf(call: Call, cwd: string, [run, read, edit]: readonly string[]) {
  if ('run' in call)
    return { name: run, input: { command: call.run }, output: call.output, isError: call.fails };
  if ('read' in call)
    return { name: read, input: { file_path: path.join(cwd, call.read) }, output: call.output };
  if ('delegate' in call)
    return { name: 'Agent', input: { description: call.delegate }, output: call.output };
  const [old_string, new_string] = [side(call, '+').join('\n'), side(call, '-').join('\n')];
  return {
    name: edit,
    input: { file_path: path.join(cwd, call.edit), old_string, new_string },
    output: `Updated ${call.edit}`,
    diff: `--- ${call.edit}\n+++ ${call.edit}\n${hunkOf(call)}`,
  };
}

const todosOf = ({ plan }: Extract<Turn, { plan: unknown }>) =>
  plan.map(([status, content]) => ({ content, status }));

/** Plausible counts, which grow as the context does. */
const tokensAt = (at: number) => ({ input: 2400 + 610 * at, output: 90 + ((at * 137) % 400) });

function claudeDetails(call: Call): object {
  if ('delegate' in call) return { agentId: idOf(call.to) };
  if (!('edit' in call)) return {};
  const { line, lines, edit: filePath } = call;
  const [oldLines, newLines] = [side(call, '+').length, side(call, '-').length];
  return { filePath, structuredPatch: [{ oldStart: line, oldLines, newStart: line, newLines, lines }] };
}

function claude(script: Script, { id, cwd, timeOf }: Recording): Files {
  const sessionId = script.subagentOf ? idOf(script.subagentOf) : id;
  const rowsOf = (turn: Turn, at: number): object[] => {
    const usage = { input_tokens: tokensAt(at).input, output_tokens: tokensAt(at).output };
    const reply = (block: object) => ({
      type: 'assistant',
      message: { role: 'assistant', id: `msg_${at}`, model: 'claude-sonnet-4-5', content: [block], usage },
    });
    const user = (content: unknown) => ({ type: 'user', message: { role: 'user', content } });
    if ('ask' in turn) return [user(turn.ask)];
    if ('say' in turn) return [reply({ type: 'text', text: turn.say })];
    if ('think' in turn) return [reply({ type: 'thinking', thinking: turn.think })];
    const use = { type: 'tool_use', id: `toolu_${at}` };
    if ('plan' in turn) return [reply({ ...use, name: 'TodoWrite', input: { todos: todosOf(turn) } })];
    const { name, input, output, isError } = callOf(turn, cwd, ['Bash', 'Read', 'Edit']);
    const result = user([{ type: 'tool_result', tool_use_id: use.id, content: output, is_error: isError }]);
    return [reply({ ...use, name, input }), { ...result, toolUseResult: claudeDetails(turn) }];
  };
  const rows = script.turns
    .flatMap((turn, at) => rowsOf(turn, at).map((row) => ({ ...row, timestamp: timeOf(at) })))
    .map((row, at) => ({
      ...row,
      uuid: idOf(`${id}${at}`),
      parentUuid: at === 0 ? null : idOf(`${id}${at - 1}`),
      sessionId,
      cwd,
      gitBranch: script.branch ?? 'main',
      forkedFrom: script.forkOf && { sessionId: idOf(script.forkOf) },
    }));
  const stem = `.claude/projects/${cwd.replace(/[^A-Za-z0-9]/g, '-')}/${sessionId}`;
  const file = script.subagentOf ? `${stem}/subagents/agent-${id}.jsonl` : `${stem}.jsonl`;
  return { [file]: [...rows, { type: 'ai-title', aiTitle: script.title, sessionId }] };
}

function codex(script: Script, { id, cwd, timeOf }: Recording): Files {
  const itemOf = (turn: Turn): object => {
    if ('ask' in turn) return { type: 'UserMessage', content: [{ type: 'text', text: turn.ask }] };
    if ('say' in turn) return { type: 'AgentMessage', content: [{ type: 'text', text: turn.say }] };
    if ('think' in turn) return { type: 'Reasoning', summary_text: [turn.think] };
    if ('plan' in turn) return { type: 'Plan', text: turn.plan.map(([, step]) => `- ${step}`).join('\n') };
    if ('edit' in turn)
      return { type: 'FileChange', changes: { [turn.edit]: { type: 'update', unified_diff: hunkOf(turn) } } };
    const command = 'run' in turn ? turn.run : 'read' in turn ? `cat ${turn.read}` : turn.delegate;
    const status = 'fails' in turn ? 'failed' : 'completed';
    return { type: 'CommandExecution', command: [command], aggregated_output: turn.output, status };
  };
  const row = (at: number, type: string, payload: object) => ({ timestamp: timeOf(at), type, payload });
  const git = { branch: script.branch ?? 'main' };
  const { input, output } = tokensAt(script.turns.length * 4);
  const rows = [
    row(0, 'session_meta', { id, timestamp: timeOf(0), cwd, git, source: 'cli', history_mode: 'paginated' }),
    row(0, 'turn_context', { model: 'gpt-5-codex' }),
    row(0, 'event_msg', { type: 'thread_name_updated', thread_name: script.title }),
    ...script.turns.map((turn, at) =>
      row(at, 'event_msg', { type: 'item_completed', item: { id: `item-${at}`, ...itemOf(turn) } }),
    ),
    row(script.turns.length, 'token_usage_record', { usage: { input_tokens: input, output_tokens: output } }),
  ];
  const [day, stamp] = [
    timeOf(0).slice(0, 10).replaceAll('-', '/'),
    timeOf(0).slice(0, 19).replaceAll(':', '-'),
  ];
  return {
    [`.codex/sessions/${day}/rollout-${stamp}-${id}.jsonl`]: rows.map((one, ordinal) => ({
      ...one,
      ordinal,
    })),
  };
}

function gemini(script: Script, { id, cwd, timeOf }: Recording): Files {
  const replyOf = (turn: Exclude<Turn, { ask: string }>, callId: string): object => {
    if ('say' in turn) return { content: turn.say };
    if ('think' in turn) return { thoughts: [{ description: turn.think }] };
    if ('plan' in turn)
      return { toolCalls: [{ id: callId, name: 'write_todos', args: { todos: todosOf(turn) } }] };
    const { name, input, output, isError, diff } = callOf(turn, cwd, [
      'run_shell_command',
      'read_file',
      'replace',
    ]);
    const result = [{ functionResponse: { response: { output } } }];
    const status = isError ? 'error' : 'success';
    return {
      toolCalls: [{ id: callId, name, args: input, result, status, resultDisplay: { fileDiff: diff } }],
    };
  };
  const messages = script.turns.map((turn, at) => ({
    id: `m${at}`,
    timestamp: timeOf(at),
    ...('ask' in turn
      ? { type: 'user', content: [{ text: turn.ask }] }
      : { type: 'gemini', model: 'gemini-2.5-pro', tokens: tokensAt(at), ...replyOf(turn, `call-${at}`) }),
  }));
  const header = {
    sessionId: id,
    startTime: timeOf(0),
    lastUpdated: timeOf(messages.length),
    summary: script.title,
  };
  const folder = `.gemini/tmp/${script.project}`;
  const name = `session-${timeOf(0).slice(0, 16).replace(':', '-')}-${id.slice(0, 8)}.jsonl`;
  return { [`${folder}/chats/${name}`]: [header, ...messages], [`${folder}/.project_root`]: cwd };
}

function pi(script: Script, { id, cwd, timeOf }: Recording): Files {
  const messagesOf = (turn: Turn, at: number): object[] => {
    const reply = (block: object) => ({
      role: 'assistant',
      model: 'qwen3-coder',
      usage: tokensAt(at),
      content: [block],
    });
    if ('ask' in turn) return [{ role: 'user', content: [{ type: 'text', text: turn.ask }] }];
    if ('say' in turn) return [reply({ type: 'text', text: turn.say })];
    if ('think' in turn) return [reply({ type: 'thinking', thinking: turn.think })];
    if ('plan' in turn) return [];
    const { name, input, output, isError, diff } = callOf(turn, cwd, ['bash', 'read', 'edit']);
    return [
      reply({ type: 'toolCall', id: `call-${at}`, name, arguments: input }),
      { role: 'toolResult', toolCallId: `call-${at}`, content: output, isError, details: { diff } },
    ];
  };
  const entries = [
    { type: 'session_info', name: script.title, timestamp: timeOf(0) },
    ...script.turns.flatMap((turn, at) =>
      messagesOf(turn, at).map((message) => ({ type: 'message', message, timestamp: timeOf(at) })),
    ),
  ].map((entry, at) => ({ ...entry, id: `e${at}`, parentId: at === 0 ? null : `e${at - 1}` }));
  const folder = `.pi/agent/sessions/--${cwd.replace(/^\//, '').replace(/[/\\:]/g, '-')}--`;
  const header = { type: 'session', version: 3, id, timestamp: timeOf(0), cwd };
  return { [`${folder}/${timeOf(0).replace(/[:.]/g, '-')}_${id}.jsonl`]: [header, ...entries] };
}

/** By path from the project: what the session saw of each file, or left in it. */
export const touchedFiles = ({ turns }: Script): (readonly [name: string, text: string])[] =>
  turns.flatMap((turn) =>
    'edit' in turn
      ? [[turn.edit, side(turn, '-').join('\n')] as const]
      : 'read' in turn
        ? [[turn.read, turn.output] as const]
        : [],
  );

export const TURN_MS = 25_000;

export function filesOf(script: Script, cwd: string, now: number): Files {
  const end = now - script.hoursAgo * 3_600_000;
  const timeOf = (at: number) => new Date(end - (script.turns.length - at) * TURN_MS).toISOString();
  return { claude, codex, gemini, pi }[script.agent](script, { id: idOf(script.name), cwd, timeOf });
}
