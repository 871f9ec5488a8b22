/** `user` with `text` parts is only ever what a person typed, or a subagent's task. */
export type Role = 'user' | 'assistant' | 'system';

export interface FileUse {
  readonly path: string;
  readonly action: 'read' | 'edit';
}

export interface ToolResult {
  readonly output?: string;
  readonly isError?: boolean;
  /** A unified diff of what the call changed. */
  readonly diff?: string;
  readonly images?: readonly ImagePart[];
  /** The id of the subagent session that the call started. */
  readonly subagent?: string;
}

export interface ToolPart extends ToolResult {
  readonly type: 'tool';
  readonly callId?: string;
  readonly name: string;
  readonly input?: unknown;
  readonly files?: readonly FileUse[];
}

export interface ImagePart {
  readonly type: 'image';
  readonly mediaType?: string;
  /** Base64. Absent when the agent recorded only a path. */
  readonly data?: string;
  readonly path?: string;
  /** Only in entries: the id of the link that holds the data. */
  readonly link?: string;
}

export interface PlanStep {
  readonly text: string;
  readonly status: 'pending' | 'in_progress' | 'completed';
}

/** A run of messages, by the ids of its ends. */
export interface MessageRange {
  readonly first: string;
  readonly last: string;
}

export type NoticeKind = 'command' | 'compaction' | 'interrupt' | 'error' | 'info';

export type Part =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'reasoning'; readonly text: string }
  | ToolPart
  | { readonly type: 'plan'; readonly text: string; readonly steps: readonly PlanStep[] }
  | ImagePart
  /** Sent to the model beside the conversation: instructions, files, earlier messages. Not searched. */
  | {
      readonly type: 'context';
      readonly label: string;
      readonly text: string;
      /** A file that the user attached in a chat. It goes along in a handoff, unlike other context. */
      readonly isFile?: true;
    }
  | { readonly type: 'notice'; readonly kind: NoticeKind; readonly text: string };

/**
 * `abandoned`: left behind by a rewind or a second writer. `subagent`: recorded inside its parent's log.
 * `earlier`: only an earlier revision has it, because the agent's file was rewritten or cut short.
 */
export type OtherBranch = 'abandoned' | 'subagent' | 'earlier';

export interface Message {
  readonly id: string;
  readonly role: Role;
  readonly parts: readonly Part[];
  /** ISO 8601. */
  readonly time?: string;
  readonly model?: string;
  /** Absent on the branch that the agent would resume. */
  readonly branch?: OtherBranch;
  /** Only Rethread's chat log has it, so the agent does not remember it. */
  readonly localOnly?: true;
  /** Of a reply from before a handoff: the agent that wrote it, as that is shown. */
  readonly author?: string;
}

/** `input` leaves out what was read from or written to the cache. */
export interface Tokens {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

export type Relation = 'fork' | 'subagent' | 'handoff' | 'continuation';

/** From a session to one that it carries on from, or that carries on from it. */
export interface ContinuationLink {
  readonly direction: 'continues' | 'continued-in';
  readonly ref: string;
  readonly title: string;
}

export interface Session {
  /** `agent:id`, or `agent:id~hash` for each of several conversations under one id. Marks and tabs refer to it. */
  readonly ref: string;
  readonly agent: string;
  readonly id: string;
  readonly title: string;
  readonly cwd: string | null;
  readonly parent: string | null;
  readonly relation: Relation | null;
  /** Tells a fork from others of the same title. */
  readonly firstOwnPrompt: string | null;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly branch: string | null;
  readonly model: string | null;
  readonly messageCount: number;
  /** Without what a fork inherited. */
  readonly tokens: Tokens;
  /** The profile whose store holds it. */
  readonly profile: string;
  /** Run without a person at the keyboard. */
  readonly scripted: boolean;
  /** The agent deleted the replies before they could be kept. */
  readonly promptsOnly: boolean;
  readonly favorite: boolean;
  readonly archived: boolean;
  /** This machine's agent does not have it: it has deleted it, or the session is another machine's. */
  readonly sourceGone: boolean;
  /** The name of the machine that it came from by sync. Null for this one. */
  readonly machine: string | null;
}

export const textOf = (parts: readonly Part[]): string =>
  parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');

/** Adds streamed text to a message of one part. */
export function withChunk(
  message: Message | undefined,
  chunk: { id: string; kind: 'text' | 'reasoning'; text: string },
): Message {
  const [part] = message?.parts ?? [];
  const text = (part && 'text' in part ? part.text : '') + chunk.text;
  return { id: chunk.id, role: 'assistant', ...message, parts: [{ type: chunk.kind, text }] };
}

export const allTokens = ({ tokens }: { readonly tokens: Tokens }): number =>
  tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;

const TITLE_LENGTH = 120;

/** One line of at most 120 characters. */
export function asTitle(text: string): string {
  const line = text
    .trimStart()
    .slice(0, TITLE_LENGTH * 8)
    .replace(/[^\S ]\s*| \s+/g, ' ')
    .trim();
  return (
    line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…` : line
  ).toWellFormed();
}
