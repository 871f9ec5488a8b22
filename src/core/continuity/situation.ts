// Everything that the planner may know. `observe` gathers it.
import type { Refusal } from '../agents/agent.ts';
import type { Opening } from '../agents/continuation.ts';
import type { NewWorktree } from '../project/new-worktree.ts';
import type { Session } from '../session/model.ts';
import type { Attachment } from './attach.ts';
import type { Digest } from './handoff/digest.ts';
import type { Launch, Recap, StateItem, WorktreeRecipe } from './plan.ts';

export interface Situation {
  readonly session: Session;
  /** Set if a subagent was asked for, and `session` is the one that started it. */
  readonly subagent?: string;
  /** Set if the agent's file for this ref is behind, and `session` is the copy that was made of it. */
  readonly superseded?: string;
  /** Set if the session came from another machine, or is open on one. */
  readonly machine?: OtherMachine;
  readonly target: Target;
  /** The other profiles whose program is installed. Looked for only where the target may not do. */
  readonly others: readonly Pick<Target, 'profile' | 'label'>[];
  /** The editor in which the session was held. Looked for only where the session cannot be resumed. */
  readonly editor?: InstalledEditor;
  readonly folder: Folder;
  readonly worktree?: NewWorktree;
  /** The arguments that send the intent's prompt. Absent if there is none, or the agent takes none. */
  readonly promptArgs?: readonly string[];
  /** For a fork at a message: the files that later messages edited. */
  readonly editedLater?: readonly string[];
  readonly own: OwnSession;
  readonly offers: Offers;
  readonly memory: Forgotten;
  readonly changedFiles: readonly { readonly path: string; readonly isGone: boolean }[];
  readonly recap: Recap;
  readonly rememberedArgs: readonly string[];
  /** Set if the session is a read-only Chat and the target, where it is to be opened, cannot be kept read-only. */
  readonly losesReadOnly?: 'outside-chat' | 'no-chat';
}

/** The agent that is to carry on. `command` is its program with the profile's arguments. */
export interface Target extends Omit<Launch, 'ref' | 'cwd'> {
  /** What its refs start with. */
  readonly agent: string;
  readonly label: string;
  readonly install?: string;
  /** Whether it is the profile that the session belongs to. */
  readonly isOwn: boolean;
  /** Rethread only reads its sessions, and cannot start it. */
  readonly isOnlyRead?: boolean;
}

export interface InstalledEditor {
  readonly label: string;
  /** The path of its launcher. */
  readonly program: string;
}

export interface Folder {
  readonly path: string;
  readonly exists: boolean;
  /** The agent recorded another. */
  readonly isMoved: boolean;
  /** The folder that Rethread knew the session by is no longer there. */
  readonly wasLost: boolean;
  readonly branch?: string;
  /** For a folder that is gone, best first. */
  readonly alternatives: readonly { readonly path: string; readonly why: string }[];
  /** For a folder that is gone with its worktree, if git can make that again. */
  readonly remake?: WorktreeRecipe;
  /** For a folder that is gone, if the request came from the home folder. That is a last resort, not an alternative. */
  readonly home?: string;
}

export interface OtherMachine {
  readonly runningOn?: { readonly machine: string; readonly asOf: string };
  readonly lacksBranch?: boolean;
  /** The tip of the session's branch there, and what is wrong with it here. */
  readonly commit?: string;
  readonly commits?: 'missing' | 'not-on-branch';
}

/** What the session's own agent can do with it. */
export interface OwnSession {
  /** As it will be once it is put back. */
  readonly resume: readonly string[] | Refusal;
  /** Absent if the agent resumes only in the recorded folder. */
  readonly folderArgs?: readonly string[];
  /** Set if the store lacks the session, or an ancestor that it needs. */
  readonly putBack?: { readonly differences: readonly string[]; readonly isImport: boolean } | Refusal;
  readonly unarchive?: readonly string[];
  readonly openIn?: string;
  /** How many of the session's messages are not in the file that the agent would open. */
  readonly behind?: number;
  /** Set if that file was cut short, and this plan does not bring back what it lost. */
  readonly staysShort?: boolean;
}

/** A session that can be written, and the arguments that will open it. */
export interface Offer extends Opening {
  readonly isImport: boolean;
}

/** The ways in which the target can be given a new session. */
export interface Offers {
  readonly newId: string;
  readonly fork?: Opening;
  readonly records?: Offer;
  readonly text?: Offer;
  readonly attach?: Opening;
  /** How many files that points to. */
  readonly parts?: number;
  /** Set if messages were chosen. */
  readonly attachment?: Attachment;
  /** Of the conversation as text. */
  readonly digest?: Pick<Digest, 'leftOut' | 'notCarried'> & {
    readonly masked: number;
    readonly state: readonly StateItem[];
  };
}

/** How many of the shown messages the agent's own record does not give it. */
export interface Forgotten {
  readonly compacted: number;
  readonly cutOff: number;
}
