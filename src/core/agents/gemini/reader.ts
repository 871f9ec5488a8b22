// A chat is a log of operations that keep the file equal to the model's context. History needs less than that:
// what `$patch` removes was compacted, not taken back, and what it updates was already recorded in full.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, list, number, object, objects, string, time } from '../../base/json.ts';
import { type Part, textOf } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  callPart,
  callResult,
  genaiParts,
  promptParts,
  replyParts,
  typedInResult,
} from '../toolkit/genai.ts';
import { blockText, contextPart, noticePart, reasoningPart, userOrSystem } from '../toolkit/parts.ts';

interface State {
  isSubagent?: boolean;
  /** The prompt just read. Only the next record tells whether somebody typed it. */
  prompt?: { id: string; text: string };
  /** The first prompt of the model's context. */
  opening?: { id: string; checksum: number };
  /** When it replaces the context, the CLI records the turns that it kept again, under new ids, all at once. */
  copyingUntil?: number;
  repliedAt?: number;
}

const SUMMARY_ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const PROMPT_LIMIT = 16_000;
const COPYING_MS = 5000;
/** The CLI sends this when it thinks that the model has more to say. A person could too, but not so soon. */
const NUDGE = { text: 'Please continue.', withinMs: 5000 };
const NOTICE_TYPES = new Set<unknown>(['info', 'warning', 'error']);
const REPLY_TYPES = new Set<unknown>(['gemini', 'model', 'qwen']);
const OUTPUT_FILE = /[\\/](tmp[\\/][\w-]+[\\/]tool-outputs(?:[\\/][\w-]+){1,2}\.txt)/;

function thoughtPart(thought: unknown): Part {
  const { subject, description = thought } = object(thought);
  return reasoningPart([string(subject), string(description)].filter(Boolean).join('\n'));
}

function readTokens(message: JsonObject, key: string, out: EntryWriter): void {
  const tokens = object(message.tokens);
  const count = (kind: string) => number(tokens[kind]) ?? 0;
  const input = Math.max(0, count('input') - count('cached')) + count('tool');
  out.usage({
    input,
    output: count('output') + count('thoughts'),
    cacheRead: count('cached'),
    key,
    model: string(message.model),
    time: time(message.timestamp),
  });
}

function readReply(message: JsonObject, out: EntryWriter): void {
  const calls = objects(message.toolCalls);
  const thoughts = list(message.thoughts).map(thoughtPart);
  // Content that was synced from the context repeats the calls and thoughts.
  const said = replyParts(
    genaiParts(message.content ?? message.parts).filter(
      (part) => !(part.thought && thoughts.length > 0) && !(part.functionCall && calls.length > 0),
    ),
  );
  const id = out.message({
    id: string(message.id),
    role: 'assistant',
    parts: [...thoughts, ...said, ...calls.map(callPart)],
    time: time(message.timestamp),
    model: string(message.model),
  });
  readTokens(message, id, out);
  for (const call of calls) {
    const result = callResult(call.result, call.resultDisplay);
    out.result({
      ...result,
      callId: string(call.id) ?? '',
      isError: call.status === 'error' || result.isError,
      subagent: string(call.agentId),
      outputFile: OUTPUT_FILE.exec(result.output ?? '')?.[1]?.replaceAll('\\', '/'),
    });
    const place = { id: `${string(call.id) ?? id}-typed`, time: time(call.timestamp ?? message.timestamp) };
    out.interject(typedInResult(call.name, result.output), place);
  }
}

function readPrompt(message: JsonObject, state: State, out: EntryWriter): void {
  const sent = promptParts(message.content ?? message.parts, blockText(message.displayContent));
  const text = textOf(sent);
  const isNudge =
    text === NUDGE.text && (time(message.timestamp) ?? Infinity) < (state.repliedAt ?? 0) + NUDGE.withinMs;
  let parts = isNudge ? [contextPart('nudge', text)] : sent;
  if (text.startsWith('<state_snapshot>')) parts = [noticePart('compaction', text)];
  const role = userOrSystem(parts);
  const id = out.message({ id: string(message.id), role, parts, time: time(message.timestamp) });
  // Tool results repeat what the calls hold, but a rewind may name them.
  if (parts.length === 0) out.link({ id });
  if (role !== 'user') return;
  state.prompt = { id, text: text.slice(0, PROMPT_LIMIT) };
  state.opening ??= { id, checksum: checksum(state.prompt.text) };
}

/** Whether a reply that no model gave shows that the context is being replaced. If so, corrects its prompt. */
function startsCopy(reply: JsonObject, prompt: State['prompt'], state: State, out: EntryWriter): boolean {
  const correct = (id: string, part: Part) =>
    out.message({ id, role: 'system', parts: [part], time: time(reply.timestamp) });
  if (blockText(reply.content) === SUMMARY_ACKNOWLEDGEMENT) {
    if (prompt) correct(prompt.id, noticePart('compaction', prompt.text));
    return true;
  }
  const { opening } = state;
  if (!prompt || prompt.id === opening?.id || checksum(prompt.text) !== opening?.checksum) return false;
  if (!Array.isArray(reply.content)) return false;
  correct(prompt.id, contextPart('sent again', prompt.text));
  return true;
}

function readMessage(message: JsonObject, state: State, out: EntryWriter): void {
  const { prompt, copyingUntil = -1 } = state;
  const at = time(message.timestamp);
  const isReply = REPLY_TYPES.has(message.type);
  state.prompt = undefined;
  if (message.model !== undefined || (at ?? 0) > copyingUntil) state.copyingUntil = undefined;
  if (isReply && message.model === undefined && startsCopy(message, prompt, state, out))
    state.copyingUntil = (at ?? 0) + COPYING_MS;

  const id = string(message.id);
  if (state.copyingUntil !== undefined) return id ? out.link({ id }) : undefined;
  if (isReply) state.repliedAt = at;
  if (isReply) return readReply(message, out);
  if (message.type === 'user') return readPrompt(message, state, out);
  if (!NOTICE_TYPES.has(message.type)) out.unknown(message.type);
  const text = blockText(message.content);
  const kind = message.type === 'error' ? 'error' : text === 'Request cancelled.' ? 'interrupt' : 'info';
  if (text) out.message({ id, role: 'system', parts: [noticePart(kind, text)], time: at });
}

/** A log's header, the fields of a `$set`, or a whole document. */
function readFields(fields: JsonObject, state: State, out: EntryWriter): void {
  state.isSubagent ||= fields.kind === 'subagent';
  out.note({
    id: string(fields.sessionId),
    createdAt: time(fields.startTime),
    updatedAt: time(fields.lastUpdated),
    // A subagent's summary is its answer.
    suggestedTitle: state.isSubagent ? undefined : string(fields.summary),
  });
  if (!Array.isArray(fields.messages)) return;
  for (const message of objects(fields.messages)) readMessage(message, state, out);
  state.copyingUntil = undefined;
}

export const chatReader: Reader<State> = {
  start: () => ({}),
  read(record, state, out) {
    const rewindTo = string(record.$rewindTo);
    if (rewindTo) out.rewind({ id: rewindTo });
    else if (record.$patch !== undefined) state.copyingUntil = undefined;
    else if (record.type !== undefined) readMessage(record, state, out);
    else if (record.$set === undefined && Object.keys(record)[0]?.startsWith('$'))
      out.unknown(Object.keys(record)[0]);
    else readFields(object(record.$set ?? record), state, out);
  },
};
