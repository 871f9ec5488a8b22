// What is asked for and what will happen. All of it is plain data, so every app shows and runs the same plan.
import type { Env } from '../base/places.ts';
import type { NewWorktree } from '../project/new-worktree.ts';
import type { Attachment, AttachSelection } from './attach.ts';

/** What the agent will remember. */
export type Continuity = 'native' | 'copied' | 'attached' | 'fresh';

export interface Intent {
  readonly action: 'resume' | 'fork' | 'put-back';
  readonly ref: string;
  /** Where the session is to be opened. The default is `terminal`. */
  readonly open?: 'terminal' | 'chat' | 'none';
  /** For a fork: the agent or profile to hand off to. */
  readonly to?: string;
  /** For a fork: the last message that it keeps, by its id, the start of that, or its number. */
  readonly at?: string;
  /** For putting back: this revision exactly, as `show --revision` numbers them. */
  readonly revision?: number;
  /** For turns copied as text: at most about this many tokens. */
  readonly budget?: number;
  /** For a fork on a terminal: only these messages go along, as attached context. */
  readonly attach?: AttachSelection;
  /** An absolute folder to work in. It is remembered for a session that is resumed or whose folder is gone. */
  readonly cwd?: string;
  /** For a fork: work in a new git worktree, on a branch of this name. Empty has a name chosen. */
  readonly newWorktree?: string;
  /** Sent as the session opens on a terminal. */
  readonly prompt?: string;
  /** Resume the agent's own file even though it was cut short. */
  readonly asIs?: boolean;
  /** For the agent. They replace the remembered ones. */
  readonly args?: readonly string[];
  /** The user agrees to put back or unarchive the session first. */
  readonly putBack?: boolean;
  /** The user agrees that git makes the session's worktree again. */
  readonly makeWorktree?: boolean;
  /** The user agrees to an empty session, where this one cannot be resumed. */
  readonly fresh?: boolean;
  /** For resuming: only open the folder, in the editor in which the session was held. */
  readonly inEditor?: boolean;
}

export interface WorktreeRecipe {
  /** Of the repository. */
  readonly root: string;
  readonly worktree: string;
  readonly branch: string;
}

export type Step =
  | ({ readonly kind: 'make-worktree' } & WorktreeRecipe)
  | { readonly kind: 'remember-folder' }
  | ({ readonly kind: 'new-worktree' } & NewWorktree)
  | { readonly kind: 'put-back' }
  | { readonly kind: 'open-editor'; readonly program: string }
  | { readonly kind: 'unarchive'; readonly args: readonly string[] }
  /** Writes a new session: of the agent's own records, of plain turns, or of the chosen messages as context. */
  | { readonly kind: 'copy-records' | 'copy-text' | 'write-context'; readonly id: string }
  | { readonly kind: 'attach'; readonly id: string; readonly parts: number };

export interface Warning {
  readonly kind:
    | 'memory'
    | 'left-out'
    | 'differs'
    | 'stale-files'
    | 'branch'
    | 'machine'
    | 'subagent'
    | 'behind'
    | 'edited-later'
    | 'tools';
  readonly text: string;
}

export interface Choice {
  readonly label: string;
  /** Plan this next. */
  readonly intent: Intent;
  /** Ask for a folder first, and give it as the intent's `cwd`. */
  readonly asksFolder?: boolean;
}

/** Why a plan cannot be carried out as it stands. */
export interface Obstacle {
  readonly kind: 'not-installed' | 'folder-gone' | 'session-gone' | 'archived' | 'open-elsewhere' | 'unable';
  readonly message: string;
  /** Best first. There may be none. */
  readonly choices: readonly Choice[];
}

export interface Recap {
  readonly request: string | null;
  readonly reply: string | null;
  /** Why the work stopped, unless the agent had finished. */
  readonly stopped?: string;
}

/** One fact about where the work stands. Masked. */
export interface StateItem {
  readonly label: string;
  /** One line. */
  readonly text: string;
  /** The lines that the agent gets below it. */
  readonly detail?: string;
}

/** How to start an agent. */
export interface Launch {
  /** The session that it opens. Null while that is not known. */
  readonly ref: string | null;
  readonly profile: string;
  /** Empty where there is nothing to run on a terminal. */
  readonly command: readonly string[];
  readonly cwd: string;
  /** The path of the program, if it is installed. */
  readonly program: string | null;
  /** Over the caller's environment, after `unset` is taken out of that. It may hold a profile's keys. */
  readonly env: Env;
  readonly unset: readonly string[];
}

export interface Plan extends Launch {
  readonly intent: Intent;
  /** The ref of the session that is carried on from. */
  readonly from: string;
  /** Set if the plan makes a new session. A `continuation` takes the place of the old one in lists. */
  readonly relation: 'fork' | 'handoff' | 'continuation' | null;
  readonly continuity: Continuity;
  /** One line on why. */
  readonly reason: string;
  /** What is done before the agent starts. */
  readonly steps: readonly Step[];
  readonly warnings: readonly Warning[];
  readonly recap: Recap;
  /** What a handoff tells the agent of where the work stands. Empty for any other plan. */
  readonly state: readonly StateItem[];
  /** How many values are masked in what the agent is given. Null if that is its own records, which are not masked. */
  readonly masked: number | null;
  /** What the intent's `attach` comes to. */
  readonly attachment: Attachment | null;
  /** Arguments from an earlier resume that are used again. */
  readonly rememberedArgs: readonly string[];
  /** Set if the agent's own file lacks messages, so that its own fork would too. */
  readonly isBehind: boolean;
  readonly obstacle: Obstacle | null;
}
