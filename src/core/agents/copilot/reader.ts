// Events are read in file order: a rewind replaces the file, so there are no branches but inline subagents.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  interruptPart,
  nameSet,
  noticePart,
  reasoningPart,
  textPart,
  userOrSystem,
} from '../toolkit/parts.ts';
import { assetImage, callPart, promptParts, toolResult, typedInResult } from './content.ts';
import { readUsage, type UsageState } from './usage.ts';

interface State extends UsageState {
  readonly id: string;
  isScripted?: boolean;
  /** Calls that a reply asked for, and that have not started yet. */
  requested: string[];
  /** A checksum: reasoning may come both in a reply and as an event. */
  lastReasoning?: number;
}

const REQUESTED_CALLS = 64;
/** Only the start of the system prompt tells a run with `-p`. */
const OPENING = /^You are /;
const HEADLESS = 'non-interactive mode';
const NAMED_SESSION = /\(([\da-f-]{36})\)/g;

/** Those that are read, and those that are known to hold no conversation. */
const KNOWN_EVENTS = nameSet(
  `abort assistant.intent assistant.message assistant.reasoning assistant.turn_end assistant.turn_start assistant.usage
  session.auto_mode_resolved session.binary_asset session.compaction_complete session.compaction_start
  session.context_changed session.error session.handoff session.idle session.info session.mode_changed
  session.model_change session.permissions_changed session.plan_changed session.remote_steerable_changed session.resume
  session.schedule_cancelled session.schedule_created session.shutdown session.start session.task_complete
  session.title_changed session.truncation session.usage_checkpoint session.usage_info session.usage_record
  session.warning session.workspace_file_changed system.message system.notification tool.execution_complete
  tool.execution_start tool.user_requested user.message`,
);
const ENDS_REQUEST = nameSet('permission.completed abort session.resume');
const KNOWN_FAMILY = /^(?:external_tool|hook|model|permission|skill|subagent)\./;

function newReasoning(text: unknown, state: State): Part[] {
  const reasoning = string(text);
  if (!reasoning || checksum(reasoning) === state.lastReasoning) return [];
  state.lastReasoning = checksum(reasoning);
  return [reasoningPart(reasoning)];
}

function replyParts(type: unknown, data: JsonObject, state: State): Part[] {
  if (type === 'assistant.reasoning') return newReasoning(data.content, state);
  if (type === 'assistant.message') {
    const calls = objects(data.toolRequests);
    const ids = calls.flatMap((call) => string(call.toolCallId) ?? []);
    state.requested = [...ids, ...state.requested.slice(0, REQUESTED_CALLS)];
    return [...newReasoning(data.reasoningText, state), textPart(data.content), ...calls.map(callPart)];
  }
  if (type !== 'tool.execution_start') return [];
  const at = state.requested.indexOf(string(data.toolCallId) ?? '');
  if (at < 0) return [callPart(data)];
  state.requested.splice(at, 1);
  return [];
}

function otherParts(type: unknown, data: JsonObject, inSubagent: boolean): Part[] {
  switch (type) {
    case 'user.message':
      return promptParts(data, inSubagent);
    case 'session.compaction_complete':
      if (data.success === false) return [];
      return [compactionPart(data.summaryContent)];
    case 'session.error':
      return [noticePart('error', blockText(data.message))];
    case 'abort':
      return [interruptPart()];
    case 'system.notification':
      return [contextPart('notification', blockText(data.content))];
    default:
      return [];
  }
}

function noteSession(type: unknown, data: JsonObject, state: State, out: EntryWriter): void {
  if (type === 'session.start' || type === 'session.resume' || type === 'session.context_changed') {
    const { cwd, branch } = object(data.context ?? data);
    out.note({ cwd: string(cwd), branch: string(branch), createdAt: time(data.startTime) });
    if (type !== 'session.start') out.note({ movedTo: string(cwd) });
    state.model = string(data.selectedModel) ?? state.model;
  } else if (type === 'session.model_change') {
    state.model = string(data.newModel) ?? state.model;
  } else if (type === 'user.message' || type === 'assistant.message' || type === 'tool.execution_start') {
    // A reply that calls no tool ends the turn, even if it is empty.
    out.note({ isInTurn: type !== 'assistant.message' || objects(data.toolRequests).length > 0 });
  } else if (type === 'system.message' && OPENING.test(blockText(data.content))) {
    // Once a person has taken part, it is no longer a scripted run.
    state.isScripted = state.isScripted !== false && blockText(data.content).slice(0, 200).includes(HEADLESS);
    out.note({ scripted: state.isScripted });
  } else if (type === 'session.title_changed') {
    out.note({ suggestedTitle: string(data.title) });
  } else if (type === 'session.info' && data.infoType === 'fork') {
    // Only this sentence names the parent. The parent's own names just the child.
    const [child, parent] = Array.from(
      blockText(data.message).matchAll(NAMED_SESSION),
      ([, id]) => id,
    ).reverse();
    if (parent && child === state.id) out.note({ parent, relation: 'fork' });
  }
}

function readToolEvent(event: JsonObject, thread: string | undefined, out: EntryWriter): void {
  const data = object(event.data);
  const callId = string(data.toolCallId);
  // A refusal's words may be in both events.
  const place = { id: callId && `${callId}-typed`, thread, time: time(event.timestamp) };
  if (event.type === 'permission.completed') return out.interject([object(data.result).feedback], place);
  const result = toolResult(data);
  out.result(result);
  out.interject(typedInResult(result.output), place);
}

export const eventReader: Reader<State> = {
  start: ({ id }) => ({ id, requested: [] }),
  read(event, state, out) {
    const { type } = event;
    const data = object(event.data);
    const thread = string(event.agentId ?? data.parentToolCallId);
    if (!thread) noteSession(type, data, state, out);
    if (type === 'user.message') state.lastReasoning = undefined;
    if (type === 'permission.requested' || ENDS_REQUEST.has(type))
      out.note({ approval: type === 'permission.requested' ? 'asked' : 'none' });
    if (type === 'tool.execution_complete' || type === 'permission.completed')
      readToolEvent(event, thread, out);
    if (type === 'session.binary_asset')
      out.link({ id: string(data.assetId) ?? '', thread, image: assetImage(data) });
    if (!KNOWN_EVENTS.has(type) && !KNOWN_FAMILY.test(string(type) ?? '')) out.unknown(type);
    readUsage(event, state, out);

    const reply = replyParts(type, data, state);
    const isReply = reply.length > 0;
    const parts = isReply ? reply : otherParts(type, data, thread !== undefined);
    if (isReply && !thread) state.model = string(data.model) ?? state.model;
    out.message({
      id: string(event.id),
      thread,
      role: isReply ? 'assistant' : userOrSystem(parts),
      parts,
      time: time(event.timestamp),
      model: isReply ? (string(data.model) ?? state.model) : undefined,
    });
  },
};
