// What a reader makes of an agent's records. Entries are only ever added; `foldOutline` gives them meaning.
import type { FileUse, Part, Relation, Role, Tokens, ToolResult } from './model.ts';

/** What is known about a session as a whole. The last value of each wins, but the first `cwd` and `createdAt`. */
export interface Facts {
  /** Only where the file name does not give it. */
  readonly id?: string;
  readonly cwd?: string;
  /** A name that a person gave, or one that the agent does not tell from those. */
  readonly name?: string;
  readonly suggestedTitle?: string;
  readonly branch?: string;
  /** The id of a session of the same agent. */
  readonly parent?: string;
  readonly relation?: Relation;
  readonly createdAt?: number;
  /** For formats whose messages carry no time. */
  readonly updatedAt?: number;
  readonly model?: string;
  readonly scripted?: boolean;
  readonly archived?: boolean;
  readonly promptsOnly?: boolean;
}

interface Placement {
  /** Absent: after the newest message of the current branch. Null: a new root. */
  readonly parent?: string | null;
  /** The inline subagent that this belongs to. */
  readonly thread?: string;
}

/** A message given again under the same id replaces the first, in the first's place. */
export interface MessageEntry extends Placement {
  readonly kind: 'message';
  readonly id: string;
  readonly role: Role;
  readonly parts: readonly Part[];
  readonly time?: number;
  readonly model?: string;
  /** Messages of one group are on the current branch if any of them is. */
  readonly group?: string;
  /** The agent's own sequence number, for `Rewind.order`. */
  readonly order?: number;
}

/** A node of the agent's tree that shows nothing. */
export interface LinkEntry extends Placement {
  readonly kind: 'link';
  readonly id: string;
}

export interface ResultEntry extends ToolResult {
  readonly kind: 'result';
  readonly callId: string;
  /** A side file that holds the whole output, relative to the store. */
  readonly outputFile?: string;
}

/** Abandons a message and all after it: by id, from a sequence number on, or the last so many prompts. */
export type Rewind = { readonly id: string } | { readonly order: number } | { readonly prompts: number };

export type ControlEntry =
  | { readonly kind: 'rewind'; readonly to: Rewind }
  /** The agent would resume this node's branch. An unknown id withdraws that. */
  | { readonly kind: 'resume-at'; readonly id: string }
  /** Of several with one key, the last counts. */
  | { readonly kind: 'usage'; readonly key?: string; readonly tokens: Tokens };

export type Entry = MessageEntry | LinkEntry | ResultEntry | ControlEntry;

/** A text that the session's title may be made from. */
export interface Clue {
  readonly kind: 'prompt' | 'plan' | 'pull-request' | 'commit';
  readonly messageId: string;
  /** Masked, because a title may leave out the words by which a secret is recognised. */
  readonly text: string;
}

/** The outline of one chunk of a log. */
export interface ChunkOutline {
  /** See `stubs.ts`. */
  readonly stubs: Uint8Array;
  readonly facts: Facts;
  readonly clues: readonly Clue[];
  readonly topicBranch?: string;
  readonly files: readonly FileUse[];
  readonly outputFiles: readonly string[];
  readonly damaged: number;
}

export function mergeFacts(earlier: Facts, later: Facts): Facts {
  const merged: Record<string, unknown> = { ...earlier };
  for (const [key, value] of Object.entries(later)) {
    const firstWins = key === 'cwd' || key === 'createdAt';
    if (value !== undefined && !(firstWins && key in merged)) merged[key] = value;
  }
  return merged;
}

/** Keeps one use of each file: an edit, if there was any. */
export function noteFiles(files: Map<string, FileUse>, uses: readonly FileUse[]): void {
  for (const use of uses) if (files.get(use.path)?.action !== 'edit') files.set(use.path, use);
}
