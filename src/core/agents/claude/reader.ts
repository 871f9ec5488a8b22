import { checksum } from '../../base/bytes.ts';
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import { type Part, textOf } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  noticePart,
  planKey,
  planPart,
  textPart,
  userOrSystem,
} from '../toolkit/parts.ts';
import { attachmentParts, isInjected, replyParts, toolResults, userParts } from './content.ts';
import { type FactsState, noteContinuation, noteSession, readMetadata } from './facts.ts';
import { afterOperation, type QueuedPrompt, typedInResults, withoutRecorded } from './interjections.ts';
import { transcriptSkim } from './skim.ts';
import { changedTaskList, noteTaskId, type TaskState } from './tasks.ts';

interface State extends FactsState, TaskState {
  queue: readonly QueuedPrompt[];
  /** The id that the rows of the latest reply share. */
  reply?: string;
  /** A checksum of the words last found in that reply's results. One refusal answers every parallel call. */
  typedInResult?: number;
  /** The latest row that showed something. */
  last?: { id?: string; time?: number };
  /** The end of a chain that has a root of its own, and shows nothing yet. */
  bareChain?: string;
}

/** Requests made on the way to a reply, which its totals leave out. */
const SIDE_REQUESTS = new Set<unknown>(['advisor_message', 'compaction']);

const isReply = (row: JsonObject) => row.type === 'assistant' && object(row.message).model !== '<synthetic>';

/** Early versions wrote subagents into their parent's file. */
const threadOf = (row: JsonObject, state: State) =>
  row.isSidechain === true && !state.isSubagent ? 'sidechain' : undefined;

/** Whether no message comes before a row with this parent. */
const startsAnew = (parent: string | null | undefined, state: State) =>
  parent === null || (parent !== undefined && parent === state.bareChain);

function systemParts(row: JsonObject): Part[] {
  const content = string(row.content);
  if (row.subtype === 'compact_boundary') return [compactionPart(content)];
  if (row.subtype === 'local_command') return userParts(content);
  if (row.subtype === 'api_error')
    return [noticePart('error', string(object(row.error).formatted) ?? content ?? 'API error')];
  return [];
}

function partsOf(row: JsonObject): Part[] {
  const { content } = object(row.message);
  switch (row.type) {
    case 'user':
      if (row.isCompactSummary === true) return [noticePart('compaction', blockText(content))];
      return userParts(content, isInjected(row));
    case 'assistant':
      if (isReply(row)) return replyParts(content);
      return [noticePart(row.isApiErrorMessage === true ? 'error' : 'info', blockText(content))];
    case 'attachment':
      return attachmentParts(object(row.attachment));
    case 'system':
      return systemParts(row);
    default:
      return [];
  }
}

function readUsage(row: JsonObject, at: number | undefined, out: EntryWriter): void {
  const message = object(row.message);
  const [id, model] = [string(message.id), string(message.model)];
  const count = (usage: JsonObject, key: string | undefined, cost?: number) =>
    out.usage({
      input: number(usage.input_tokens),
      output: number(usage.output_tokens),
      cacheRead: number(usage.cache_read_input_tokens),
      cacheWrite: number(usage.cache_creation_input_tokens),
      cacheWriteHour: number(object(usage.cache_creation).ephemeral_1h_input_tokens),
      model: string(usage.model) ?? model,
      time: at,
      key,
      cost,
    });
  count(object(message.usage), id, number(row.costUSD));
  objects(object(message.usage).iterations).forEach((step, place) => {
    if (SIDE_REQUESTS.has(step.type)) count(step, id && `${id}-${place}`);
  });
}

/** Reads one row of the tree. Messages that have no row of their own are put between it and its parent. */
class NodeReader {
  readonly #row: JsonObject;
  readonly #state: State;
  readonly #out: EntryWriter;
  readonly #id: string | undefined;
  readonly #time: number | undefined;
  readonly #thread: string | undefined;
  #parent: string | null | undefined;

  constructor(row: JsonObject, state: State, out: EntryWriter) {
    this.#row = row;
    this.#state = state;
    this.#out = out;
    this.#id = string(row.uuid);
    this.#time = time(row.timestamp);
    this.#thread = threadOf(row, state);
    const isRoot = this.#id && row.parentUuid === null && row.subtype !== 'compact_boundary';
    this.#parent = string(row.parentUuid) ?? string(row.logicalParentUuid) ?? (isRoot ? null : undefined);
  }

  read(): void {
    const row = this.#row;
    const state = this.#state;
    const out = this.#out;
    const message = object(row.message);
    const results = row.type === 'user' ? toolResults(message.content, row.toolUseResult) : [];
    const parts = results.length > 0 ? [...this.#typedInResults(), ...partsOf(row)] : partsOf(row);
    const role = isReply(row) ? 'assistant' : userOrSystem(parts);
    noteSession(row, state, out);
    if (!state.reply && role !== 'assistant') noteContinuation(row, parts, state, out);
    if (!this.#thread) this.#joinConversation(parts, role === 'user');
    if (role === 'assistant') state.reply = string(message.id) ?? this.#id ?? state.reply;
    const id = out.message({
      id: this.#id,
      parent: this.#parent,
      thread: this.#thread,
      role,
      parts,
      time: this.#time,
      model: role === 'assistant' ? string(message.model) : undefined,
      // Parallel calls branch the tree, so the rows of one reply and of its results are gathered by its id.
      group: role === 'assistant' || results.length > 0 ? state.reply : undefined,
      isInterjection: (role === 'user' && (results.length > 0 || row.type === 'attachment')) || undefined,
    });
    if (role === 'assistant') this.#afterReply(id, parts);
    for (const result of results) {
      noteTaskId(result.callId, row.toolUseResult, state);
      out.result(result);
    }
  }

  #typedInResults(): Part[] {
    const typed = typedInResults(object(this.#row.message).content, this.#row.toolUseResult);
    if (typed.length === 0) return [];
    const sum = checksum([this.#state.reply, ...typed].join('\n'));
    const isRepeat = sum === this.#state.typedInResult;
    this.#state.typedInResult = sum;
    return isRepeat ? [] : typed.map(textPart);
  }

  #joinConversation(parts: readonly Part[], isPrompt: boolean): void {
    const state = this.#state;
    const isAnew = startsAnew(this.#parent, state);
    if (parts.length === 0) {
      if (isAnew) state.bareChain = this.#id;
      return;
    }
    // A typed prompt that is itself a root replaces the first prompt: that is a rewind.
    const isRewind = this.#parent === null && isPrompt && parts.every((part) => part.type !== 'plan');
    const isCopy = (this.#time ?? Infinity) < (state.last?.time ?? 0);
    if (isAnew && state.reply && !isRewind && !isCopy) this.#noteClearedContext();
    if (state.queue.length > 0) this.#emptyQueue(isPrompt ? textOf(parts) : '', parts);
    state.bareChain = undefined;
    if (!isCopy || !isAnew) state.last = { id: this.#id, time: this.#time };
  }

  /** The agent forgets what came before, but it is the same conversation. */
  #noteClearedContext(): void {
    this.#parent = this.#out.message({
      id: `${this.#id}-cleared`,
      parent: this.#state.last?.id,
      role: 'system',
      parts: [compactionPart('Context cleared')],
      time: this.#time,
    });
  }

  /** Shows the queued prompts that the agent took before this row, unless they have a row of their own. */
  #emptyQueue(typed: string, parts: readonly Part[]): void {
    const commands = parts.map((part) =>
      part.type === 'notice' && part.kind === 'command' ? part.text : '',
    );
    const waiting = withoutRecorded(this.#state.queue, [typed, ...commands].join('\n'));
    // The queue's log runs ahead of the rows, and the attachments of several prompts follow one another.
    const isDue = ({ takenAt }: QueuedPrompt) =>
      takenAt !== undefined && takenAt <= (this.#time ?? Infinity) && this.#row.type !== 'attachment';
    for (const [place, { text, time: typedAt }] of waiting.filter(isDue).entries()) {
      this.#parent = this.#out.message({
        id: this.#id && `${this.#id}-queued-${place}`,
        parent: this.#parent,
        role: 'user',
        parts: [textPart(text)],
        time: typedAt,
        group: this.#state.reply,
        isInterjection: true,
      });
    }
    this.#state.queue = waiting.filter((prompt) => !isDue(prompt));
  }

  #afterReply(id: string, parts: readonly Part[]): void {
    const state = this.#state;
    const handsOver = planKey(parts);
    if (handsOver) this.#out.note({ handsOver });
    readUsage(this.#row, this.#time, this.#out);
    const list = this.#thread ? undefined : changedTaskList(object(this.#row.message).content, id, state);
    if (!list) return;
    // The list keeps the place and the group of its first version.
    list.group ??= state.reply;
    this.#out.message({
      id: list.id,
      parent: id,
      role: 'assistant',
      parts: [planPart(list.tasks)],
      group: list.group,
    });
  }
}

/** A row of the tree that shows nothing, such as one of progress. A third of a file may be these. */
function readLink(row: JsonObject, state: State, out: EntryWriter): void {
  const id = string(row.uuid);
  const parent = row.parentUuid === null ? null : string(row.parentUuid);
  const thread = threadOf(row, state);
  if (!id || parent === undefined) return;
  if (!thread && startsAnew(parent, state)) state.bareChain = id;
  out.link({ id, parent, thread });
}

export const transcriptReader: Reader<State> = {
  start: ({ id, key }) => ({ id, isSubagent: key.endsWith(`/agent-${id}.jsonl`), queue: [] }),
  skim: transcriptSkim,
  read(row, state, out) {
    const { type } = row;
    if (type === 'user' || type === 'assistant') return new NodeReader(row, state, out).read();
    if (type === 'queue-operation') state.queue = afterOperation(state.queue, row);
    else if (type !== 'attachment' && type !== 'system') readMetadata(row, state, out);
    if (row.uuid === undefined || type === 'custom-title') return;
    if (type === 'attachment' || type === 'system') new NodeReader(row, state, out).read();
    else readLink(row, state, out);
  },
};
