// A stub is an entry without its content: enough to find the current branch and the entries of a page.
// A large session has a million, so they are bytes, in memory as in the index.
import type { Entry, LinkEntry, MessageEntry } from './entries.ts';
import { asTitle, type Role, textOf } from './model.ts';
import { excerptOf } from './progress/excerpt.ts';
import { errorWords, isQuestion, type Stop, stopIn } from './progress/stop.ts';
import { FieldWriter } from './stub-fields.ts';

/** A stub starts with a number whose low bits give its kind, and whose others are the flags below. */
export const [MESSAGE, LINK, RESULT, USAGE, RESUME_AT, REWIND_TO_ID, REWIND_PROMPTS] = [0, 1, 2, 3, 4, 5, 6];
const REWIND_TO_ORDER = 7;
export const KIND = 7;
export const HAS_PARENT = 1 << 3;
export const HAS_TIME = 1 << 4;
/** A message's group, or the key of usage. */
export const HAS_GROUP = 1 << 5;
export const HAS_CALLS = 1 << 6;
export const HAS_PROMPT = 1 << 7;
export const HAS_ORDER = 1 << 8;
export const IS_ROOT = 1 << 9;
export const IN_SUBAGENT = 1 << 10;
export const IS_ASIDE = 1 << 11;
export const IS_COMPACTION = 1 << 12;
const ROLE_SHIFT = 13;
export const IS_INTERJECTION = 1 << 15;
/** Three bits say how a session would end with this message. */
const STOP_SHIFT = 16;
export const HAS_QUESTION = 1 << 19;
const STOPS = [undefined, 'finished', 'cut-off', 'unanswered', 'interrupted', 'limit', 'error'] as const;
const ROLES: readonly Role[] = ['assistant', 'user', 'system'];

export const roleIn = (flags: number): Role => ROLES[(flags >> ROLE_SHIFT) & 3] ?? 'system';

export const stopKindIn = (flags: number): Stop['kind'] | undefined => STOPS[(flags >> STOP_SHIFT) & 7];

/** Whether a text follows the id: the start of a prompt, or else of an error. */
export function hasText(flags: number): boolean {
  const stop = stopKindIn(flags);
  return (flags & HAS_PROMPT) !== 0 || stop === 'limit' || stop === 'error';
}

const flagIf = (isSet: boolean, flag: number) => (isSet ? flag : 0);

const placementFlags = ({ parent, thread }: MessageEntry | LinkEntry) =>
  flagIf(typeof parent === 'string', HAS_PARENT) |
  flagIf(parent === null, IS_ROOT) |
  flagIf(thread !== undefined, IN_SUBAGENT);

class StubWriter extends FieldWriter {
  #node(flags: number, { parent, id }: MessageEntry | LinkEntry): void {
    this.number(flags);
    if (typeof parent === 'string') this.key(parent);
    this.id(id, (flags & KIND) === MESSAGE);
  }

  #message(entry: MessageEntry): void {
    const { role, parts, time, order, group } = entry;
    let flags = placementFlags(entry) | (ROLES.indexOf(role) << ROLE_SHIFT) | IS_ASIDE;
    let calls = 0;
    for (const part of parts) {
      if (part.type !== 'context' && part.type !== 'notice') flags &= ~IS_ASIDE;
      if (part.type === 'notice' && part.kind === 'compaction') flags |= IS_COMPACTION;
      if (part.type === 'tool' && part.callId) calls++;
      if (isQuestion(part)) flags |= HAS_QUESTION;
    }
    const stop = stopIn(entry);
    flags |= STOPS.indexOf(stop?.kind) << STOP_SHIFT;
    flags |= flagIf(time !== undefined, HAS_TIME) | flagIf(order !== undefined, HAS_ORDER);
    flags |= flagIf(Boolean(group), HAS_GROUP) | flagIf(calls > 0, HAS_CALLS);
    flags |= flagIf(role === 'user' && !(flags & IS_ASIDE), HAS_PROMPT);
    flags |= flagIf(entry.isInterjection === true, IS_INTERJECTION);
    this.#node(flags, entry);
    if (hasText(flags))
      this.text(flags & HAS_PROMPT ? asTitle(textOf(parts)) : excerptOf(errorWords(stop?.detail ?? '')));
    if (time !== undefined) this.time(time);
    if (order !== undefined) this.amount(order);
    if (calls > 0) this.number(calls);
    for (const part of parts) if (part.type === 'tool' && part.callId) this.key(part.callId);
    if (group) this.key(group);
  }

  #keyed(flags: number, id: string): void {
    this.number(flags);
    this.key(id);
  }

  entry(entry: Entry): void {
    if (entry.kind === 'message') this.#message(entry);
    else if (entry.kind === 'link') this.#node(LINK | placementFlags(entry), entry);
    else if (entry.kind === 'result') this.#keyed(RESULT, entry.callId);
    else if (entry.kind === 'resume-at') this.#keyed(RESUME_AT, entry.id);
    else if (entry.kind === 'usage') {
      if (entry.key === undefined) this.number(USAGE);
      else this.#keyed(USAGE | HAS_GROUP, entry.key);
      this.amount(entry.tokens.input);
      this.amount(entry.tokens.output);
      this.amount(entry.tokens.cacheRead);
      this.amount(entry.tokens.cacheWrite);
    } else if ('id' in entry.to) this.#keyed(REWIND_TO_ID, entry.to.id);
    else {
      this.number('order' in entry.to ? REWIND_TO_ORDER : REWIND_PROMPTS);
      this.amount('order' in entry.to ? entry.to.order : entry.to.prompts);
    }
  }
}

const writer = new StubWriter();

/** Their number comes first. `tree.ts` reads the fields back in this order. */
export function encodeStubs(entries: readonly Entry[]): Uint8Array {
  writer.number(entries.length);
  for (const entry of entries) writer.entry(entry);
  return writer.take();
}
