/** What can be done to the selected session. */
export type Command = 'resume' | 'copy';

/** The list's keys for commands. The first of each is the one shown. */
export const COMMAND_KEYS: readonly { command: Command; keys: readonly string[]; label: string }[] = [
  { command: 'copy', keys: ['c'], label: 'copy command' },
];
