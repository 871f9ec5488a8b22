import { flatText, object, string } from '../../base/json.ts';
import type { Message, ToolPart } from '../model.ts';

export const callsIn = ({ parts }: Message): ToolPart[] => parts.filter((part) => part.type === 'tool');

/** What a call gave to a shell. Undefined for any other tool. */
export function commandOf({ input, name }: ToolPart): string | undefined {
  // Some editing tools name their operation `command`.
  if (/edit|write|memory/i.test(name)) return undefined;
  const { command, cmd, CommandLine, commands } = object(input);
  if (commands) return string(flatText(commands));
  return Array.isArray(command) ? command.join(' ') : string(command ?? cmd ?? CommandLine);
}
