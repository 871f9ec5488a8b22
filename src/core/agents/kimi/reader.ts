// The log has every event of one agent. Only the `context.` events make up the conversation.
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter, NewUsage } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  interruptPart,
  nameSet,
  noticePart,
  userOrSystem,
} from '../toolkit/parts.ts';
import { callPart, contentParts, promptParts, typedIn } from './content.ts';

export const MAIN_AGENT = 'main';

/** A subagent's own name is unique only within its session. */
export const subagentId = (session: string, agent: string): string => `${session}-${agent}`;

interface State {
  readonly session: string;
  /** Of the current step. */
  model?: string;
  /** Usage names a model by its alias in the settings. */
  models: Record<string, string>;
  /** The current step's usage, since version 2 names the model only at the step's end. */
  usage?: { readonly alias: string; readonly request: NewUsage };
  /** The id of the latest call that asks the user. */
  question?: string;
}

/** By the first word of their names. They hold settings and bookkeeping, or repeat what the `context.` events say. */
const SILENT_EVENTS = nameSet(
  `agent auto_review changeNotifier compaction config cron environment file_history forked full_compaction goal hook
  interaction interruptionReminder llm mcp metadata micro_compaction permission plan plan_mode plugin profile prompt runtime
  skill subagent swarm_mode task token_counting tool_select tools tower tower_mode turn`,
);

function readResult(
  callId: unknown,
  { output, isError }: JsonObject,
  state: State,
  at: number | undefined,
  out: EntryWriter,
): void {
  const text = blockText(output);
  const images = contentParts(objects(output)).filter((part) => part.type === 'image');
  const agent = /^agent_id: (\S+)$/m.exec(text.slice(0, 200))?.[1];
  out.result({
    callId: string(callId) ?? '',
    output: text,
    isError: isError === true || undefined,
    images: images.length > 0 ? images : undefined,
    subagent: agent && subagentId(state.session, agent),
  });
  out.interject(typedIn(text, callId === state.question), { time: at });
}

function readMessage(message: JsonObject, state: State, at: number | undefined, out: EntryWriter): void {
  const { role, content, toolCalls, toolCallId, isError } = message;
  if (role === 'tool') return readResult(toolCallId, { output: content, isError }, state, at, out);
  // Whole replies are in sessions that it imported.
  const calls = objects(toolCalls).map((call) => {
    const { name, arguments: args } = { ...call, ...object(call.function) };
    return callPart(call.id, name, args);
  });
  const parts = role === 'assistant' ? [...contentParts(content), ...calls] : promptParts(message);
  out.message({ role: role === 'assistant' ? role : userOrSystem(parts), parts, time: at });
}

function endStep(model: string | undefined, state: State, out: EntryWriter): void {
  const { usage } = state;
  state.usage = undefined;
  if (!model || !usage || usage.request.model === model) return;
  state.models[usage.alias] = model;
  out.note({ model });
  out.usage({ ...usage.request, model });
}

function readStep(event: JsonObject, state: State, at: number | undefined, out: EntryWriter): void {
  const reply = (parts: Part[]) => out.message({ role: 'assistant', parts, time: at, model: state.model });
  if (event.type === 'content.part') reply(contentParts([event.part]));
  else if (event.type === 'tool.call') {
    if (event.name === 'AskUserQuestion') state.question = string(event.toolCallId);
    reply([callPart(event.toolCallId, event.name, event.args)]);
  } else if (event.type === 'tool.result') readResult(event.toolCallId, object(event.result), state, at, out);
  else if (event.type === 'step.end') endStep(string(event.model), state, out);
  else if (!string(event.type)?.startsWith('step.')) out.unknown('step', event.type);
}

function readUsage(event: JsonObject, state: State, at: number | undefined, out: EntryWriter): void {
  const { inputOther, output, inputCacheRead, inputCacheCreation } = object(event.usage);
  const alias = string(event.model) ?? '';
  const model = string(state.models[alias]);
  const request = {
    input: number(inputOther),
    output: number(output),
    cacheRead: number(inputCacheRead),
    cacheWrite: number(inputCacheCreation),
    model: model ?? string(alias),
    time: at,
    key: [at, number(inputOther), number(output)].join(),
  };
  out.usage(request);
  // Any other request is an errand, such as a compaction.
  if (event.usageScope === 'turn') [state.model, state.usage] = [model, { alias, request }];
}

function endingParts({ reason, error }: JsonObject): Part[] {
  if (reason === 'cancelled') return [interruptPart()];
  return reason === 'failed'
    ? [noticePart('error', string(object(error).message) ?? 'The request failed.')]
    : [];
}

export const reader: Reader<State> = {
  start: ({ key }) => ({ session: key.split('/')[2] ?? '', models: {} }),
  read(event, state, out) {
    const at = time(event.time);
    const notify = (parts: Part[]) => void out.message({ role: 'system', parts, time: at });
    switch (event.type) {
      case 'context.append_message':
        return readMessage(object(event.message), state, at, out);
      case 'context.append_loop_event':
        return readStep(object(event.event), state, at, out);
      case 'context.apply_compaction':
        return notify([compactionPart(blockText(object(event.summary).content ?? event.summary))]);
      case 'context.clear':
        return notify([noticePart('command', '/clear')]);
      case 'context.undo':
        return out.rewind({ prompts: number(event.count) ?? 1 });
      // It follows each `context.undo`.
      case 'context.undone':
        return;
      case 'llm.request': {
        const [alias, model] = [string(event.modelAlias), string(event.model)];
        if (alias && model) state.models[alias] = model;
        if (event.kind === 'loop') state.model = model;
        return;
      }
      case 'usage.record':
        return readUsage(event, state, at, out);
      case 'turn.ended':
        return notify(endingParts(event));
      default:
        if (!SILENT_EVENTS.has(string(event.type)?.split('.')[0])) out.unknown(event.type);
    }
  },
};
