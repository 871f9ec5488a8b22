import { randomUUID } from 'node:crypto';
import { imagesIn, noticePart, planPart } from '../../core/agents/toolkit/parts.ts';
import { type JsonObject, list } from '../../core/base/json.ts';
import type { ChatLog, Outcome } from '../../core/library/chat-log.ts';
import { type Message, type Part, withChunk } from '../../core/session/model.ts';
import { isFinished, textIn, toolOf, withUpdate } from './acp/content.ts';
import type { ReplyListener } from './acp/session.ts';
import type { Prompt } from './prompt.ts';

export const newMessage = (role: Message['role'], parts: readonly Part[]): Message => ({
  id: randomUUID(),
  role,
  parts,
  time: new Date().toISOString(),
});

const INTERRUPTED = noticePart('error', 'The run was cut short when Rethread stopped.');

/** Ends a turn that a crash left open. Returns whether there was one. */
export function recoverTurn(log: ChatLog): boolean {
  const turn = log.turns().at(-1);
  if (!turn || turn.outcome) return false;
  for (const message of [...turn.replies.values(), newMessage('system', [INTERRUPTED])])
    log.append({ type: 'message', message });
  log.append({ type: 'end', outcome: 'interrupted' });
  return true;
}

/** Makes messages of a prompt and its reply as that streams. Each piece is in the log before anyone is shown it. */
export class Turn implements ReplyListener {
  readonly #log: ChatLog;
  readonly #model?: string;
  readonly #show: (message: Message) => void;
  readonly #calls = new Map<unknown, { call: JsonObject; message: Message }>();
  #streaming?: { kind: string; agentId: unknown; message: Message };
  #plan?: Message;
  #outcome: Outcome = 'done';
  /** Whether the agent has said or done anything. Until then it may not have the prompt. */
  hasReply = false;
  /** The summary so far of each compaction, by its id, and its message once it is complete. */
  readonly #compactions = new Map<unknown, { summary: string; message?: Message }>();

  constructor(log: ChatLog, model: string | undefined, show: (message: Message) => void) {
    this.#log = log;
    this.#model = model;
    this.#show = show;
  }

  /** `after` is the id of the last message that the agent's own record has. */
  logPrompt({ parts, files }: Prompt, after?: string): void {
    const message = newMessage('user', parts);
    this.#log.append({ type: 'prompt', message, after, files });
    this.#show(message);
  }

  #start(): Message {
    this.hasReply = true;
    this.#endStream();
    return { ...newMessage('assistant', []), model: this.#model };
  }

  #put(message: Message, part: Part): Message {
    const filled = { ...message, parts: [part] };
    this.#log.append({ type: 'message', message: filled });
    this.#show(filled);
    return filled;
  }

  #endStream(): void {
    if (this.#streaming) this.#log.append({ type: 'message', message: this.#streaming.message });
    this.#streaming = undefined;
  }

  #chunk(kind: 'text' | 'reasoning', { content, messageId: agentId }: JsonObject): void {
    for (const image of imagesIn([content])) this.#put(this.#start(), image);
    const text = textIn(content);
    const open =
      this.#streaming?.kind === kind && this.#streaming.agentId === agentId ? this.#streaming : undefined;
    if (!text || (!open && !text.trim())) return;
    const before = open?.message ?? this.#start();
    const chunk = { type: 'chunk', id: before.id, kind, text } as const;
    this.#log.append(chunk);
    this.#streaming = { kind, agentId, message: withChunk(before, chunk) };
    this.#show(this.#streaming.message);
  }

  call(update: JsonObject): JsonObject {
    const known = this.#calls.get(update.toolCallId);
    const call = withUpdate(known?.call ?? {}, update);
    // A call's last update often replaces the content that held its diff.
    const earlier = known?.message.parts[0];
    const part = toolOf(call);
    const tool = { ...part, diff: part.diff ?? (earlier?.type === 'tool' ? earlier.diff : undefined) };
    const isNews = JSON.stringify(tool) !== JSON.stringify(earlier);
    const message = known && !isNews ? known.message : this.#put(known?.message ?? this.#start(), tool);
    this.#calls.set(update.toolCallId, { call, message });
    return call;
  }

  #compaction({ compactionId, status, summary, content }: JsonObject): void {
    const compaction = this.#compactions.get(compactionId) ?? { summary: '' };
    this.#compactions.set(compactionId, compaction);
    compaction.summary = summary ? list(summary).map(textIn).join('') : compaction.summary + textIn(content);
    if (status !== 'completed') return;
    const message = compaction.message ?? { ...this.#start(), role: 'system', model: undefined };
    compaction.message = this.#put(message, noticePart('compaction', compaction.summary));
  }

  update(update: JsonObject): void {
    const kind = update.sessionUpdate;
    if (kind === 'agent_message_chunk') this.#chunk('text', update);
    else if (kind === 'agent_thought_chunk') this.#chunk('reasoning', update);
    else if (kind === 'tool_call' || kind === 'tool_call_update') this.call(update);
    else if (kind === 'compaction_update' || kind === 'compaction_summary_chunk') this.#compaction(update);
    else if (kind === 'plan') this.#plan = this.#put(this.#plan ?? this.#start(), planPart(update.entries));
  }

  /** For an agent that goes on after the turn has ended. `end` must follow again. */
  reopen(notice: Part): void {
    this.#log.append({ type: 'reopen' });
    this.#plan = undefined;
    this.#put(newMessage('system', []), notice);
  }

  end(outcome: Outcome, notice?: Part): void {
    this.#endStream();
    // An agent need not report on the calls that it gave up.
    for (const [toolCallId, { call }] of outcome === 'cancelled' ? this.#calls : [])
      if (!isFinished(call)) this.call({ toolCallId, status: 'failed', rawOutput: 'Cancelled.' });
    if (notice) this.#put(newMessage('system', []), notice);
    // The agent's record may lack part of a turn that once ended badly, however it goes on.
    if (outcome !== 'done') this.#outcome = outcome;
    this.#log.append({ type: 'end', outcome: this.#outcome });
  }
}
