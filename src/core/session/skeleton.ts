import type { OtherBranch, Role } from './model.ts';
import * as Stub from './stubs.ts';
import { NONE, Tree } from './tree.ts';

/** A message without its content. A position counts entries from the start of the session. */
export interface SkeletonMessage {
  readonly id: string;
  /** `keyOf` its id, which is quicker to compare. */
  readonly key: number;
  readonly role: Role;
  readonly time?: number;
  /** Whether a person typed it, and the start of that. */
  readonly isPrompt: boolean;
  readonly prompt?: string;
  /** Holds nothing but context and notices. */
  readonly isAside: boolean;
  readonly isCompaction: boolean;
  /** Typed within a turn. */
  readonly isInterjection?: boolean;
  /** Of the tool calls that have an id. */
  readonly callCount?: number;
  readonly position: number;
  /** Of its later versions. The last one holds. */
  readonly rewrites: readonly number[];
  readonly results: readonly number[];
  readonly branch?: OtherBranch;
  /** The position of a link of the same session, or -1. */
  linkAt?(id: string): number;
}

export interface Skeleton {
  /** Of all branches, in recorded order. */
  readonly messages: readonly SkeletonMessage[];
  /** The latest message of the current branch whose parent is missing: the agent remembers nothing before it. */
  readonly brokenAt?: SkeletonMessage;
}

class Message implements SkeletonMessage {
  readonly position: number;
  readonly branch?: OtherBranch;
  readonly #tree: Tree;
  /** By position, the next entry of the same message. 0 after the last. */
  readonly #next: Int32Array;

  constructor(tree: Tree, next: Int32Array, position: number) {
    this.position = position;
    this.branch = tree.branchOf(position);
    this.#tree = tree;
    this.#next = next;
  }

  get id(): string {
    return this.#tree.idOf(this.position);
  }

  get key(): number {
    return this.#tree.keys[this.position]!;
  }

  get time(): number | undefined {
    return this.#tree.timeOf(this.position);
  }

  get prompt(): string | undefined {
    return this.#tree.promptOf(this.position);
  }

  get #flags(): number {
    return this.#tree.flags[this.position]!;
  }

  get role(): Role {
    return Stub.roleIn(this.#flags);
  }

  get isPrompt(): boolean {
    return (this.#flags & Stub.HAS_PROMPT) !== 0;
  }

  get isAside(): boolean {
    return (this.#flags & Stub.IS_ASIDE) !== 0;
  }

  get isCompaction(): boolean {
    return (this.#flags & Stub.IS_COMPACTION) !== 0;
  }

  get isInterjection(): boolean {
    return (this.#flags & Stub.IS_INTERJECTION) !== 0;
  }

  get callCount(): number {
    return this.#tree.callCounts[this.position]!;
  }

  get rewrites(): number[] {
    return this.#later(Stub.MESSAGE);
  }

  get results(): number[] {
    return this.#later(Stub.RESULT);
  }

  linkAt(id: string): number {
    return this.#tree.nodeOf(id);
  }

  #later(kind: number): number[] {
    const positions = [];
    for (let at = this.#next[this.position]!; at !== 0; at = this.#next[at]!)
      if (this.#tree.flags[at] === kind) positions.push(at);
    return positions;
  }
}

function chainEntries({ owners }: Tree): Int32Array {
  const next = new Int32Array(owners.length);
  for (let at = owners.length - 1; at > 0; at--) {
    const owner = owners[at]!;
    if (owner === NONE || owner === at) continue;
    next[at] = next[owner]!;
    next[owner] = at;
  }
  return next;
}

export function foldSkeleton(chunks: readonly Uint8Array[]): Skeleton {
  const tree = new Tree(chunks);
  const next = chainEntries(tree);
  const messages = Array.from(tree.messages, (position) => new Message(tree, next, position));
  return { messages, brokenAt: messages[tree.messages.indexOf(tree.brokenAt)] };
}
