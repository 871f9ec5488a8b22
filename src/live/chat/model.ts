// What the apps see of a chat. Plain data, and nothing here needs Node.
import type { AttachSelection } from '../../core/continuity/attach.ts';
import type { Message } from '../../core/session/model.ts';

/** In a Chat the agent can read, but cannot edit or run anything. */
export type SessionKind = 'chat' | 'agent';

export type RunState = 'idle' | 'preparing' | 'running' | 'waiting' | 'failed';

export const isBusy = (state: RunState): boolean => state !== 'idle' && state !== 'failed';

export interface Option {
  readonly value: string;
  readonly label: string;
  readonly description?: string;
}

/** Something that the agent lets the user choose, such as its model or mode. */
export interface Choice {
  readonly id: string;
  readonly label: string;
  readonly category: string;
  readonly value: string;
  readonly options: readonly Option[];
}

export interface SlashCommand {
  readonly name: string;
  readonly description: string;
  readonly hint?: string;
}

export interface Field {
  readonly name: string;
  readonly label: string;
  readonly description?: string;
  readonly type: 'text' | 'number' | 'boolean' | 'one' | 'many';
  readonly options: readonly Option[];
  readonly isRequired: boolean;
  /** The agent's default, as text. Only `many` has several. */
  readonly initial: readonly string[];
  /** JSON Schema, with the limits of a value. */
  readonly schema: Readonly<Record<string, unknown>>;
}

export type Ask =
  | {
      readonly type: 'permission';
      readonly title: string;
      readonly detail?: string;
      readonly diff?: string;
      readonly options: readonly (Option & { readonly isSuggested: boolean })[];
    }
  | { readonly type: 'question'; readonly title: string; readonly fields: readonly Field[] };

export type Request = Ask & { readonly id: string };

/** A request takes no answer for this long, so that a double click or a repeated key cannot answer it unseen. */
export const ANSWER_DELAY_MS = 500;

/** A permission's option, or a question's values by field. Null declines. */
export type Answer = string | Readonly<Record<string, string | number | boolean | string[]>> | null;

/** Why a message could not be sent or answered, and what to do about it. */
export interface Problem {
  readonly kind: 'install' | 'sign-in' | 'error';
  readonly message: string;
  /** For the user to run in a terminal. */
  readonly command?: string;
}

/** A file that waits to be sent. */
export interface Attachment {
  readonly id: string;
  readonly name: string;
  readonly size: number;
  /** Absent for one that was pasted or uploaded. */
  readonly path?: string;
  /** It had secrets when it was attached. */
  readonly isMasked?: boolean;
}

export const attachmentLabel = ({ name, isMasked }: Pick<Attachment, 'name' | 'isMasked'>): string =>
  isMasked ? `${name} (secrets masked)` : name;

export interface ChangedFile {
  readonly path: string;
  readonly change: 'changed' | 'deleted';
}

/** The first `count` messages of a session. */
export interface Prefix {
  readonly ref: string;
  readonly count: number;
}

/** Messages of the agent's own session that it does not have in full, from index `start` to before `end`. */
export interface Gap {
  readonly cause: 'broken' | 'compacted' | 'left-out';
  readonly start: number;
  readonly end: number;
}

/** What a chat keeps in its tab's `state`. Never an environment. */
export interface TabState {
  /** For a session that the history does not have. Otherwise it is the session's folder, or the worktree. */
  readonly cwd?: string;
  /** These two are the session's own, once there is one. */
  readonly kind?: SessionKind;
  readonly chosen?: Readonly<Record<string, string>>;
  /** The next message starts a fork of this, or a handoff if the tab has another agent. */
  readonly fork?: Prefix;
  /** The profile that `fork` was planned for, once the tab has another. Until it is back, those messages are local history. */
  readonly forkProfile?: string;
  /** It was a Chat until an agent that offers none was chosen. */
  readonly wasChat?: boolean;
  /** Earlier sessions of this tab. The agent knows of them only what was attached. */
  readonly local?: readonly Prefix[];
  /** The next message starts a new session in place of the tab's. */
  readonly startsOver?: boolean;
  /** The title that Rethread gave the tab. Any other is the user's. */
  readonly workingTitle?: string;
  readonly attachments?: readonly Attachment[];
  /** Which earlier messages go with the next one. */
  readonly selection?: AttachSelection;
  /** A message that has left the composer and is not logged yet. After a crash it is the draft again. */
  readonly sending?: string;
}

/** The agent could not continue the session. Nothing is sent until the user has chosen how to go on. */
export interface Consent {
  readonly reason: string;
  /** The planner's ways to keep the earlier turns, best first. Starting over is always possible too. */
  readonly offers: readonly string[];
}

export interface ChatView {
  readonly cwd: string;
  readonly profile: string;
  readonly kind: SessionKind;
  readonly attachments: readonly Attachment[];
  readonly agentLabel: string;
  readonly state: RunState;
  /** Whether the next message starts a session. Until then it can be made a Chat. */
  readonly isNew: boolean;
  readonly choices: readonly Choice[];
  readonly commands: readonly SlashCommand[];
  readonly requests: readonly Request[];
  readonly problem?: Problem;
  readonly consent?: Consent;
  /** Shown once, with the first reply after a reset. */
  readonly notice?: string;
  readonly showsMessagePicker: boolean;
  /** Which earlier messages go with the next one. */
  readonly selection: AttachSelection;
  /** The message that waits for the agent to start. */
  readonly sending?: string;
  /** The latest message that was put back in the tab's draft. Each time has an id of its own. */
  readonly returned?: { readonly id: string; readonly text: string };
  /** The message whose sending or run failed, which Retry sends again. */
  readonly failedText?: string;
  readonly changedFiles: readonly ChangedFile[];
  /** How many messages come before the live ones, and how many of those the agent cannot see. */
  readonly earlierCount: number;
  readonly localCount: number;
  readonly gaps: readonly Gap[];
  /** Changes when the earlier messages do. */
  readonly stamp: string;
  /** The session that the next message continues. */
  readonly ref?: string;
  /** The next message starts a fork, and takes the earlier messages along. */
  readonly isFork: boolean;
  /** The agent no longer has the session. */
  readonly isGone: boolean;
  readonly offersChat: boolean;
  /** Which agent spoke in the earlier messages before index `end`. */
  readonly speakers: readonly { readonly end: number; readonly label: string }[];
  /** It was told to start over, and can still go back to its session. */
  readonly canGoBack: boolean;
}

/** The live messages from index `from` on replace those that the watcher has. */
export interface ChatUpdate {
  readonly view: ChatView;
  readonly from: number;
  readonly messages: readonly Message[];
}

/** What the user sends. The tab's attached files and chosen earlier messages go with it. */
export interface Outgoing {
  readonly text: string;
  /** The items of the context pack, as they were shown. */
  readonly pack?: readonly { readonly label: string; readonly text: string }[];
}

/** A profile, as the choice of agent offers it. */
export interface ChatAgent {
  readonly name: string;
  readonly label: string;
  /** What is missing, if it cannot be started. */
  readonly problem?: Problem;
}

/** The word after a leading slash, which an agent may take for a command. A path with more slashes has none. */
export const slashWordOf = (text: string): string | undefined => /^\s*\/([\w:$.-]+)(?:\s|$)/.exec(text)?.[1];

/** A slash word is a command if it stands alone or the agent lists it. "/tmp is full" is a message. */
export function isAgentCommand(text: string, commands: readonly SlashCommand[] = []): boolean {
  const word = slashWordOf(text);
  if (word === undefined) return false;
  return text.trim() === `/${word}` || commands.some(({ name }) => name.split(' ')[0] === word);
}

/** What was typed after this message, if the draft starts with it. */
export const draftAfter = (text: string, draft: string): string | undefined =>
  `${draft}\n`.startsWith(`${text}\n`) ? draft.slice(text.length + 1) : undefined;

/** Puts a message back, once, before whatever has been typed since. */
export const draftWithUnsent = (text: string, draft: string): string =>
  draftAfter(text, draft) === undefined ? [text, draft].filter(Boolean).join('\n') : draft;
