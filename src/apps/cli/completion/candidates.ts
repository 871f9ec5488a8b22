// What may stand at the end of a command line, read from the commands' own definitions.
import type { Argument, Command, Option } from 'commander';

export interface Candidate {
  readonly value: string;
  readonly description?: string;
}

export interface Slot {
  /** The word under the cursor, and the `--option=` before it if it has one. */
  readonly word: string;
  readonly lead: string;
  /** The command's name, and what its help calls the value that goes here: `ref`, `agent`, `file`. */
  readonly command: string;
  readonly placeholder?: string;
  /** Commands, options and fixed choices. */
  readonly known: readonly Candidate[];
}

const optionOf = (command: Command, flag: string) =>
  command.options.find(({ long, short }) => flag === long || flag === short);

const subcommandsOf = (command: Command): Candidate[] =>
  command
    .createHelp()
    .visibleCommands(command)
    .map((one) => ({ value: one.name(), description: one.description() }));

const optionsOf = (command: Command): Candidate[] =>
  command
    .createHelp()
    .visibleOptions(command)
    .map(({ long, flags, description }) => ({ value: long ?? flags, description }));

const choicesOf = (taker?: Option | Argument) => taker?.argChoices?.map((value) => ({ value })) ?? [];

/** `words` follow the program's name. The last is the one being typed, and may be empty. */
export function slotOf(program: Command, words: readonly string[]): Slot {
  let command = program;
  let awaiting: Option | undefined;
  let [operands, takesOptions, isHelp] = [0, true, false];
  for (const word of words.slice(0, -1)) {
    const subcommand = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    if (awaiting) awaiting = undefined;
    else if (takesOptions && word === '--') takesOptions = false;
    else if (takesOptions && /^-./.test(word))
      awaiting = [optionOf(command, word)].find((one) => one?.required);
    else if (operands === 0 && subcommand) command = subcommand;
    else if (!isHelp && word === 'help' && command.commands.length > 0) isHelp = true;
    else operands++;
  }

  const typed = words.at(-1) ?? '';
  const lead = takesOptions && !awaiting ? (/^--[^=]+=/.exec(typed)?.[0] ?? '') : '';
  const place = { word: typed.slice(lead.length), lead, command: command.name() };
  const option = awaiting ?? optionOf(command, lead.slice(0, -1));
  if (option || lead)
    return { ...place, placeholder: /<(.+)>/.exec(option?.flags ?? '')?.[1], known: choicesOf(option) };
  if (takesOptions && typed.startsWith('-')) return { ...place, known: optionsOf(command) };

  const { registeredArguments } = command;
  const argument = isHelp
    ? undefined
    : (registeredArguments[operands] ?? registeredArguments.find(({ variadic }) => variadic));
  const known = [...(operands === 0 ? subcommandsOf(command) : []), ...choicesOf(argument)];
  return { ...place, placeholder: argument?.name(), known };
}
