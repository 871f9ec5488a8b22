// How to tell which of an agent's sessions are open, whoever started them. These functions only look.
import type { Holder } from '../session/state.ts';
import type { StoreScan } from './toolkit/store-scan.ts';

export interface Presence {
  /** By session id. An agent that marks each session in a place of its own looks only at the `likely` ids. */
  holders(store: StoreScan, likely: () => readonly string[]): ReadonlyMap<string, Holder>;
  /** If the store has this folder, the agent's version marks every session that it opens. */
  readonly folder?: string;
  /** Added where the user is told that a session is open. */
  readonly caveat?: string;
}
