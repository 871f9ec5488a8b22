// What the server and its windows both know of a terminal. Plain data.
import type { Choice, Intent } from '../../core/continuity/plan.ts';

/** Lines above the screen, on the server and in a window alike. */
export const SCROLLBACK = 5000;

export interface Size {
  readonly cols: number;
  readonly rows: number;
}

/** A window's text and background colours as `#rrggbb`, for programs that ask. */
export interface Colours {
  readonly foreground: string;
  readonly background: string;
}

/** Why a tab is not in its session, and the ways on from there. */
export interface Notice {
  readonly reason: string;
  readonly offers: readonly Choice[];
}

/** What a terminal or shell tab has back after a restart, beside its `ref` and `formerRef`. */
export interface TerminalState {
  readonly cwd?: string;
  /** The root of its project, for when the folder is deleted. */
  readonly project?: string;
  /** The folder that it had before its worktree went. It returns there if that comes back, unless the user has moved on. */
  readonly lostFolder?: string;
  readonly hasRun?: boolean;
  /** The ref of the agent's session, until that is in the agent's store. */
  readonly provisional?: string;
  /** A prompt was entered in a session that the agent's store does not have yet. */
  readonly hasUnsavedPrompt?: boolean;
  /** What to carry out at its first start, in place of a plain resume. */
  readonly intent?: Intent;
  readonly fallback?: Notice;
  /** The fresh session has not been used, so the next start tries `formerRef` again. */
  readonly awaitsFormer?: boolean;
}

/** `cold`: not started since the server was. `blocked`: the user has to choose. */
export type Phase = 'cold' | 'starting' | 'live' | 'blocked' | 'ended';

export interface TerminalView {
  readonly phase: Phase;
  readonly notice?: Notice;
  readonly exitCode?: number;
}

/** Output for a window. One that `isWhole` replaces what it shows. */
export interface Frame extends Size {
  readonly data: string;
  readonly isWhole: boolean;
}
