// A rollout holds most messages twice: as an item, which the model got, and as an event, which the user saw.
// Events are read where there are any. Items supply tool calls, images, and all of the oldest rollouts.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part, Role, Tokens } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  interruptPart,
  noticePart,
  planKey,
  reasoningPart,
  textPart,
  writtenPlanPart,
} from '../toolkit/parts.ts';
import { callPart, completedToolPart, messageParts, resultSkim, toolResult } from './content.ts';
import { IGNORED_ITEMS, IGNORED_ROWS, isIgnoredEvent } from './kinds.ts';
import { answersIn, promptParts } from './prompts.ts';
import { isReplayed, type Replay, timeOfId } from './replay.ts';

type Speaker = 'user' | 'assistant' | 'reasoning';

interface State {
  readonly id: string;
  hasHeader?: boolean;
  /** A subagent's file starts with a copy of its parent's history. */
  firstOwnOrdinal?: number;
  replay?: Replay;
  awaitsTask?: boolean;
  createdAt?: number;
  hasReply?: boolean;
  model?: string;
  hasEvents: Partial<Record<Speaker, boolean>>;
  /** A message that was read from its item, and whose event may yet come. */
  unpaired?: { speaker: Speaker; id: string; text: number; hasImages: boolean };
  recentCalls: string[];
  /** Older rollouts do not record where a turn starts. */
  logsTurns?: boolean;
  /** Whether the latest call did. */
  neededApproval?: boolean;
  hasUsageRecords?: boolean;
  countedTokens?: number;
}

const ESCALATED = /"sandbox_permissions": ?"require_escalated"/;
const RECENT_CALLS = 16;

class RowReader {
  readonly #state: State;
  readonly #out: EntryWriter;
  readonly #row: JsonObject;

  constructor(row: JsonObject, state: State, out: EntryWriter) {
    this.#row = row;
    this.#state = state;
    this.#out = out;
  }

  #say(role: Role, given: Part[], id?: string): string {
    const parts = role === 'user' ? given.flatMap(promptParts) : given;
    const plan = planKey(parts);
    if (plan && role === 'assistant') this.#out.note({ handsOver: plan });
    else if (plan && !this.#state.hasReply) this.#out.note({ takesOver: plan });
    this.#state.hasReply ||= role === 'assistant';
    const model = role === 'assistant' ? this.#state.model : undefined;
    return this.#out.message({
      id,
      role,
      parts,
      model,
      time: time(this.#row.timestamp),
      order: number(this.#row.ordinal),
    });
  }

  header(meta: JsonObject): void {
    const state = this.#state;
    const cut = number(object(meta.history_base).end_ordinal_exclusive);
    if (cut !== undefined) this.#out.rewind({ order: cut });
    if (meta.history_mode === 'paginated') state.hasEvents = { user: true, assistant: true, reasoning: true };
    // Ancestors' headers come before a fork's own and have ordinals; a copy of the parent's comes after.
    const isOwn = meta.id === state.id || (this.#row.ordinal === undefined && !state.hasHeader);
    if (!isOwn && state.awaitsTask) this.#startReplay();
    if (!isOwn || (state.hasHeader && meta.id !== state.id)) return;

    const spawnedBy = string(
      meta.parent_thread_id ?? object(object(object(meta.source).subagent).thread_spawn).parent_thread_id,
    );
    const parent = spawnedBy ?? string(meta.forked_from_id);
    // Codex's own helpers, such as the reviewer of approvals, may name no parent.
    const { subagent, internal } = object(meta.source);
    const isSubagent = Boolean(spawnedBy ?? subagent ?? internal) || meta.thread_source === 'subagent';
    // The turns of a fork's ancestors, which come first, may have named another folder.
    if (!state.hasHeader) this.#out.note({ movedTo: string(meta.cwd) });
    state.hasHeader = true;
    state.createdAt ??= time(meta.timestamp);
    state.firstOwnOrdinal = number(meta.subagent_history_start_ordinal);
    state.awaitsTask = spawnedBy !== undefined;
    this.#out.note({
      id: string(meta.id),
      cwd: string(meta.cwd),
      branch: string(object(meta.git).branch),
      createdAt: time(meta.timestamp),
      scripted: meta.source === 'exec' || meta.originator === 'codex_exec',
      parent,
      relation: isSubagent ? 'subagent' : parent ? 'fork' : undefined,
    });
  }

  #startReplay(): void {
    const { id, createdAt, firstOwnOrdinal } = this.#state;
    const spawnedAt = timeOfId(id) ?? createdAt;
    if (firstOwnOrdinal === undefined && spawnedAt)
      this.#state.replay = { spawnedAt, lastAt: Math.max(spawnedAt, time(this.#row.timestamp) ?? 0) };
  }

  /** Each turn names its folder, which changes when the session is resumed elsewhere. Inherited turns do not count. */
  turnContext({ model, cwd }: JsonObject): void {
    const state = this.#state;
    state.model = string(model) ?? state.model;
    this.#out.note({ cwd: string(cwd) });
    if (state.hasHeader && (time(this.#row.timestamp) ?? 0) >= (state.createdAt ?? 0))
      this.#out.note({ movedTo: string(cwd) });
  }

  usage(usage: unknown, key?: string, model = this.#state.model): void {
    const { input, output, cacheRead, cacheWrite } = tokensOf(object(usage));
    this.#out.usage({ input, output, cacheRead, cacheWrite, key, model, time: time(this.#row.timestamp) });
  }

  #fromEvent(speaker: Speaker, text: string, id?: string): void {
    const { unpaired } = this.#state;
    const twin = unpaired?.speaker === speaker ? unpaired : undefined;
    this.#state.hasEvents[speaker] = true;
    this.#state.unpaired = undefined;
    if (speaker === 'user') this.#state.awaitsTask = false;
    if (twin && (twin.hasImages || twin.text === checksum(text))) return;
    const part = speaker === 'reasoning' ? reasoningPart(text) : textPart(text);
    // What a person typed is known exactly only from the event.
    this.#say(speaker === 'user' ? 'user' : 'assistant', [part], speaker === 'user' ? (twin?.id ?? id) : id);
  }

  #fromItem(speaker: Speaker, parts: Part[]): void {
    const hasImages = speaker === 'user' && parts.some((part) => part.type === 'image');
    if (parts.length === 0 || (this.#state.hasEvents[speaker] && !hasImages)) return;
    const id = this.#say(speaker === 'user' ? 'user' : 'assistant', parts);
    const text = checksum(parts.map((part) => ('text' in part ? part.text : '')).join('\n'));
    this.#state.unpaired = { speaker, id, text, hasImages };
  }

  /** Only `exec_command` is sure to answer soon once it is approved, which tells a wait for the user from a long command. */
  #noteApproval({ name, arguments: input }: JsonObject): void {
    const isNeeded = name === 'exec_command' && ESCALATED.test(string(input) ?? '');
    if (isNeeded || this.#state.neededApproval) this.#out.note({ approval: isNeeded ? 'needed' : 'none' });
    this.#state.neededApproval = isNeeded || undefined;
  }

  item(item: JsonObject): void {
    const type = string(item.type) ?? '';
    if (type === 'message') {
      // Stop hooks run between the final answer and the record that ends the turn.
      if (item.phase === 'final_answer' && this.#state.logsTurns) this.#out.note({ isInTurn: false });
      if (item.role === 'assistant') return this.#fromItem('assistant', [textPart(blockText(item.content))]);
      if (item.role !== 'user') return;
      const { typed, injected, cwd } = messageParts(item.content);
      if (cwd) this.#out.note({ cwd });
      this.#say('system', injected);
      this.#fromItem('user', typed);
    } else if (type === 'reasoning') {
      const text = blockText(item.summary) || blockText(item.content);
      this.#fromItem('reasoning', text ? [reasoningPart(text)] : []);
    } else if (type === 'agent_message') {
      this.#betweenAgents(item);
    } else if (type.endsWith('_output')) {
      const result = toolResult(item);
      this.#out.result(result);
      const answers = answersIn(result.output);
      if (answers.length > 0)
        this.#out.interject(answers, {
          time: time(this.#row.timestamp),
          order: number(this.#row.ordinal),
        });
    } else if (type.endsWith('_call')) {
      const { recentCalls } = this.#state;
      if (recentCalls.push(string(item.call_id) ?? '') > RECENT_CALLS) recentCalls.shift();
      this.#noteApproval(item);
      this.#say('assistant', [callPart(item)]);
    } else if (!IGNORED_ITEMS.has(type) && item.record_type !== 'state') {
      this.#out.unknown('item', item.type);
    }
  }

  #betweenAgents(item: JsonObject): void {
    const sealed = objects(item.content).flatMap((block) => string(block.encrypted_content) ?? []);
    // Ciphertext has no spaces.
    const readable = sealed.filter((text) => /\s/.test(text)).join('\n');
    if (this.#state.awaitsTask) this.#say('user', [textPart(readable || blockText(item.content))]);
    else
      this.#say('system', [contextPart(string(item.author) ?? 'agent', blockText(item.content) + readable)]);
    this.#state.awaitsTask = false;
  }

  #completed(item: JsonObject): void {
    const id = string(item.id);
    switch (item.type) {
      case 'UserMessage':
        return this.#fromEvent('user', blockText(item.content), id);
      case 'AgentMessage':
        return this.#fromEvent('assistant', blockText(item.content), id);
      case 'Reasoning':
        return this.#fromEvent('reasoning', blockText(item.summary_text) || blockText(item.raw_content), id);
      case 'Plan':
        return void this.#say('assistant', [writtenPlanPart(blockText(item.text))], id);
      case 'SubAgentActivity':
        return this.#out.result({ callId: id ?? '', subagent: string(item.agent_thread_id) });
      default: {
        // Calls made from inside a script, and the user's own `!` commands, have no item.
        const part = id && this.#state.recentCalls.includes(id) ? undefined : completedToolPart(item);
        if (part) this.#say(item.source === 'user_shell' ? 'system' : 'assistant', [part], id);
        else if (!IGNORED_ITEMS.has(item.type)) this.#out.unknown('item', item.type);
      }
    }
  }

  event(event: JsonObject): void {
    switch (event.type) {
      case 'user_message':
        return this.#fromEvent('user', blockText(event.message));
      case 'agent_message':
        return this.#fromEvent('assistant', blockText(event.message));
      case 'agent_reasoning':
      case 'agent_reasoning_raw_content':
        return this.#fromEvent('reasoning', blockText(event.text));
      case 'item_completed':
        return this.#completed(object(event.item));
      case 'token_count':
        return this.#runningTotal(object(event.info));
      case 'thread_rolled_back':
        return this.#out.rewind({ prompts: number(event.num_turns) ?? 0 });
      case 'thread_name_updated':
        return this.#out.note({ name: string(event.thread_name) });
      case 'collab_agent_spawn_end':
        return this.#out.result({
          callId: string(event.call_id) ?? '',
          subagent: string(event.new_thread_id),
        });
      case 'task_started':
      case 'turn_started':
        this.#state.logsTurns = true;
        return this.#out.note({ isInTurn: true });
      case 'task_complete':
      case 'turn_complete':
        if (event.error) this.notice(noticePart('error', blockText(object(event.error).message)));
        return this.#out.note({ isInTurn: false });
      case 'turn_aborted':
        if (this.#state.logsTurns) this.#out.note({ isInTurn: false });
        return this.notice(interruptPart());
      case 'error':
        return this.notice(noticePart('error', blockText(event.message)));
      default:
        if (!isIgnoredEvent(event.type)) this.#out.unknown('event', event.type);
    }
  }

  notice(part: Part): void {
    this.#say('system', [part]);
  }

  /** Older rollouts have only these, and repeat them without a new request. */
  #runningTotal(info: JsonObject): void {
    const total = number(object(info.total_token_usage).total_tokens);
    if (this.#state.hasUsageRecords || total === undefined || total === this.#state.countedTokens) return;
    this.#state.countedTokens = total;
    this.usage(info.last_token_usage);
  }
}

function tokensOf(usage: JsonObject): Tokens {
  const cacheRead = number(usage.cached_input_tokens) ?? 0;
  const cacheWrite = number(usage.cache_write_input_tokens) ?? 0;
  const input = Math.max(0, (number(usage.input_tokens) ?? 0) - cacheRead - cacheWrite);
  return { input, output: number(usage.output_tokens) ?? 0, cacheRead, cacheWrite };
}

export const rolloutReader: Reader<State> = {
  start: ({ id }) => ({ id, hasEvents: {}, recentCalls: [] }),
  skim: resultSkim,
  read(row, state, out) {
    if ((number(row.ordinal) ?? Infinity) < (state.firstOwnOrdinal ?? 0)) return;
    const reader = new RowReader(row, state, out);
    const payload = object(row.payload);
    if (state.replay && isReplayed(row, state.replay)) {
      // The subagent's first count may only repeat its parent's last.
      state.countedTokens =
        number(object(object(payload.info).total_token_usage).total_tokens) ?? state.countedTokens;
      return;
    }
    state.replay = undefined;
    switch (row.type) {
      case 'session_meta':
        return reader.header(payload);
      case 'response_item':
        return reader.item(payload);
      case 'event_msg':
        return reader.event(payload);
      case 'turn_context':
        return reader.turnContext(payload);
      case 'token_usage_record':
        state.hasUsageRecords = true;
        return reader.usage(payload.usage, string(payload.response_id), string(payload.model));
      case 'compacted':
        return reader.notice(compactionPart(payload.message));
      default:
        // The oldest rollouts have a bare header and bare items.
        if (row.payload === undefined)
          return row.type === undefined && row.id ? reader.header(row) : reader.item(row);
        if (!IGNORED_ROWS.has(row.type)) out.unknown(row.type);
    }
  },
};
