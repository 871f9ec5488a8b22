/** The list's keys for what can be done to a session, most used first. A command's first key is the one shown. */
export const COMMAND_KEYS = [
  { command: 'fork', keys: ['f'], label: 'fork' },
  { command: 'handOff', keys: ['h'], label: 'hand off' },
  { command: 'favorite', keys: ['s', '*'], label: 'favorite' },
  { command: 'rename', keys: ['r'], label: 'rename' },
  { command: 'delete', keys: ['d', 'delete', 'backspace'], label: 'delete' },
  { command: 'archive', keys: ['a'], label: 'archive' },
  { command: 'export', keys: ['e'], label: 'export' },
  { command: 'copy', keys: ['c'], label: 'copy command' },
  { command: 'plan', keys: ['p'], label: 'plan' },
  { command: 'attach', keys: ['m'], label: 'attach messages' },
  { command: 'carryOn', keys: ['o'], label: 'carry on where it stopped' },
  { command: 'forkInWorktree', keys: ['w'], label: 'fork in a new worktree' },
  { command: 'deleteListed', keys: ['D'], label: 'delete all but favorites' },
  { command: 'log', keys: ['L'], label: 'work log' },
  { command: 'secrets', keys: ['S'], label: 'find secrets' },
  { command: 'cost', keys: ['$'], label: 'cost' },
] as const;

export type Command = 'resume' | (typeof COMMAND_KEYS)[number]['command'];

export const commandFor = (key: string): Command | undefined =>
  COMMAND_KEYS.find(({ keys }) => keys.some((name) => name === key))?.command;
