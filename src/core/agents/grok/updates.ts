// Grok logs the ACP notifications that it sent, and some of its own.
import { flatText, type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { ImagePart, Part, Role } from '../../session/model.ts';
import { chatCall, chatParts } from '../toolkit/chat.ts';
import type { EntryWriter, NewMessage, NewUsage } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  interruptPart,
  noticePart,
  planPart,
  quotedAnswers,
  reasoningPart,
  textPart,
} from '../toolkit/parts.ts';

export interface State {
  /** The index of the latest prompt, which is how a rewind names its target. */
  turn: number;
  hasPromptIndexes?: boolean;
  inPrompt?: boolean;
  model?: string;
  /** The message that the next chunk of the same kind continues. */
  streaming?: { kind: unknown; id: string; text: string };
}

type Say = (role: Role, parts: Part[], id?: string) => string;

/** A message is given again with each chunk, so one that has grown this long is not continued. */
const LONGEST_JOINED = 4000;

const TICKS_PER_DOLLAR = 1e10;
/** Notifications about settings and progress, which hold no conversation. */
const IGNORED =
  /^(?:available_commands|config_option|current_mode|session|usage|auto|hooks?|memory|model|plugins?|retry|subagent|task|scheduled_task|goal|workflow|monitor|relay_sync|background|image|feedback|diff_review|turn|response|tool_call_delta)_/;

function countTurn(update: JsonObject, state: State): void {
  const meta = object(update._meta);
  const index = number(meta.promptIndex);
  const isPrompt = update.sessionUpdate === 'user_message_chunk' && meta.hostTurn !== true;
  if (isPrompt && index !== undefined) {
    if (index !== state.turn) state.streaming = undefined;
    state.turn = index;
    state.hasPromptIndexes = true;
  } else if (isPrompt && !state.inPrompt && !state.hasPromptIndexes) state.turn++;
  state.inPrompt = isPrompt;
}

/** A user's chunk that is not a prompt. */
function asidePart(update: JsonObject): Part | undefined {
  const content = object(update.content);
  const meta = { ...object(update._meta), ...object(content._meta) };
  const command = string(meta.bashCommand ?? meta.bash_command);
  if (command) return noticePart('command', `!${command}`);
  if (meta.hideFromScrollback === true) return contextPart('injected', blockText(content));
  if (meta.hostTurn === true) return noticePart('command', blockText(content));
  if (content.type === 'resource')
    return contextPart(string(object(content.resource).uri) ?? 'file', blockText(content.resource));
  return undefined;
}

function readChunk(update: JsonObject, state: State, earlier: State['streaming'], say: Say): void {
  const kind = update.sessionUpdate;
  const role = kind === 'user_message_chunk' ? 'user' : 'assistant';
  const aside = role === 'user' ? asidePart(update) : undefined;
  if (aside) return void say('system', [aside]);
  const content = object(update.content);
  const joined = earlier?.kind === kind ? earlier : undefined;
  const text = (joined?.text ?? '') + (string(object(content._meta).displayText) ?? blockText(content));
  const images = chatParts([content]).filter((part) => part.type === 'image');
  const id = say(
    role,
    [kind === 'agent_thought_chunk' ? reasoningPart(text) : textPart(text), ...images],
    joined?.id,
  );
  if (images.length === 0 && text.length < LONGEST_JOINED) state.streaming = { kind, id, text };
}

/** ACP gives the old and the new text, so the diff is one hunk that replaces the one by the other. */
function asDiff({ path, oldText, newText, _meta }: JsonObject): string {
  const side = (sign: string, text: unknown, start: unknown) => {
    const lines = string(text)?.replace(/\n$/, '').split('\n') ?? [];
    return {
      range: `${sign}${lines.length > 0 ? (number(start) ?? 1) : 0},${lines.length}`,
      lines: lines.map((line) => sign + line),
    };
  };
  const [before, after] = [
    side('-', oldText, object(_meta).old_line),
    side('+', newText, object(_meta).new_line),
  ];
  const file = string(path) ?? '';
  return [
    `--- ${file}`,
    `+++ ${file}`,
    `@@ ${before.range} ${after.range} @@`,
    ...before.lines,
    ...after.lines,
  ].join('\n');
}

function readResult(update: JsonObject, place: Pick<NewMessage, 'order' | 'time'>, out: EntryWriter): void {
  if (update.status !== 'completed' && update.status !== 'failed') return;
  const items = objects(update.content);
  const blocks = items.map((item) => item.content);
  const images = chatParts(blocks).filter((part): part is ImagePart => part.type === 'image');
  const output = items.length > 0 ? blockText(blocks) : flatText(update.rawOutput);
  out.result({
    callId: string(update.toolCallId) ?? '',
    output,
    // A command that fails is still `completed`.
    isError: update.status === 'failed' || Boolean(object(update.rawOutput).exit_code) || undefined,
    diff: string(
      items
        .filter((item) => item.type === 'diff')
        .map(asDiff)
        .join('\n'),
    ),
    images: images.length > 0 ? images : undefined,
    subagent: string(object(update.rawOutput).subagent_id),
  });
  out.interject(quotedAnswers(output), place);
}

function readUsage(update: JsonObject, request: Pick<NewUsage, 'model' | 'time'>, out: EntryWriter): void {
  const usage = object(update.usage);
  const [cacheRead = 0, cacheWrite = 0] = [number(usage.cachedReadTokens), number(usage.cacheCreationTokens)];
  const input = Math.max(0, (number(usage.inputTokens) ?? 0) - cacheRead - cacheWrite);
  out.usage({
    input,
    output: number(usage.outputTokens),
    cacheRead,
    cacheWrite,
    ...request,
    cost: (number(usage.costUsdTicks) ?? 0) / TICKS_PER_DOLLAR || undefined,
    isTotal: true,
    key: string(update.prompt_id),
  });
}

export function readUpdate(record: JsonObject, state: State, out: EntryWriter): void {
  const params = object(record.params ?? record);
  const update = object(params.update);
  countTurn(update, state);
  state.model = string(object(update._meta).modelId) ?? state.model;
  const { streaming } = state;
  state.streaming = undefined;
  const at = time(object(params._meta).agentTimestampMs ?? record.timestamp);
  const say: Say = (role, parts, id) =>
    out.message({
      id,
      role,
      parts,
      order: state.turn,
      time: at,
      model: role === 'assistant' ? state.model : undefined,
    });
  switch (update.sessionUpdate) {
    case 'user_message_chunk':
    case 'agent_message_chunk':
    case 'agent_thought_chunk':
      return readChunk(update, state, streaming, say);
    case 'tool_call': {
      const name = object(object(update._meta)['x.ai/tool']).name ?? update.title;
      const call = chatCall(update.toolCallId, name, update.rawInput);
      // The `plan` update that follows has the whole list.
      if (call.type === 'tool') say('assistant', [call]);
      return readResult(update, { order: state.turn, time: at }, out);
    }
    case 'tool_call_update':
      return readResult(update, { order: state.turn, time: at }, out);
    case 'plan':
      return void say('assistant', [planPart(update.entries)]);
    case 'rewind_marker': {
      const order = number(update.target_prompt_index);
      if (order === undefined) return;
      state.turn = order - 1;
      return out.rewind({ order });
    }
    case 'compaction_checkpoint':
      return void say('system', [compactionPart()]);
    case 'turn_completed':
      if (update.stop_reason === 'cancelled') say('system', [interruptPart()]);
      return readUsage(update, { model: state.model, time: at }, out);
    default:
      if (!IGNORED.test(string(update.sessionUpdate) ?? '')) out.unknown(update.sessionUpdate);
      // Other notifications may come between the chunks of one reply.
      if (streaming?.kind !== 'user_message_chunk') state.streaming = streaming;
  }
}
