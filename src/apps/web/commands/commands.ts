import { use, useEffect, useMemo, useRef } from 'react';
import { Store } from '../components/store.ts';
import { attempt } from '../components/toast.tsx';
import { PaneIsActive, useWorkbench } from '../shell/workbench.ts';
import { hotkeyOf, hotkeyProblem, keyLabel, normalKey } from './keys.ts';

/** Every command of the palette, by its name in the `keys` setting. Browsers keep Mod+N, Mod+T and Mod+W. */
export const COMMANDS = {
  palette: { title: 'Show all commands', key: 'Mod+K' },
  history: { title: 'Open session history', key: 'Mod+Shift+H' },
  blame: { title: 'Which session wrote this line?', key: '' },
  newChat: { title: 'New chat', key: 'Alt+N' },
  newTerminal: { title: 'New agent terminal', key: 'Alt+Shift+N' },
  newShell: { title: 'New shell', key: 'Alt+`' },
  sessionMenu: { title: 'Open session menu', key: 'Alt+S' },
  nextTab: { title: 'Next tab', key: 'Alt+]' },
  previousTab: { title: 'Previous tab', key: 'Alt+[' },
  renameTab: { title: 'Rename tab', key: 'F2' },
  closeTab: { title: 'Close tab', key: 'Alt+W' },
  reopenTab: { title: 'Reopen closed tab', key: 'Alt+Shift+R' },
  splitRight: { title: 'Split right', key: 'Alt+\\' },
  splitDown: { title: 'Split down', key: 'Alt+-' },
  nextSplit: { title: 'Next split', key: 'Alt+O' },
  unsplit: { title: 'Remove from split', key: 'Alt+Shift+W' },
  float: { title: 'Picture-in-picture', key: 'Alt+Shift+P' },
  goToWorktree: { title: 'Go to a worktree', key: 'Alt+G' },
  addProject: { title: 'Add a project', key: '' },
  toggleSidebar: { title: 'Show or hide projects', key: 'Alt+Shift+G' },
  find: { title: 'Find in session', key: 'Mod+F' },
  forkSession: { title: 'Fork session', key: '' },
  carryOn: { title: 'Carry on where the session stopped', key: '' },
  handOff: { title: 'Hand off session to another agent', key: '' },
  toggleFavorite: { title: 'Add or remove favorite', key: '' },
  toggleArchived: { title: 'Archive or unarchive session', key: '' },
  exportSession: { title: 'Export session', key: '' },
  importSession: { title: 'Import a session', key: '' },
  deleteSession: { title: 'Delete session', key: '' },
  start: { title: 'Show start screen', key: 'Alt+H' },
  log: { title: 'Show work log', key: '' },
  secrets: { title: 'Find leaked secrets', key: '' },
  stats: { title: 'Show statistics', key: '' },
  toggleTheme: { title: 'Switch between light and dark', key: '' },
  settings: { title: 'Open settings', key: 'Mod+,' },
} satisfies Record<string, { title: string; key: string }>;

export type CommandName = keyof typeof COMMANDS;

export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];

/** Of two for one command, the later holds. */
export const handlers = new Store<readonly { readonly name: CommandName; readonly run: () => unknown }[]>([]);

/** Offers a command while the component is there, and its pane is the active one. */
export function useCommand(name: CommandName, run: () => unknown, isEnabled = true): void {
  const latest = useRef(run);
  latest.current = run;
  const isOffered = use(PaneIsActive) && isEnabled;
  useEffect(() => {
    if (!isOffered) return undefined;
    const handler = { name, run: () => latest.current() };
    handlers.value = [...handlers.value, handler];
    return () => void (handlers.value = handlers.value.filter((other) => other !== handler));
  }, [name, isOffered]);
}

/** Returns whether anything offers it. */
export function runCommand(name: CommandName): boolean {
  const handler = handlers.value.findLast((candidate) => candidate.name === name);
  if (handler) attempt(handler.run);
  return handler !== undefined;
}

export interface Bindings {
  /** By hotkey. */
  readonly commands: ReadonlyMap<string, CommandName>;
  /** What is wrong in the `keys` setting. */
  readonly problems: readonly string[];
}

export const defaultKey = (name: CommandName): string => normalKey(COMMANDS[name].key);

export const takenBy = (hotkey: string, name: CommandName): string =>
  `${keyLabel(hotkey)} is taken by “${COMMANDS[name].title}”.`;

/** An entry that cannot be used leaves its command the default. One that can wins over another command's default. */
function bindingsOf(keys: Readonly<Record<string, string>>): Bindings {
  const commands = new Map<string, CommandName>();
  const problems: string[] = [];
  const unset = new Set(COMMAND_NAMES);
  for (const [given, text] of Object.entries(keys)) {
    const name = COMMAND_NAMES.find((known) => known === given);
    const hotkey = normalKey(text);
    const holder = commands.get(hotkey);
    const problem = hotkey && (holder ? takenBy(hotkey, holder) : hotkeyProblem(hotkey));
    if (!name) problems.push(`The settings give a hotkey to “${given}”, but no command has that name.`);
    else if (problem) problems.push(`The hotkey set for “${COMMANDS[name].title}” is ignored. ${problem}`);
    else {
      unset.delete(name);
      if (hotkey) commands.set(hotkey, name);
    }
  }
  for (const name of unset) {
    const hotkey = defaultKey(name);
    const holder = commands.get(hotkey);
    if (holder) problems.push(`“${COMMANDS[name].title}” has no hotkey: ${takenBy(hotkey, holder)}`);
    else if (hotkey) commands.set(hotkey, name);
  }
  return { commands, problems };
}

export function useBindings(): Bindings {
  const { keys } = useWorkbench().settings;
  return useMemo(() => bindingsOf(keys), [keys]);
}

/** Gives a command's hotkey as it is shown. */
export function useKeyLabels(): (name: CommandName) => string {
  const { commands } = useBindings();
  return (name) => keyLabel([...commands].find(([, bound]) => bound === name)?.[0] ?? '');
}

/** A terminal keeps function keys, and Ctrl with a letter. There, as in other terminals, adding Shift reaches the window. */
function commandFor(hotkey: string, { commands }: Bindings, isInTerminal: boolean): CommandName | undefined {
  if (!isInTerminal) return commands.get(hotkey);
  if (/^(?:Ctrl\+[A-Z]|F\d+)$/.test(hotkey)) return undefined;
  return commands.get(hotkey) ?? commands.get(hotkey.replace(/^(Ctrl\+)?Shift\+/, '$1'));
}

export function useHotkeys(): void {
  const bindings = useBindings();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const hotkey = hotkeyOf(event);
      const isInTerminal = event.target instanceof Element && event.target.closest('.xterm') !== null;
      const name = hotkey && commandFor(hotkey, bindings, isInTerminal);
      if (!name || (event.target instanceof Element && event.target.closest('[data-takes-keys]'))) return;
      // Nothing happens unseen behind a dialog.
      const dialog = [...document.querySelectorAll('.dialog')].at(-1);
      if (dialog && !(name === 'find' && dialog.querySelector('.transcript'))) return;
      if (!runCommand(name)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener('keydown', onKeyDown, { capture: true });
    return () => removeEventListener('keydown', onKeyDown, { capture: true });
  }, [bindings]);
}
