// What a reader makes of an agent's records. Entries are only ever added; `foldSkeleton` gives them meaning.
import type { FileUse, ImagePart, Part, Relation, Role, Tokens, ToolResult } from './model.ts';

/** What is known about a session as a whole. The last value of each wins, but the first `cwd` and `createdAt`. */
export interface Facts {
  /** Only where the file name does not give it. */
  readonly id?: string;
  /** The folder that it is in: the first one given, until it moves. */
  readonly cwd?: string;
  /** A folder that it moved to, which becomes `cwd`. */
  readonly movedTo?: string;
  /** Every other folder that it worked in. Merging also gathers here each `cwd` after the first. */
  readonly otherFolders?: readonly string[];
  /** A name that a person gave, or one that the agent does not tell from those. */
  readonly name?: string;
  readonly suggestedTitle?: string;
  /** Titles by the id of the message that each leads up to. Only one for a message of this session counts. */
  readonly summaries?: Readonly<Record<string, string>>;
  readonly branch?: string;
  /** The id of a session of the same agent. */
  readonly parent?: string;
  readonly relation?: Relation;
  /**
   * These link a continuation that does not name its parent. The parent hands over either the continuation's id, or a
   * key that the continuation takes over, such as that of a plan.
   */
  readonly handsOver?: string;
  readonly takesOver?: string;
  readonly createdAt?: number;
  /** For formats whose messages carry no time. */
  readonly updatedAt?: number;
  readonly model?: string;
  readonly scripted?: boolean;
  readonly archived?: boolean;
  readonly promptsOnly?: boolean;
  /** Where the agent logs it: whether a turn has begun and not ended. */
  readonly isInTurn?: boolean;
  /** For the latest tool call. `needed`: it needs an approval, but the log does not say when that is asked for or given. */
  readonly approval?: 'asked' | 'needed' | 'none';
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
  /** Typed within a turn, so it starts none: a queued message, words in a refusal, an answer to a question. */
  readonly isInterjection?: boolean;
}

/** A node of the agent's tree that shows nothing. */
export interface LinkEntry extends Placement {
  readonly kind: 'link';
  readonly id: string;
  /** Recorded apart from the messages that show it, which name this node in `ImagePart.link`. */
  readonly image?: ImagePart;
}

export interface ResultEntry extends ToolResult {
  readonly kind: 'result';
  readonly callId: string;
  /** A side file that holds the whole output, relative to the store. */
  readonly outputFile?: string;
}

/** What one request to a model used. */
export interface UsageEntry {
  readonly kind: 'usage';
  /** Of several with one key, the last counts. */
  readonly key?: string;
  readonly tokens: Tokens;
  readonly model?: string;
  readonly time?: number;
  /** The part of `tokens.cacheWrite` that is cached for an hour, which costs more. */
  readonly cacheWriteHour?: number;
  /** The agent's own figure, in US dollars. */
  readonly cost?: number;
  /** The sum of several requests, where the agent records no single ones. */
  readonly isTotal?: boolean;
}

/** Abandons a message and all after it: by id, from a sequence number on, or the last so many prompts. */
export type Rewind = { readonly id: string } | { readonly order: number } | { readonly prompts: number };

export type ControlEntry =
  | { readonly kind: 'rewind'; readonly to: Rewind }
  /** The agent would resume this node's branch. An unknown id withdraws that. */
  | { readonly kind: 'resume-at'; readonly id: string }
  | UsageEntry;

export type Entry = MessageEntry | LinkEntry | ResultEntry | ControlEntry;

/** A text that the session's title may be made from. */
export interface Clue {
  readonly kind: 'prompt' | 'interjection' | 'plan' | 'pull-request' | 'commit' | 'branch';
  /** Empty for a branch. */
  readonly messageId: string;
  readonly text: string;
}

/** The skeleton of one chunk of a log. */
export interface ChunkSkeleton {
  /** See `stubs.ts`. */
  readonly stubs: Uint8Array;
  readonly facts: Facts;
  readonly clues: readonly Clue[];
  readonly files: readonly FileUse[];
  readonly outputFiles: readonly string[];
  readonly damaged: number;
  readonly unknownKinds?: readonly KindCount[];
}

/** A kind of record that the reader does not know, and how many there are of it. */
export type KindCount = readonly [kind: string, records: number];

/** A damaged file could name any number of kinds. */
const KIND_LIMIT = 32;

/** Undefined if there are none, so that nothing is stored. */
export function sumKinds(counts: readonly KindCount[]): KindCount[] | undefined {
  const sums = new Map<string, number>();
  for (const [name, records] of counts) {
    const kind = sums.has(name) || sums.size < KIND_LIMIT ? name : '(others)';
    sums.set(kind, (sums.get(kind) ?? 0) + records);
  }
  return sums.size > 0 ? [...sums] : undefined;
}

/** Adds to merged facts every folder that their parts name, besides the merged `cwd`. */
function withOtherFolders(merged: Facts, earlier: Facts, later: Facts): Facts {
  if (later.cwd === undefined && later.movedTo === undefined && !later.otherFolders) return merged;
  const folders = new Set(
    [earlier, later].flatMap(({ cwd = [], otherFolders = [] }) => otherFolders.concat(cwd)),
  );
  const otherFolders = [...folders].filter((folder) => folder !== merged.cwd);
  return otherFolders.length > 0 || merged.otherFolders ? { ...merged, otherFolders } : merged;
}

export function mergeFacts(earlier: Facts, later: Facts): Facts {
  const merged: Record<string, unknown> = { ...earlier };
  for (const [key, value] of Object.entries(later)) {
    const firstWins = key === 'cwd' || key === 'createdAt';
    if (value !== undefined && !(firstWins && key in merged)) merged[key] = value;
  }
  if (earlier.summaries && later.summaries) merged.summaries = { ...earlier.summaries, ...later.summaries };
  if (later.movedTo) merged.cwd = later.movedTo;
  return withOtherFolders(merged, earlier, later);
}

/** Facts from outside the logs override the logs' own. A folder that is overridden stays among the others. */
export function overrideFacts(recorded: Facts, outside: Facts): Facts {
  return withOtherFolders({ ...recorded, ...mergeFacts({}, outside) }, recorded, outside);
}

/** Keeps one use of each file: an edit, if there was any. */
export function noteFiles(files: Map<string, FileUse>, uses: readonly FileUse[]): void {
  for (const use of uses) if (files.get(use.path)?.action !== 'edit') files.set(use.path, use);
}
