import { type Command, InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

/** Adds the arguments and options that choose sessions as a search's filters do. */
export const withFilters = (command: Command): Command =>
  command
    .option('--agent <agent>', 'as agent:')
    .option('--after <date>', 'as after: 2026-02-10, yesterday, monday, 2h or 7d')
    .option('--before <date>', 'as before:')
    .option('--here', 'only this worktree');

export const FILTERS_HELP =
  'as in a search: agent:codex dir:shop file:cart.ts after:monday; after --, also -agent:codex';

export const REF_HELP = 'agent:id, or the start of an id';

/** Adds a command that can print JSON. */
export const dataCommand = (parent: Command, name: string, description: string): Command =>
  parent.command(name).description(description).option('--json', 'print JSON');

/** The same for one that picks up new conversation first. */
export const readingCommand = (parent: Command, name: string, description: string): Command =>
  dataCommand(parent, name, description).option('--no-refresh', 'use the index as it is');
