// Decides a session's state from what is known of it. docs/states.md gives the rules.
import type { Stop } from './progress/stop.ts';

/** The most pressing first. `waiting`: the agent has asked the user something, and cannot go on. */
export const SESSION_STATES = ['waiting', 'failed', 'running', 'interrupted', 'finished'] as const;

export type SessionState = (typeof SESSION_STATES)[number];

export interface Status {
  /** Null where it cannot be known. */
  readonly state: SessionState | null;
  /** What it waits for, or why it failed. One masked line. */
  readonly stateReason: string | null;
  /** An agent is known to have it open. */
  readonly isOpen: boolean;
}

/** How the current branch of a log ends. */
export interface LogEnd extends Stop {
  /** What a turn that is cut off was waiting for. */
  readonly awaits?: 'answer' | 'approval' | 'approval-or-tool' | 'tool';
}

/** A live process that has a session open. */
export interface Holder {
  readonly pid: number;
  /** Absent if it does not say. */
  readonly activity?: 'running' | 'waiting' | 'failed' | 'idle';
  readonly waitingFor?: string;
  /** It names no session, and was matched by its program, folder and start. */
  readonly isInferred?: boolean;
}

export interface Evidence {
  /** Absent if the log does not tell, or has changed since it was read. */
  readonly end?: LogEnd;
  readonly holder?: Holder;
  /** Milliseconds since the log was written to. */
  readonly quietFor: number;
  /** Whether a process that had it open would have been found. */
  readonly wouldShowHolder: boolean;
}

const MINUTE_MS = 60_000;
/** A tool call that is unanswered for longer may be waiting for an approval that the log does not record. */
const WORKING_MS = MINUTE_MS;
/** A command that was approved reports back within this, even if it goes on running. */
const APPROVED_MS = 35_000;
/** A turn with no process in sight is taken as abandoned after this. */
export const ABANDONED_MS = 24 * 60 * MINUTE_MS;

export const isMidTurn = (end?: Stop): boolean => end?.kind === 'unanswered' || end?.kind === 'cut-off';

type Verdict = readonly [state: SessionState | null, reason?: string];

function midTurn({ end, holder, quietFor, wouldShowHolder }: Evidence): Verdict {
  if (holder?.activity === 'idle') return ['interrupted'];
  if (!holder) return [wouldShowHolder || quietFor >= ABANDONED_MS ? 'interrupted' : null];
  if (end?.awaits === 'answer') return ['waiting', 'a question'];
  if (end?.awaits === 'approval') return ['waiting', 'permission prompt'];
  if (end?.awaits === 'approval-or-tool')
    return quietFor > APPROVED_MS ? ['waiting', 'permission prompt'] : [null];
  const mayBeAsking = end?.awaits === 'tool' || holder.isInferred;
  return [mayBeAsking && quietFor > WORKING_MS ? null : 'running'];
}

function verdictOn(evidence: Evidence): Verdict {
  const { end, holder } = evidence;
  if (holder?.activity === 'waiting') return ['waiting', holder.waitingFor];
  if (holder?.activity === 'running') return ['running'];
  if (end?.kind === 'limit' && !/usage limit/i.test(end.detail ?? ''))
    return ['failed', `usage limit (${end.detail})`];
  if (end?.kind === 'limit' || end?.kind === 'error' || holder?.activity === 'failed')
    return ['failed', end?.detail];
  if (end?.kind === 'finished' || end?.kind === 'interrupted') return [end.kind];
  return end ? midTurn(evidence) : [null];
}

export function statusFrom(evidence: Evidence): Status {
  const [state, reason] = verdictOn(evidence);
  return { state, stateReason: reason || null, isOpen: evidence.holder !== undefined };
}
