import { keepHeapTight } from '../base/heap.ts';
import type { OtherBranch, Role, Tokens } from './model.ts';
import { FieldReader } from './stub-fields.ts';
import * as Stub from './stubs.ts';

/** A message without its content. A position counts entries from the start of the session. */
export interface OutlineMessage {
  readonly id: string;
  /** `keyOf` its id, which is quicker to compare. */
  readonly key: number;
  readonly role: Role;
  readonly time?: number;
  /** Whether a person typed it, and the start of that. */
  readonly isPrompt: boolean;
  readonly prompt?: string;
  readonly promptKey: number;
  /** Holds nothing but context and notices. */
  readonly isAside: boolean;
  readonly isCompaction: boolean;
  readonly position: number;
  /** Of its later versions. The last one holds. */
  readonly rewrites: readonly number[];
  readonly results: readonly number[];
  readonly branch?: OtherBranch;
}

export interface Outline {
  /** Of all branches, in recorded order. */
  readonly messages: readonly OutlineMessage[];
  readonly usage: readonly (Tokens & { readonly position: number })[];
  readonly entryCount: number;
  /** The latest message of the current branch whose parent is missing: the agent remembers nothing before it. */
  readonly brokenAt?: OutlineMessage;
}

const NONE: number[] = [];

function withAdded(positions: number[], position: number): number[] {
  if (positions === NONE) return [position];
  positions.push(position);
  return positions;
}

/** The flags that a node's first version decides, and one of its own above a stub's. */
const IS_ORPHAN = 1 << 20;
const PLACEMENT = Stub.KIND | Stub.IN_SUBAGENT | IS_ORPHAN;

/** A message or a link. There may be a million, so it has few fields, and its texts stay in the stub. */
class Node implements OutlineMessage {
  readonly key: number;
  readonly position: number;
  readonly parent: Node | undefined;
  flags: number;
  reader?: FieldReader;
  idAt = 0;
  time?: number;
  order?: number;
  group?: number;
  rewrites = NONE;
  results = NONE;
  branch?: OtherBranch = 'abandoned';

  constructor(key: number, position: number, flags: number, parent: Node | undefined) {
    this.key = key;
    this.position = position;
    this.parent = parent;
    this.flags = flags;
  }

  get id(): string {
    return this.reader?.textAt(this.idAt) ?? '';
  }

  get prompt(): string | undefined {
    return this.isPrompt ? this.reader?.textAt(this.reader.afterText(this.idAt)) : undefined;
  }

  get promptKey(): number {
    return (this.isPrompt && this.reader?.keyAt(this.reader.afterText(this.idAt))) || 0;
  }

  get isMessage(): boolean {
    return (this.flags & Stub.KIND) === Stub.MESSAGE;
  }

  get inSubagent(): boolean {
    return (this.flags & Stub.IN_SUBAGENT) !== 0;
  }

  get role(): Role {
    return Stub.roleIn(this.flags);
  }

  get isPrompt(): boolean {
    return (this.flags & Stub.HAS_PROMPT) !== 0;
  }

  get isAside(): boolean {
    return (this.flags & Stub.IS_ASIDE) !== 0;
  }

  get isCompaction(): boolean {
    return (this.flags & Stub.IS_COMPACTION) !== 0;
  }
}

class Tree {
  readonly #nodes = new Map<number, Node>();
  readonly #messages: Node[] = [];
  readonly #calls = new Map<number, Node>();
  readonly #usage: Outline['usage'][number][] = [];
  /** Where in that list each key is. */
  readonly #usageAt = new Map<number, number>();
  #position = 0;
  #tip?: Node;
  /** The tip as of the last message or rewind. Links come and go on side chains, and decide nothing. */
  #end?: Node;
  #pin?: Node;

  read(stubs: Uint8Array): void {
    for (const reader = new FieldReader(stubs); reader.at < stubs.length; this.#position++) {
      const flags = reader.number();
      const kind = flags & Stub.KIND;
      if (kind === Stub.MESSAGE || kind === Stub.LINK) this.#readNode(flags, reader);
      else if (kind === Stub.USAGE) this.#readUsage(flags, reader);
      else if (kind === Stub.RESULT) {
        const caller = this.#calls.get(reader.key());
        if (caller) caller.results = withAdded(caller.results, this.#position);
      } else if (kind === Stub.RESUME_AT) this.#pin = this.#nodes.get(reader.key());
      else if (kind === Stub.REWIND_TO_ID) this.#abandon(this.#nodes.get(reader.key()));
      else this.#abandon(this.#rewound(kind !== Stub.REWIND_PROMPTS, reader.amount()));
    }
  }

  #readUsage(flags: number, reader: FieldReader): void {
    const key = flags & Stub.HAS_GROUP ? reader.key() : -1;
    const at = this.#usageAt.get(key) ?? this.#usage.length;
    if (key >= 0) this.#usageAt.set(key, at);
    this.#usage[at] = {
      position: this.#position,
      input: reader.amount(),
      output: reader.amount(),
      cacheRead: reader.amount(),
      cacheWrite: reader.amount(),
    };
  }

  #readNode(flags: number, reader: FieldReader): void {
    const parentKey = flags & Stub.HAS_PARENT ? reader.key() : -1;
    const idAt = reader.at;
    const key = reader.idKey();
    const node = this.#nodes.get(key) ?? this.#insert(key, flags, parentKey);
    if ((flags & Stub.KIND) === Stub.LINK) return;
    if (node.reader) node.rewrites = withAdded(node.rewrites, this.#position);
    node.flags = (node.flags & PLACEMENT) | (flags & ~PLACEMENT);
    node.reader = reader;
    node.idAt = idAt;
    if (flags & Stub.HAS_PROMPT) reader.textKey();
    node.time = flags & Stub.HAS_TIME ? reader.time() : undefined;
    node.order = flags & Stub.HAS_ORDER ? reader.amount() : undefined;
    for (let left = flags & Stub.HAS_CALLS ? reader.number() : 0; left > 0; left--) {
      const call = reader.key();
      if (node.isMessage) this.#calls.set(call, node);
    }
    node.group = flags & Stub.HAS_GROUP ? reader.key() : undefined;
  }

  #insert(key: number, flags: number, parentKey: number): Node {
    const named =
      parentKey < 0 ? undefined : parentKey === this.#tip?.key ? this.#tip : this.#nodes.get(parentKey);
    const parent = flags & Stub.IS_ROOT ? undefined : (named ?? this.#tip);
    const isOrphan = parentKey >= 0 && !named && this.#end !== undefined;
    const node = new Node(key, this.#position, isOrphan ? flags | IS_ORPHAN : flags, parent);
    const { isMessage } = node;
    this.#nodes.set(key, node);
    if (isMessage) this.#messages.push(node);
    if (flags & Stub.IN_SUBAGENT) return node;
    if (isMessage || parent || !this.#tip) this.#tip = node;
    if (isMessage) this.#end = node;
    return node;
  }

  /** The first node from a sequence number on, or of the last so many prompts. */
  #rewound(isByOrder: boolean, amount: number): Node | undefined {
    let first: Node | undefined;
    for (let node = this.#tip, prompts = amount; node; first = node, node = node.parent) {
      if (isByOrder ? node.isMessage && (node.order ?? Infinity) < amount : prompts <= 0) break;
      if (node.isMessage && node.isPrompt) prompts--;
    }
    return first;
  }

  #abandon(first: Node | undefined): void {
    if (first) this.#tip = this.#end = first.parent;
  }

  /** The newest message under the pin, if the agent set one. */
  #leaf(): Node | undefined {
    if (!this.#pin) return this.#end;
    const below = new Set([this.#pin]);
    let leaf = this.#pin;
    for (const node of this.#nodes.values()) {
      if (!node.parent || node.inSubagent || !below.has(node.parent)) continue;
      below.add(node);
      if (node.isMessage) leaf = node;
    }
    return leaf;
  }

  /** Returns where the current branch is broken. */
  #markCurrent(): Node | undefined {
    let brokenAt: Node | undefined;
    let firstMessage: Node | undefined;
    for (let node = this.#leaf(); node; node = node.parent) {
      if (!node.inSubagent) node.branch = undefined;
      if (node.isMessage) firstMessage = node;
      if (node.flags & IS_ORPHAN) brokenAt ??= firstMessage;
    }
    return brokenAt;
  }

  finish(): Outline {
    const brokenAt = this.#markCurrent();
    const messages = this.#messages;
    const strays = messages.filter((node) => node.branch);
    const groups = new Set(
      strays.length > 0 ? messages.map((node) => (node.branch ? undefined : node.group)) : [],
    );

    const onlySubagent = messages.every((node) => node.inSubagent || node.isAside);
    for (const node of strays) {
      if (node.inSubagent) node.branch = onlySubagent ? undefined : 'subagent';
      else if (node.group !== undefined && groups.has(node.group)) node.branch = undefined;
    }
    return { messages, usage: this.#usage, entryCount: this.#position, brokenAt };
  }
}

/** A session of about 250 MB. */
const HUGE_CHUNK_COUNT = 1000;

/** Replays a session's stubs: joins results to calls, applies rewinds and finds the current branch. */
export function foldOutline(chunks: readonly Uint8Array[]): Outline {
  if (chunks.length > HUGE_CHUNK_COUNT) keepHeapTight();
  const tree = new Tree();
  for (const stubs of chunks) tree.read(stubs);
  return tree.finish();
}

export const positionsOf = ({ position, rewrites, results }: OutlineMessage): number[] => [
  position,
  ...rewrites,
  ...results,
];
