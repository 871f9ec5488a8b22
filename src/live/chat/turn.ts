import { randomUUID } from 'node:crypto';
import { imagesIn, noticePart, planPart } from '../../core/agents/toolkit/parts.ts';
import type { JsonObject } from '../../core/base/json.ts';
import { type ChatLog, type Outcome, withChunk } from '../../core/library/chat-log.ts';
import type { Message, Part } from '../../core/session/model.ts';
import { isFinished, textIn, toolOf, withUpdate } from './acp/content.ts';
import type { ReplyListener } from './acp/session.ts';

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

/** Makes messages of one reply as it streams. Each piece is in the log before anyone is shown it. */
export class Turn implements ReplyListener {
  readonly #log: ChatLog;
  readonly #model?: string;
  readonly #show: (message: Message) => void;
  readonly #calls = new Map<unknown, { call: JsonObject; message: Message }>();
  #streaming?: { kind: string; agentId: unknown; message: Message };
  #plan?: Message;

  constructor(log: ChatLog, model: string | undefined, show: (message: Message) => void) {
    this.#log = log;
    this.#model = model;
    this.#show = show;
  }

  #start(): Message {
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

  update(update: JsonObject): void {
    const kind = update.sessionUpdate;
    if (kind === 'agent_message_chunk') this.#chunk('text', update);
    else if (kind === 'agent_thought_chunk') this.#chunk('reasoning', update);
    else if (kind === 'tool_call' || kind === 'tool_call_update') this.call(update);
    else if (kind === 'plan') this.#plan = this.#put(this.#plan ?? this.#start(), planPart(update.entries));
  }

  end(outcome: Outcome, notice?: Part): void {
    this.#endStream();
    // An agent need not report on the calls that it gave up.
    for (const [toolCallId, { call }] of outcome === 'cancelled' ? this.#calls : [])
      if (!isFinished(call)) this.call({ toolCallId, status: 'failed', rawOutput: 'Cancelled.' });
    if (notice) this.#put(newMessage('system', []), notice);
    this.#log.append({ type: 'end', outcome });
  }
}
