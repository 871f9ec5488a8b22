import type { JsonObject } from '../base/json.ts';
import type { Env } from '../base/places.ts';
import type { Facts } from '../session/entries.ts';
import type { Acp } from './acp.ts';
import type { Binding } from './binding.ts';
import type { Continuation } from './continuation.ts';
import type { Presence } from './presence.ts';
import type { EntryWriter } from './toolkit/entry-writer.ts';
import type { McpSupport } from './toolkit/mcp.ts';
import type { RawLine, Span } from './toolkit/raw-line.ts';
import type { StoreScan } from './toolkit/store-scan.ts';

/**
 * Everything that Rethread knows about one coding agent. Nothing outside its folder tests its name.
 * Only reading is required: what an agent leaves out is not offered for it.
 */
export interface Agent {
  readonly name: string;
  readonly label: string;
  readonly manual: ManualEntry;
  /** The names that its program may have on PATH, most likely first. Absent if it has none for a terminal. */
  readonly programs?: readonly string[];
  /** The command that installs it, for a person to run. */
  readonly install?: string;
  readonly acp?: Acp;
  /** Set if its latest release deletes its own history by default. */
  readonly deletesAfterDays?: number;
  /** Set if its functions ask for the installed version, so that a server can find that out first. */
  readonly dependsOnVersion?: true;
  /** The environment variables that move its store. */
  readonly storeVariables?: readonly string[];
  /** It sets this for the commands that it runs, and may save no session if it is started with it. */
  readonly nestingVariable?: string;
  /** The environment that makes it use a profile's `home` folder. */
  homeEnv?(home: string): Env;
  readonly mcp?: McpSupport;
  readonly binding?: Binding;
  /** Absent if it leaves no mark of the sessions that it has open. */
  readonly presence?: Presence;
  /** Best first: where two hold one session id, the earlier format is shown. */
  readonly formats: readonly StoreFormat[];
  /** The arguments that open this very session in the agent's own interface. */
  resume?(target: ResumeTarget): readonly string[] | Refusal;
  readonly continuation?: Continuation;
  /** The editor in which the sessions of this store were held. It is offered where one cannot be resumed. */
  editor?(root: string): Editor | undefined;
}

export interface Editor {
  readonly label: string;
  /** The names that its launcher may have on PATH, most likely first. It is given a folder to open. */
  readonly programs: readonly string[];
}

/** What the table in docs/agents.md says of an agent beyond its capabilities, in Markdown. */
interface ManualEntry {
  /** Where its sessions lie. `APP` stands for the system's folder for application data. */
  readonly stores: string;
  readonly limits?: string;
  /** Its packages in test/agents/programs, which the tests run for real. */
  readonly packages?: readonly string[];
  /** What its formats were compared with, where no program was run. */
  readonly checkedAgainst?: string;
}

export interface ResumeTarget {
  readonly id: string;
  /** The name of the format that holds it. */
  readonly format: string;
  /** The absolute path of its last log. */
  readonly file: string;
  readonly facts: Facts;
  /** Runs the installed program with `--version`. Slow: ask only where the answer changes the arguments. */
  readonly version: () => string;
}

export interface Refusal {
  /** A sentence on why the agent cannot do it. */
  readonly refused: string;
}

/** One way in which an agent stores sessions. All paths are relative to the store's root, with `/`. */
export interface StoreFormat {
  /** Unique within the agent, and stored with the originals: never rename it. */
  readonly name: string;
  /** The store's folder. `home` is the user's. */
  root(env: Env, home: string): string;
  /** More folders of the same layout, such as one in each editor. Each that exists is a store of its own. */
  otherRoots?(env: Env, home: string): readonly string[];
  /** Files whose change is the only way for `discover` to give another answer. While they stand, it is not called. */
  watched?(scan: StoreScan): readonly string[];
  /** Set, with `watched`, if a stamp can miss a change. Its sources are then compared whole now and then. */
  readonly hasPartialStamps?: true;
  /** Runs before every command, so it lists and stats but reads no session. */
  discover(scan: StoreScan): Iterable<Source>;
  /** Runs when a source's stamp has changed, possibly on another thread. */
  open(scan: StoreScan, source: Source): SourceContents;
  /** Kept, but not read: what else the agent needs in order to resume. A whole refresh asks for every source, so it only lists. */
  sideFiles?(scan: StoreScan, source: Source): readonly string[];
  readonly reader: Reader;
}

/** One session's place in a store. Plain data. */
export interface Source {
  /** Unique within the store, and unchanged for as long as the session is there. */
  readonly key: string;
  /** The session's id, unless the reader reports `Facts.id`. */
  readonly id: string;
  /** Changes whenever anything that `open` gives the reader does. */
  readonly stamp: string;
  readonly modifiedAt: number;
  /** Roughly, in bytes: it plans the work and measures progress. */
  readonly size: number;
  /** For `open`. */
  readonly paths: readonly string[];
  /** Learnt while discovering, such as a title from a shared list. */
  readonly facts?: Facts;
}

export interface SourceContents {
  /** Fed to the reader in this order, and kept. */
  readonly logs: readonly Log[];
  /** From outside the logs. These override the reader's, and are kept with the originals. */
  readonly facts?: Facts;
}

export interface LogInfo {
  readonly path: string;
  /** Identifies the log when the agent moves it. Defaults to the path. */
  readonly name?: string;
  /**
   * `lines` (default): JSON Lines. `document`: one JSON object, or a list, which the reader gets as `{ items }`.
   * `text`: the reader gets `{ line }` for each line,
   * and `isFollowedByIndent` where it is sure to get another that is empty or indented.
   * `rows`: lines made by `rowLog`. `extract`: JSON Lines picked from a file that sessions share.
   */
  readonly shape?: 'lines' | 'document' | 'text' | 'rows' | 'extract';
  /** Only this many leading bytes belong to the session. */
  readonly limit?: number;
  /** Earlier turns that the agent refers to. If the file vanishes, the kept copy stands in. */
  readonly isBase?: boolean;
}

export interface Log extends LogInfo {
  /** Supplies the content when it is not simply the file's. */
  readonly load?: () => Buffer;
}

/**
 * Turns records into entries, one at a time. Reading stops and goes on at any record with nothing but
 * the state, so the state must be small, plain JSON, and the reader must use nothing else.
 */
export interface Reader<State = unknown> {
  /** Raise it, from 1, when the same records give other entries or facts. Only this reader's sessions are then read again. */
  readonly version?: number;
  start(source: Pick<Source, 'id' | 'key'>): State;
  /** May change the state. An exception counts as one damaged record. */
  read(record: JsonObject, state: State, out: EntryWriter): void;
  readonly skim?: Skim;
}

/** Says what need not be decoded of a record, which is mostly a tool's result. */
export interface Skim {
  /** All that the reader uses of a record, if that can be picked from its line. */
  withoutParsing?(line: RawLine): JsonObject | undefined;
  /** Matches near the start of the lines that the rest is tried on. */
  readonly opening: RegExp;
  /** A stretch that the reader does not use, and without which the line is still JSON. */
  unneeded?(line: RawLine, withOutput: boolean): Span | undefined;
  /** Strings that the reader does not use. The pattern is global, and matches from a key to the quote that opens its value. */
  readonly unread?: RegExp;
  /** Those, and the ones that go only into a result's output, diff or images. */
  readonly output: RegExp;
  /** Whether all this is true of this record, which has been cut. */
  holdsOnlyResults(record: JsonObject): boolean;
}
