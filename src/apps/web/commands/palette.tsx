import { COMMAND_NAMES, type CommandName, COMMANDS, handlers, runCommand } from './commands.ts';
import { quickPick } from './quick-pick.tsx';

export async function showPalette(labelOf: (name: CommandName) => string): Promise<void> {
  const offered = new Set(handlers.value.map(({ name }) => name));
  const chosen = await quickPick({
    title: 'Commands',
    placeholder: 'Type a command',
    choices: COMMAND_NAMES.filter((name) => name !== 'palette' && offered.has(name)).map((name) => ({
      value: name,
      label: COMMANDS[name].title,
      detail: labelOf(name) && <kbd>{labelOf(name)}</kbd>,
    })),
  });
  // After the palette has handed the focus back, so that the command can take it.
  if (chosen) setTimeout(() => runCommand(chosen));
}
