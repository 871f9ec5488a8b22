// The log that Antigravity writes for its own model to look things up in. It has no tokens and no ids.
import { type JsonObject, number, object, objects, parseJson, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  compactionPart,
  contextPart,
  noticePart,
  reasoningPart,
  tagText,
  textPart,
} from '../toolkit/parts.ts';
import { callPart, modelName } from './steps.ts';

const CHOSEN_MODEL = /`Model Selection` from .{1,80}? to (.{1,80}?)\.(?:\s|$)/;
const TIMES = /^(?:(?:Created|Completed) At: .*\n?)+/;
const FAILED_COMMAND = /^\s*The command (?:failed with exit code|exited with code):? [1-9]/;

/** By its source, for a step that names no type. */
const USUAL_TYPES = new Map<unknown, string>([
  ['USER_EXPLICIT', 'USER_INPUT'],
  ['MODEL', 'PLANNER_RESPONSE'],
]);

interface State {
  model?: string;
  /** The index of the latest prompt. */
  promptAt: number;
}

function promptParts(content: string): Part[] {
  const [start, end] = [content.indexOf('<USER_REQUEST>'), content.lastIndexOf('</USER_REQUEST>')];
  if (start < 0) return [textPart(content)];
  const typed = content.slice(start + '<USER_REQUEST>'.length, end < start ? undefined : end);
  const around = content.slice(0, start) + (end < start ? '' : content.slice(end + '</USER_REQUEST>'.length));
  return [textPart(typed.trim()), ...(around.trim() ? [contextPart('metadata', around.trim())] : [])];
}

/** The shortened log has each argument as JSON text, which may be cut off. */
function argumentsOf(args: JsonObject): JsonObject {
  const values = Object.values(args);
  const isEncoded =
    values.every((value) => typeof value === 'string') &&
    values.some((value) => typeof parseJson(value) === 'string') &&
    !values.some((value) => /^(?:\/|\w:)/.test(value));
  if (!isEncoded) return args;
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, parseJson(value) ?? value]));
}

/** The steps that follow a reply answer its calls in order, so a call goes by the index of its answer. */
function replyParts(step: JsonObject, index: number, out: EntryWriter): Part[] {
  const calls = objects(step.tool_calls).map(({ name, args }, at) => {
    const input = argumentsOf(object(args));
    const folder = string(input.Cwd);
    if (folder && /^(?:\/|\w:)/.test(folder)) out.note({ cwd: folder });
    return callPart(String(index + 1 + at), string(name) ?? 'tool', input);
  });
  return [reasoningPart(step.thinking), textPart(step.content), ...calls];
}

function readStep(step: JsonObject, state: State, out: EntryWriter): void {
  const index = number(step.step_index) ?? state.promptAt + 1;
  const type = step.type ?? USUAL_TYPES.get(step.source);
  const place = { order: index, time: time(step.created_at) };
  const content = string(step.content) ?? '';
  const system = (part: Part) => out.message({ ...place, role: 'system', parts: [part] });
  if (type === 'USER_INPUT') {
    // After an undo the log goes on from an earlier index.
    if (index <= state.promptAt) out.rewind({ order: index });
    state.promptAt = index;
    state.model =
      modelName(CHOSEN_MODEL.exec(tagText(content, 'USER_SETTINGS_CHANGE') ?? '')?.[1]) ?? state.model;
    if (string(step.source)?.startsWith('SYSTEM')) system(contextPart('injected', content));
    else out.message({ ...place, role: 'user', parts: promptParts(content) });
  } else if (type === 'PLANNER_RESPONSE')
    out.message({ ...place, role: 'assistant', model: state.model, parts: replyParts(step, index, out) });
  else if (type === 'CHECKPOINT') {
    out.note({ suggestedTitle: /^# USER Objective:\n(.+)/m.exec(content)?.[1] });
    system(compactionPart(content));
  } else if (type === 'ERROR_MESSAGE') {
    const error = string(step.error) ?? content;
    // It stands in place of the answer to a call that was not valid.
    out.result({ callId: String(index), output: error, isError: true });
    system(noticePart('error', error));
  } else if (step.source === 'MODEL') {
    const output = content.replace(TIMES, '');
    const isError = step.status === 'ERROR' || step.status === 'CANCELED' || FAILED_COMMAND.test(output);
    out.result({ callId: String(index), output, isError: isError || undefined });
    if (type === 'ASK_QUESTION')
      out.interject(
        Array.from(output.matchAll(/^A\d+: (.+)/gm), ([, answer]) => answer),
        place,
      );
  } else if (!string(step.source)) out.unknown(step.type);
  else if (content && step.type !== 'EPHEMERAL_MESSAGE')
    system(contextPart(String(step.type).toLowerCase(), content));
}

export const logReader: Reader<State> = { version: 2, start: () => ({ promptAt: -1 }), read: readStep };
