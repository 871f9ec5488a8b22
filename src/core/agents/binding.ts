// How a terminal tab learns which session the agent in it has open. These functions only describe and look.
import type { Env } from '../base/places.ts';
import type { Opening } from './continuation.ts';
import type { LaunchAdditions, LaunchPlace } from './toolkit/mcp.ts';

/** Where an agent has no `look`, or it sees nothing, the session is known by the prompt sent from the tab. */
export interface Binding {
  /** Opens a new session under an id made from this UUID. Undefined if the installed version picks its own. */
  start?(uuid: string, version: () => string): (Opening & { readonly id: string }) | undefined;
  /** Makes one launch show its session, and changes none of the user's settings. `report` is a file for it to write. */
  reveal?(report: string, place: LaunchPlace): LaunchAdditions;
  /** Runs whenever the screen has changed, so it must be cheap. */
  look?(launch: RunningAgent): Sighting | undefined;
}

export interface RunningAgent {
  readonly env: Env;
  readonly home: string;
  /** The program and its descendants, nearest first. */
  readonly pids: () => readonly number[];
  /** The title that it gave its terminal. */
  readonly title: string;
  /** What it last wrote to the report file. */
  readonly report: () => string | undefined;
}

export interface Sighting {
  readonly id: string;
  /** Absent if the agent does not say. */
  readonly activity?: 'running' | 'waiting' | 'idle';
}

/** For the agents that take `--session-id`. */
export const startWithId: Binding['start'] = (id) => ({ args: ['--session-id', id], id });
