import type { ChunkOutline, LinkEntry, MessageStub, Rewind, Stub } from './entries.ts';
import type { OtherBranch, Tokens } from './model.ts';

/** A message, with the positions of its entries. A position counts entries from the start of the session. */
export interface OutlineMessage {
  stub: MessageStub;
  /** Every version of the message; the last one holds. */
  readonly versions: number[];
  readonly results: number[];
  branch?: OtherBranch;
}

export interface Outline {
  /** Of all branches, in recorded order. */
  readonly messages: readonly OutlineMessage[];
  readonly usage: readonly { readonly position: number; readonly tokens: Tokens }[];
  /** The latest message of the current branch whose parent is missing: the agent remembers nothing before it. */
  readonly brokenAt?: string;
}

interface Node {
  readonly parent?: Node;
  readonly message?: OutlineMessage;
  readonly inSubagent: boolean;
  readonly orphan: boolean;
}

class Tree {
  readonly nodes = new Map<string, Node>();
  readonly calls = new Map<string, OutlineMessage>();
  tip?: Node;
  /** The tip as of the last message or rewind. Links come and go on side chains, and decide nothing. */
  end?: Node;
  pin?: Node;

  add(stub: MessageStub | LinkEntry, position: number): void {
    const node = this.nodes.get(stub.id) ?? this.#insert(stub);
    if (stub.kind === 'link' || !node.message) return;
    node.message.stub = stub;
    node.message.versions.push(position);
    for (const call of stub.calls ?? []) this.calls.set(call, node.message);
  }

  #insert(stub: MessageStub | LinkEntry): Node {
    const named = typeof stub.parent === 'string' ? this.nodes.get(stub.parent) : undefined;
    const node: Node = {
      parent: stub.parent === null ? undefined : (named ?? this.tip),
      message: stub.kind === 'message' ? { stub, versions: [], results: [] } : undefined,
      inSubagent: stub.thread !== undefined,
      orphan: typeof stub.parent === 'string' && !named && this.end !== undefined,
    };
    this.nodes.set(stub.id, node);
    if (node.inSubagent) return node;
    if (node.message || node.parent || !this.tip) this.tip = node;
    if (node.message) this.end = node;
    return node;
  }

  rewind(to: Rewind): void {
    let first: Node | undefined;
    if ('id' in to) first = this.nodes.get(to.id);
    let prompts = 'prompts' in to ? to.prompts : 0;
    for (let node = this.tip; node && !('id' in to); node = node.parent) {
      const stub = node.message?.stub;
      if ('order' in to ? (stub?.order ?? Infinity) < to.order : prompts <= 0) break;
      if (stub?.prompt !== undefined) prompts--;
      first = node;
    }
    if (first) this.tip = this.end = first.parent;
  }

  /** The newest message under the pin, if the agent set one. */
  leaf(): Node | undefined {
    if (!this.pin) return this.end;
    const below = new Set([this.pin]);
    let leaf = this.pin;
    for (const node of this.nodes.values()) {
      if (!node.parent || node.inSubagent || !below.has(node.parent)) continue;
      below.add(node);
      if (node.message) leaf = node;
    }
    return leaf;
  }
}

function markBranches(tree: Tree): Pick<Outline, 'messages' | 'brokenAt'> {
  const current = new Set<Node>();
  const groups = new Set<string | undefined>();
  let brokenAt: string | undefined;
  let firstMessage: OutlineMessage | undefined;
  for (let node = tree.leaf(); node; node = node.parent) {
    current.add(node);
    firstMessage = node.message ?? firstMessage;
    if (node.message?.stub.group) groups.add(node.message.stub.group);
    if (node.orphan) brokenAt ??= firstMessage?.stub.id;
  }
  const nodes = [...tree.nodes.values()];
  const onlySubagent = nodes.every((node) => node.inSubagent || !node.message || node.message.stub.aside);
  const messages: OutlineMessage[] = [];
  for (const node of nodes) {
    const { message } = node;
    if (!message) continue;
    if (node.inSubagent) message.branch = onlySubagent ? undefined : 'subagent';
    else if (!current.has(node) && !groups.has(message.stub.group)) message.branch = 'abandoned';
    messages.push(message);
  }
  return { messages, brokenAt };
}

/** Replays a session's stubs: joins results to calls, applies rewinds and finds the current branch. */
export function foldOutline(chunks: Iterable<Pick<ChunkOutline, 'stubs'>>): Outline {
  const tree = new Tree();
  const usage = new Map<string | number, Outline['usage'][number]>();
  const apply = (stub: Stub, position: number) => {
    if (stub.kind === 'message' || stub.kind === 'link') tree.add(stub, position);
    else if (stub.kind === 'result') tree.calls.get(stub.callId)?.results.push(position);
    else if (stub.kind === 'rewind') tree.rewind(stub.to);
    else if (stub.kind === 'resume-at') tree.pin = tree.nodes.get(stub.id);
    else usage.set(stub.key ?? position, { position, tokens: stub.tokens });
  };
  let position = 0;
  for (const { stubs } of chunks) for (const stub of stubs) apply(stub, position++);
  return { ...markBranches(tree), usage: [...usage.values()] };
}
