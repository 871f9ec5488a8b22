import type { Intent } from '../../core/continuity/plan.ts';
import type { ChatView, SlashCommand } from '../../live/chat/model.ts';
import type { TabFields } from '../../live/workspace/model.ts';
import type { Client } from '../client/client.ts';

export interface Offer<Value> {
  readonly label: string;
  readonly detail?: string;
  readonly value: Value;
}

/** The chat that a command was typed in, and what the terminal and the browser each do in their own way. */
export interface Host {
  readonly client: Client;
  /** Of the tab. */
  readonly id: string;
  readonly view: ChatView;
  readonly worktree: string;
  open(fields: TabFields): Promise<void>;
  /** The history: as a list, or with a query as a search. */
  browse(query?: string): Promise<unknown>;
  choose<Value>(title: string, offers: readonly Offer<Value>[]): Promise<Value | undefined>;
  /** One line, in passing. */
  tell(text: string): void;
  /** Plain text, to be read. */
  show(title: string, text: string): void;
  /** Lets the user go on while slow work is done, and tells of its failure. */
  meanwhile(work: () => Promise<void>): void;
  showContext(): unknown;
  /** Shows the plan of a fork or handoff, and opens its tab if the user agrees. */
  fork(intent: Intent): Promise<unknown>;
  /** Sends the message that failed once more. */
  retry(): Promise<void>;
  /** The pack on screen is out of date, so no message is to be sent with it. */
  reloadPack(): void;
}

/** A name of two words is a subcommand. */
export interface Command<On = Host> extends SlashCommand {
  run(host: On, rest: string): unknown;
}
