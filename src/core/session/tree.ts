import { KeyTable } from './key-table.ts';
import type { OtherBranch } from './model.ts';
import { FieldReader, keyOf } from './stub-fields.ts';
import * as Stub from './stubs.ts';

/** No node. */
export const NONE = -1;

// A node's flags are those of its stub, and these.
const IS_ORPHAN = 1 << 20;
export const IS_CURRENT = 1 << 21;
const IS_REPEATED = 1 << 22;
/** The first version of a node decides these. */
const PLACEMENT = Stub.KIND | Stub.IN_SUBAGENT | IS_ORPHAN;

/** The numbers of a usage: its position, then its input, output, cache read and cache write. */
export const USAGE_SIZE = 5;

/**
 * Replays a session's stubs: joins results to calls, applies rewinds and finds the current branch. A node is a
 * message or a link, known by the position of its first entry. There may be a million, so each of their fields
 * is an array by position, and their texts stay in the stubs.
 */
export class Tree {
  readonly entryCount: number;
  /** Of all branches, in recorded order. */
  readonly messages: Int32Array;
  /** Where several have one key, the last stands in the place of the first. */
  readonly usage: Float64Array;
  /** The latest message of the current branch whose parent is missing. */
  readonly brokenAt: number;
  /** An entry that is no node has only its kind here. */
  readonly flags: Int32Array;
  readonly keys: Float64Array;
  /** If the flags say that there is one. */
  readonly times: Float64Array;
  /** For each entry, the node that it is, rewrites or is a result of. */
  readonly owners: Int32Array;
  readonly callCounts: Uint16Array;
  readonly #parents: Int32Array;
  readonly #orders: Float64Array;
  readonly #groups: Float64Array;
  readonly #readers: FieldReader[];
  /** Where a message's id is: which reader, and at what offset. */
  readonly #readerOf: Int32Array;
  readonly #idAt: Int32Array;
  readonly #nodes: KeyTable;
  readonly #calls: KeyTable;
  readonly #usageAt: KeyTable;
  #position = 0;
  #messageCount = 0;
  #usageLength = 0;
  #tip = NONE;
  /** The tip as of the last message or rewind. Links come and go on side chains, and decide nothing. */
  #end = NONE;
  #pin = NONE;

  constructor(chunks: readonly Uint8Array[]) {
    this.#readers = chunks.map((stubs) => new FieldReader(stubs));
    const size = (this.entryCount = this.#readers.reduce((sum, reader) => sum + reader.entryCount(), 0));
    this.messages = new Int32Array(size);
    this.usage = new Float64Array(size * USAGE_SIZE);
    this.flags = new Int32Array(size);
    this.keys = new Float64Array(size);
    this.times = new Float64Array(size);
    this.owners = new Int32Array(size).fill(NONE);
    this.callCounts = new Uint16Array(size);
    this.#parents = new Int32Array(size);
    this.#orders = new Float64Array(size);
    this.#groups = new Float64Array(size);
    this.#readerOf = new Int32Array(size);
    this.#idAt = new Int32Array(size);
    this.#nodes = new KeyTable(size);
    this.#calls = new KeyTable(size / 4);
    this.#usageAt = new KeyTable(size / 4);
    this.#readers.forEach((reader, chunk) => this.#read(reader, chunk));
    this.messages = this.messages.subarray(0, this.#messageCount);
    this.usage = this.usage.subarray(0, this.#usageLength);
    this.brokenAt = this.#markCurrent();
    this.#adoptStrays();
  }

  #read(reader: FieldReader, chunk: number): void {
    for (const { length } = reader.bytes; reader.at < length; this.#position++) {
      if (this.#position >= this.entryCount) throw new Error('A skeleton has more entries than it says.');
      const flags = reader.number();
      const kind = (this.flags[this.#position] = flags & Stub.KIND);
      if (kind === Stub.MESSAGE || kind === Stub.LINK) this.#readNode(flags, reader, chunk);
      else if (kind === Stub.USAGE) this.#readUsage(flags, reader);
      else if (kind === Stub.RESULT) this.owners[this.#position] = this.#calls.get(reader.key());
      else if (kind === Stub.RESUME_AT) this.#pin = this.#nodes.get(reader.key());
      else if (kind === Stub.REWIND_TO_ID) this.#abandon(this.#nodes.get(reader.key()));
      else this.#abandon(this.#rewound(kind !== Stub.REWIND_PROMPTS, reader.amount()));
    }
  }

  #readUsage(flags: number, reader: FieldReader): void {
    const { usage } = this;
    let at = flags & Stub.HAS_GROUP ? this.#usageAt.put(reader.key(), this.#usageLength, false) : NONE;
    if (at === NONE) at = (this.#usageLength += USAGE_SIZE) - USAGE_SIZE;
    usage[at] = this.#position;
    for (let field = 1; field < USAGE_SIZE; field++) usage[at + field] = reader.amount();
  }

  #readNode(flags: number, reader: FieldReader, chunk: number): void {
    const parentKey = flags & Stub.HAS_PARENT ? reader.key() : NONE;
    const idAt = reader.at;
    const key = reader.idKey();
    let node = this.#nodes.put(key, this.#position, false);
    if (node === NONE) node = this.#insert(key, flags, parentKey);
    if ((flags & Stub.KIND) === Stub.LINK) return;
    const placement = this.flags[node]! & PLACEMENT;
    const isMessage = (placement & Stub.KIND) === Stub.MESSAGE;
    this.flags[node] = placement | (flags & ~PLACEMENT) | (node === this.#position ? 0 : IS_REPEATED);
    if (isMessage) this.owners[this.#position] = node;
    this.#readerOf[node] = chunk;
    this.#idAt[node] = idAt;
    if (Stub.hasText(flags)) reader.textKey();
    if (flags & Stub.HAS_TIME) this.times[node] = reader.time();
    if (flags & Stub.HAS_ORDER) this.#orders[node] = reader.amount();
    const calls = flags & Stub.HAS_CALLS ? reader.number() : 0;
    if (isMessage) this.callCounts[node] = calls;
    for (let left = calls; left > 0; left--) {
      const call = reader.key();
      if (isMessage) this.#calls.put(call, node, true);
    }
    if (flags & Stub.HAS_GROUP) this.#groups[node] = reader.key();
  }

  #insert(key: number, flags: number, parentKey: number): number {
    const node = this.#position;
    const tip = this.#tip;
    const isNamed = parentKey !== NONE && parentKey !== key;
    const named = !isNamed
      ? NONE
      : tip >= 0 && parentKey === this.keys[tip]
        ? tip
        : this.#nodes.get(parentKey);
    let parent = flags & Stub.IS_ROOT ? NONE : named === NONE ? tip : named;
    if (flags & Stub.IS_COMPACTION && !(flags & Stub.IN_SUBAGENT) && this.#followsCopy(parent))
      parent = this.#end;
    const isOrphan = parentKey !== NONE && named === NONE && this.#end !== NONE;
    const isMessage = (flags & Stub.KIND) === Stub.MESSAGE;
    this.keys[node] = key;
    this.#parents[node] = parent;
    this.flags[node] = isOrphan ? flags | IS_ORPHAN : flags;
    if (isMessage) this.messages[this.#messageCount++] = node;
    if (flags & Stub.IN_SUBAGENT) return node;
    if (isMessage || parent !== NONE || tip === NONE) this.#tip = node;
    if (isMessage) this.#end = node;
    return node;
  }

  /** An agent may write old messages again when it compacts, and link on from the last copy. That is no rewind. */
  #followsCopy(parent: number): boolean {
    let node = parent;
    while (node !== NONE && !this.#isMessage(node)) node = this.#parents[node]!;
    return node !== NONE && node !== this.#end && (this.flags[node]! & IS_REPEATED) !== 0;
  }

  #isMessage(node: number): boolean {
    return (this.flags[node]! & Stub.KIND) === Stub.MESSAGE;
  }

  /** The first node from a sequence number on, or of the last so many prompts. */
  #rewound(isByOrder: boolean, amount: number): number {
    let first = NONE;
    for (let node = this.#tip, prompts = amount; node !== NONE; first = node, node = this.#parents[node]!) {
      const flags = this.#isMessage(node) ? this.flags[node]! : 0;
      if (isByOrder ? flags & Stub.HAS_ORDER && this.#orders[node]! < amount : prompts <= 0) break;
      if (flags & Stub.HAS_PROMPT && !(flags & Stub.IS_INTERJECTION)) prompts--;
    }
    return first;
  }

  #abandon(first: number): void {
    if (first !== NONE) this.#tip = this.#end = this.#parents[first]!;
  }

  /** The newest message under the pin, if the agent set one. */
  #leaf(): number {
    let leaf = this.#pin;
    if (leaf === NONE) return this.#end;
    const below = new Set([leaf]);
    for (let node = leaf + 1; node < this.entryCount; node++) {
      const isNode = this.#nodes.get(this.keys[node]!) === node;
      if (!isNode || this.flags[node]! & Stub.IN_SUBAGENT || !below.has(this.#parents[node]!)) continue;
      below.add(node);
      if (this.#isMessage(node)) leaf = node;
    }
    return leaf;
  }

  /** Returns where the current branch is broken. */
  #markCurrent(): number {
    const [{ flags }, parents] = [this, this.#parents];
    let brokenAt = NONE;
    let firstMessage = NONE;
    for (let node = this.#leaf(); node !== NONE; node = parents[node]!) {
      const own = flags[node]!;
      if (!(own & Stub.IN_SUBAGENT)) flags[node] = own | IS_CURRENT;
      if ((own & Stub.KIND) === Stub.MESSAGE) firstMessage = node;
      if (own & IS_ORPHAN && brokenAt === NONE) brokenAt = firstMessage;
    }
    return brokenAt;
  }

  /** A group is current if any of it is, and a subagent's messages are if there is nothing else. */
  #adoptStrays(): void {
    const { flags, messages } = this;
    const strays = messages.filter((node) => !(flags[node]! & IS_CURRENT));
    if (strays.length === 0) return;
    const groups = new KeyTable(messages.length);
    for (const node of messages)
      if (flags[node]! & IS_CURRENT && flags[node]! & Stub.HAS_GROUP)
        groups.put(this.#groups[node]!, node, false);
    const isOnlySubagent = messages.every((node) => flags[node]! & (Stub.IN_SUBAGENT | Stub.IS_ASIDE));
    for (const node of strays) {
      const own = flags[node]!;
      const isInGroup = own & Stub.HAS_GROUP && groups.get(this.#groups[node]!) !== NONE;
      if (own & Stub.IN_SUBAGENT ? isOnlySubagent : isInGroup) flags[node] = own | IS_CURRENT;
    }
  }

  /** NONE if no node has the id. */
  nodeOf(id: string): number {
    return this.#nodes.get(keyOf(id));
  }

  idOf(message: number): string {
    return this.#readers[this.#readerOf[message]!]!.textAt(this.#idAt[message]!);
  }

  #textOf(message: number): string {
    const reader = this.#readers[this.#readerOf[message]!]!;
    return reader.textAt(reader.afterText(this.#idAt[message]!));
  }

  /** The start of what a person typed. */
  promptOf(message: number): string | undefined {
    return this.flags[message]! & Stub.HAS_PROMPT ? this.#textOf(message) : undefined;
  }

  /** The start of the error that a message ends with. */
  errorOf(message: number): string | undefined {
    const flags = this.flags[message]!;
    return Stub.hasText(flags) && !(flags & Stub.HAS_PROMPT) ? this.#textOf(message) : undefined;
  }

  promptKeyOf(message: number): number {
    const reader = this.#readers[this.#readerOf[message]!]!;
    return this.flags[message]! & Stub.HAS_PROMPT ? reader.keyAt(reader.afterText(this.#idAt[message]!)) : 0;
  }

  timeOf(message: number): number | undefined {
    return this.flags[message]! & Stub.HAS_TIME ? this.times[message] : undefined;
  }

  isCurrent(id: string): boolean {
    return ((this.flags[this.#nodes.get(keyOf(id))] ?? 0) & IS_CURRENT) !== 0;
  }

  branchOf(message: number): OtherBranch | undefined {
    const flags = this.flags[message]!;
    return flags & IS_CURRENT ? undefined : flags & Stub.IN_SUBAGENT ? 'subagent' : 'abandoned';
  }
}
