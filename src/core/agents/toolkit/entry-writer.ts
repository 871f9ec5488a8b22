import {
  type Entry,
  type Facts,
  type LinkEntry,
  type MessageEntry,
  mergeFacts,
  type ResultEntry,
  type Rewind,
  type UsageEntry,
} from '../../session/entries.ts';
import type { Part, Tokens } from '../../session/model.ts';
import { isTopicBranch, type TopicBranch } from '../../session/title/clues.ts';
import { splitInjected } from './injected.ts';
import { textPart } from './parts.ts';

export type NewMessage = Omit<MessageEntry, 'kind' | 'id'> & { readonly id?: string };

export type NewUsage = Partial<Tokens> & Omit<UsageEntry, 'kind' | 'tokens'>;

const KIND_LENGTH = 60;

const isBlank = (part: Part) => (part.type === 'text' || part.type === 'reasoning') && !/\S/.test(part.text);

/** Far deeper input would overflow the stack of whatever prints or masks it. */
const NESTING_LIMIT = 64;

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const item of Object.values(value)) if (isDeeper(item, levels - 1)) return true;
  return false;
}

const withinLimits = (part: Part): Part =>
  part.type === 'tool' && isDeeper(part.input, NESTING_LIMIT)
    ? { ...part, input: `(Not shown: nested more than ${NESTING_LIMIT} levels deep.)` }
    : part;

/** Collects what a reader finds. See `session/entries.ts` for the meaning of each entry. */
export class EntryWriter {
  readonly entries: Entry[] = [];
  readonly unknownKinds: string[] = [];
  facts: Facts = {};
  /** `facts` has only the last branch. */
  topicBranch?: TopicBranch;
  #logIndex = 0;
  #record = 0;
  #unnamed = 0;

  /** Called before each record. */
  moveTo(logIndex: number, record: number): void {
    this.#logIndex = logIndex;
    this.#record = record;
    this.#unnamed = 0;
  }

  /**
   * Returns the message's id. Blank parts are dropped, and a message left with none only links the tree.
   * What programs put around a prompt becomes context, and a prompt that was nothing else is not the user's.
   */
  message(message: NewMessage): string {
    const id = message.id ?? this.#nextId();
    const { time, model, parent, thread, group, order, isInterjection } = message;
    const isPrompt = message.role === 'user';
    const parts: Part[] = [];
    for (const part of isPrompt ? message.parts.flatMap(splitInjected) : message.parts)
      if (!isBlank(part)) parts.push(withinLimits(part));
    const role = isPrompt && parts.every((part) => part.type === 'context') ? 'system' : message.role;
    if (parts.length > 0)
      this.entries.push({
        kind: 'message',
        id,
        role,
        parts,
        time,
        model,
        parent,
        thread,
        group,
        order,
        isInterjection,
      });
    else if (parent !== undefined) this.link({ id, parent, thread });
    return id;
  }

  /** Words that a person typed into a tool call: answers to its questions, or a reason for refusing it. */
  interject(typed: readonly unknown[], place: Pick<NewMessage, 'id' | 'time' | 'thread' | 'order'>): void {
    if (typed.length > 0)
      this.message({ ...place, role: 'user', parts: typed.map(textPart), isInterjection: true });
  }

  #nextId(): string {
    const repeat = this.#unnamed++;
    return `${this.#logIndex}-${this.#record}${repeat ? `-${repeat}` : ''}`;
  }

  link({ id, parent, thread, image }: Omit<LinkEntry, 'kind'>): void {
    this.entries.push({ kind: 'link', id, parent, thread, image });
  }

  result({ callId, output, isError, diff, images, subagent, outputFile }: Omit<ResultEntry, 'kind'>): void {
    this.entries.push({ kind: 'result', callId, output, isError, diff, images, subagent, outputFile });
  }

  rewind(to: Rewind): void {
    this.entries.push({ kind: 'rewind', to });
  }

  resumeAt(id: string): void {
    this.entries.push({ kind: 'resume-at', id });
  }

  /** Give a key if the same request's usage can be recorded more than once. */
  usage(request: NewUsage): void {
    // Field by field: this runs for most records, and copying with `...` is many times slower.
    const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = request;
    const { key, model, time, cacheWriteHour, cost, isTotal } = request;
    if (input + output + cacheRead + cacheWrite === 0) return;
    const tokens = { input, output, cacheRead, cacheWrite };
    this.entries.push({ kind: 'usage', tokens, key, model, time, cacheWriteHour, cost, isTotal });
  }

  /** Counts a record that the reader neither reads nor knows to be of no interest. `doctor` lists them. */
  unknown(...kind: unknown[]): void {
    const names = kind.map((name) => (typeof name === 'string' ? name : '(none)'));
    this.unknownKinds.push(names.join('/').slice(0, KIND_LENGTH));
  }

  /** Undefined values change nothing. */
  note(facts: Facts): void {
    this.facts = mergeFacts(this.facts, facts);
    if (facts.branch && isTopicBranch(facts.branch))
      this.topicBranch ??= { name: facts.branch, at: this.entries.length };
  }
}
