import type { JsonObject } from '../base/json.ts';
import type { Env } from '../base/places.ts';

/** How an agent is spoken to over the Agent Client Protocol. */
export interface Acp {
  /** A separate program that speaks for the agent. Without one, the agent's own program does. */
  readonly adapter?: {
    readonly program: string;
    /** The command that installs it, for a person to run. */
    readonly install: string;
    /** The variable that points it to a profile's own `command`. */
    readonly commandVariable: string;
  };
  readonly args?: readonly string[];
  /** The command that signs in, for a person to run. */
  readonly signIn: string;
  /** Known before it was ever connected. What it says then counts for more. */
  readonly hasNoList?: true;
  /** Finds, in the answer that opens a session, a greeting that it goes on to send as if it were a reply. */
  readonly greetingIn?: (answer: JsonObject) => unknown;
  /** Set only where the agent itself then withholds every tool that edits or runs. */
  readonly readOnly?: ReadOnlySetup;
}

export interface ReadOnlySetup {
  /** A file that the agent must be given. `args` gets its path. */
  readonly file?: { readonly name: string; readonly content: string };
  readonly args?: (file: string) => readonly string[];
  readonly env?: Env;
  /** Sent as `_meta` whenever a session is opened. */
  readonly meta?: JsonObject;
  /** Nothing is sent unless the session could be put in this mode. */
  readonly mode?: string;
  /** A new session is given its title before its first prompt. */
  readonly needsTitle?: true;
}
