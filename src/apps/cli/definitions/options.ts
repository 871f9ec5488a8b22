import { type Command, InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export const REF_HELP = 'agent:id, or the start of an id';

/** Adds a command that can print JSON. */
export const dataCommand = (parent: Command, name: string, description: string): Command =>
  parent.command(name).description(description).option('--json', 'print JSON');

/** The same for one that picks up new conversation first. */
export const readingCommand = (parent: Command, name: string, description: string): Command =>
  dataCommand(parent, name, description).option('--no-refresh', 'use the index as it is');
