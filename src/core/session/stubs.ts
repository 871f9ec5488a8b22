// A stub is an entry without its content: enough to find the current branch and the entries of a page.
// A large session has a million, so they are bytes, in memory as in the index.
import { ByteReader, ByteWriter } from '../base/buffers.ts';
import type { Entry, LinkEntry, MessageEntry } from './entries.ts';
import { asTitle, type Role, textOf } from './model.ts';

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
const ROLES: readonly Role[] = ['assistant', 'user', 'system'];

export const roleIn = (flags: number): Role => ROLES[flags >> ROLE_SHIFT] ?? 'system';

/** Most keys repeat the id or the key before them. */
const [LAST_ID, LAST_KEY, NEW_KEY] = [0, 1, 2];

const mixLow = (hash: number, unit: number) => Math.imul(hash ^ unit, 0x01000193);
const mixHigh = (hash: number, unit: number) => Math.imul(hash + unit + 1, 0x9e3779b1) ^ (hash >>> 15);
const joined = (low: number, high: number) => (high >>> 0) * 2 ** 21 + ((low ^ (low >>> 21)) & 0x1fffff);

/** What refers to an id holds this 53-bit hash of it. */
export function keyOf(id: string): number {
  let low = 0;
  let high = 0;
  for (let at = 0; at < id.length; at++) {
    const unit = id.charCodeAt(at);
    low = mixLow(low, unit);
    high = mixHigh(high, unit);
  }
  return joined(low, high);
}

const flagIf = (isSet: boolean, flag: number) => (isSet ? flag : 0);

const placementFlags = ({ parent, thread }: MessageEntry | LinkEntry) =>
  flagIf(typeof parent === 'string', HAS_PARENT) |
  flagIf(parent === null, IS_ROOT) |
  flagIf(thread !== undefined, IN_SUBAGENT);

class StubWriter extends ByteWriter {
  #lastId?: string;
  #lastKey?: string;

  #key(id: string): void {
    if (id === this.#lastId) return this.byte(LAST_ID);
    if (id === this.#lastKey) return this.byte(LAST_KEY);
    this.byte(NEW_KEY);
    this.float(keyOf((this.#lastKey = id)));
  }

  #node(flags: number, { parent, id }: MessageEntry | LinkEntry): void {
    this.number(flags);
    if (typeof parent === 'string') this.#key(parent);
    this.text((this.#lastId = id));
  }

  #message(entry: MessageEntry): void {
    const { role, parts, time, order, group } = entry;
    let flags = placementFlags(entry) | (ROLES.indexOf(role) << ROLE_SHIFT) | IS_ASIDE;
    let calls = 0;
    for (const part of parts) {
      if (part.type !== 'context' && part.type !== 'notice') flags &= ~IS_ASIDE;
      if (part.type === 'notice' && part.kind === 'compaction') flags |= IS_COMPACTION;
      if (part.type === 'tool' && part.callId) calls++;
    }
    flags |= flagIf(time !== undefined, HAS_TIME) | flagIf(order !== undefined, HAS_ORDER);
    flags |= flagIf(Boolean(group), HAS_GROUP) | flagIf(calls > 0, HAS_CALLS);
    flags |= flagIf(role === 'user' && !(flags & IS_ASIDE), HAS_PROMPT);
    this.#node(flags, entry);
    if (flags & HAS_PROMPT) this.text(asTitle(textOf(parts)));
    if (time !== undefined) this.float(time);
    if (order !== undefined) this.amount(order);
    if (calls > 0) this.number(calls);
    for (const part of parts) if (part.type === 'tool' && part.callId) this.#key(part.callId);
    if (group) this.#key(group);
  }

  #keyed(flags: number, id: string): void {
    this.number(flags);
    this.#key(id);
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

  override take(): Uint8Array {
    this.#lastId = this.#lastKey = undefined;
    return super.take();
  }
}

const writer = new StubWriter();

export function encodeStubs(entries: readonly Entry[]): Uint8Array {
  for (const entry of entries) writer.entry(entry);
  return writer.take();
}

/** Reads a chunk's stubs from their start, a field at a time, in the order that `StubWriter` gives them. */
export class StubReader extends ByteReader {
  #lastId = 0;
  #lastKey = 0;

  key(): number {
    const which = this.number();
    return which === LAST_ID
      ? this.#lastId
      : which === LAST_KEY
        ? this.#lastKey
        : (this.#lastKey = this.float());
  }

  /** Steps over an id, and returns its key. */
  id(): number {
    let low = 0;
    let high = 0;
    for (let left = this.count(); left > 0; left--) {
      const unit = this.number();
      low = mixLow(low, unit);
      high = mixHigh(high, unit);
    }
    return (this.#lastId = joined(low, high));
  }
}
