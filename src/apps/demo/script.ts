// A made-up session, in terms that every agent's format can record.
import type { PlanStep } from '../../core/session/model.ts';

export type Turn =
  | { readonly ask: string }
  | { readonly say: string }
  | { readonly think: string }
  | { readonly plan: readonly (readonly [PlanStep['status'], string])[] }
  | Call;

export type Call =
  | { readonly run: string; readonly output: string; readonly fails?: boolean }
  | { readonly read: string; readonly output: string }
  /** `lines` are those of a unified diff, starting at `line`. */
  | { readonly edit: string; readonly line: number; readonly lines: readonly string[] }
  | { readonly delegate: string; readonly to: string; readonly output: string };

export interface Script {
  /** Its id is derived from this. */
  readonly name: string;
  readonly agent: 'claude' | 'codex' | 'gemini' | 'pi';
  readonly project: string;
  readonly branch?: string;
  readonly hoursAgo: number;
  readonly title?: string;
  readonly turns: readonly Turn[];
  readonly forkOf?: string;
  readonly subagentOf?: string;
  readonly isFavorite?: boolean;
  /** The agent deletes it after Rethread has kept it. */
  readonly isGone?: boolean;
}
