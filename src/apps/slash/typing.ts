// What a draft means: a command of Rethread's, the start of one, or something for the agent.
import { RethreadError } from '../../core/base/errors.ts';
import type { SlashCommand } from '../../live/chat/model.ts';
import type { Command } from './host.ts';

const isNamed = (commands: readonly SlashCommand[], name?: string) =>
  commands.some((command) => command.name === name);

/** Undefined if the draft is for the agent. */
export function commandFor<On>(
  draft: string,
  own: readonly Command<On>[],
): ((host: On) => Promise<void>) | undefined {
  const [, first, afterFirst = '', second, afterSecond = ''] =
    /^\/(\S+)\s*((\S+)\s*(.*))?$/s.exec(draft.trim()) ?? [];
  const subcommand = own.find(({ name }) => name === `${first} ${second}`);
  const command = subcommand ?? own.find(({ name }) => name === first);
  if (!command) return undefined;
  const rest = subcommand ? afterSecond : afterFirst;
  return async (host) => {
    if (rest && !command.hint) throw new RethreadError('usage', `/${command.name} does not take "${rest}".`);
    await command.run(host, rest);
  };
}

/** A second slash reaches the agent's command where Rethread has one of the same name. */
export const textForAgent = (draft: string, own: readonly SlashCommand[]): string =>
  isNamed(own, /^\/\/(\S+)/.exec(draft)?.[1]) ? draft.slice(1) : draft;

/** Best first. */
export function completionsOf(
  draft: string,
  own: readonly SlashCommand[],
  ofAgent: readonly SlashCommand[],
): SlashCommand[] {
  const typed = /^\/(\S*(?: \S+)?)$/.exec(draft)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const place = ({ name }: SlashCommand) =>
    name.toLowerCase() === typed ? 0 : name.toLowerCase().indexOf(typed) + 0.5;
  return [
    ...own.filter(({ name }) => !name.includes(' ') || (typed !== '' && name.startsWith(typed))),
    ...ofAgent.map((one) => (isNamed(own, one.name) ? { ...one, name: `/${one.name}` } : one)),
  ]
    .filter((one) => place(one) >= 0)
    .sort((a, b) => place(a) - place(b));
}
