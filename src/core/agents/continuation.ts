// What an agent offers for carrying on, beyond resuming. These functions only describe: core/continuity acts.
import type { JsonObject } from '../base/json.ts';
import type { Env } from '../base/places.ts';
import type { Facts } from '../session/entries.ts';
import type { LogInfo, Refusal, ResumeTarget } from './agent.ts';
import type { LaunchAdditions, LaunchPlace } from './toolkit/mcp.ts';
import type { StoreScan } from './toolkit/store-scan.ts';

export interface Continuation {
  readonly options?: OptionNames;
  /** The folder of the store in which it looks first for an id, if files in several may have that id. */
  projectFolder?(cwd: string, store: StoreScan): string;
  /** The arguments that resume a session in a folder other than its recorded one. Absent if it cannot. */
  inFolder?(cwd: string): readonly string[];
  /** The arguments that send a prompt as its interface opens on an earlier session. They go last. Undefined if the installed version ignores one. */
  prompt?(text: string, version: () => string): readonly string[] | undefined;
  /** Adds to its standing instructions for one launch, and never replaces the user's own. */
  instruct?(text: string, place: LaunchPlace & Pick<Destination, 'home' | 'args'>): LaunchAdditions;
  /** Set if its own rewind shortens a session's file, so that a shorter file is no sign of damage. */
  readonly rewindsByTruncating?: true;
  /** Its own fork, made as it starts. Undefined if the installed version has none. */
  fork?(target: ResumeTarget, newId: string): Opening | undefined;
  /** Opens a new session with a short first prompt that points to files, which are in one folder. */
  start?(prompt: (mentions: readonly string[]) => string, files: readonly string[], newId: string): Opening;
  /** The arguments of the command that it needs before it resumes an archived session. */
  unarchive?(id: string): readonly string[];
  /** A new session of plain turns. */
  write?(session: NewSession, turns: readonly Turn[], to: Destination): Written;
  /** A new session of its own records. Undefined if the installed version cannot take those. */
  copy?(session: NewSession, records: OwnRecords, to: Destination): Written | undefined;
  /** Whether a record holds for the whole session, so that a copy takes it even from beyond the cut. */
  readonly isSessionWide?: (record: JsonObject) => boolean;
  /** How to restore a session. Kept paths may come from an imported file, so it takes only those that it knows. */
  putBack?(kept: KeptSession, store: StoreScan, to: Destination): Restoration | Refusal;
}

/** The agent's command-line options, with spaces between. One that is not named takes one value. */
export interface OptionNames {
  /** They give a prompt or its attachments, or apply only to a run that answers one prompt and exits. */
  readonly oneOff: string;
  /** They take no value, so a word after one is a prompt. Any `--no-` option counts as one. */
  readonly switches: string;
  /** They take every word up to the next option. */
  readonly lists?: string;
}

export interface Opening {
  readonly args: readonly string[];
  /** Absent if the agent picks the id. */
  readonly id?: string;
  /** Set if the agent saves nothing before a prompt is sent. */
  readonly isSavedLate?: boolean;
}

export interface Destination {
  /** The folder that the session is to work in. */
  readonly cwd: string;
  /** As the agent will have it. */
  readonly env: Env;
  /** The profile's arguments for the agent, and then the user's. */
  readonly args: readonly string[];
  readonly home: string;
  readonly now: number;
  readonly version: () => string;
}

export interface NewSession {
  /** A new UUID. */
  readonly id: string;
  readonly title: string;
}

/** Turns alternate, from a prompt to a reply. */
export interface Turn {
  readonly role: 'user' | 'assistant';
  readonly text: string;
}

/** A session's records: all of them, or those before a later prompt. */
export interface OwnRecords extends Pick<ResumeTarget, 'format' | 'file'> {
  /** A list for each log. */
  readonly logs: readonly (readonly JsonObject[])[];
  /** Set if later turns were left out. */
  readonly isCut?: boolean;
}

export interface NewFile {
  /** Relative to the store, with `/`. */
  readonly path: string;
  readonly content: () => Buffer | string;
  /** The session works without it, so it is passed over if its folder cannot be written. */
  readonly isOptional?: boolean;
}

/** A run of the agent's own import, in the session's folder. */
export interface Import {
  readonly content: () => string;
  readonly args: (file: string) => readonly string[];
  /** For an agent that picks the id. */
  readonly idIn?: (output: string) => string | undefined;
}

export interface Delivery {
  /** Written in this order, so the one that makes it a session comes last. */
  readonly files: readonly NewFile[];
  readonly import?: Import;
}

export interface Written extends Delivery {
  /** Absent if the import picks it. */
  readonly id?: string;
  readonly format: string;
  readonly root: string;
}

export interface KeptSession {
  readonly id: string;
  readonly format: string;
  readonly facts: Facts;
  /** Set if the session is to work in another folder than the recorded one. */
  readonly movedTo?: string;
  readonly logs: readonly (LogInfo & { readonly content: () => Buffer })[];
  readonly sideFiles: readonly (NewFile & { readonly content: () => Buffer })[];
}

export interface Restoration extends Delivery {
  /** A sentence for each way in which this is not the same bytes in the same place. */
  readonly differences: readonly string[];
}
