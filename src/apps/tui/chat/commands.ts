// The shared commands, and those that stand in for controls of the web composer.
import { homedir } from 'node:os';
import { withHome } from '../../../core/base/places.ts';
import { SHARED_COMMANDS } from '../../slash/commands.ts';
import type { Command, Host } from '../../slash/host.ts';

export interface TerminalHost extends Host {
  leave(): void;
}

async function chooseAgent(host: Host, typed: string): Promise<void> {
  const { client, id } = host;
  const offers = (await client.call('chat.agents'))
    .map(({ name, label, problem }) => ({ label, value: name, detail: problem && 'not installed' }))
    .sort((a, b) => Number(Boolean(a.detail)) - Number(Boolean(b.detail)));
  const profile = typed || (await host.choose('Agent', offers));
  if (profile) await client.call('chat.chooseAgent', { id, profile });
}

async function chooseOption(host: Host): Promise<void> {
  const { client, id, view } = host;
  if (view.choices.length === 0)
    return host.tell('An agent names its options after your first message to it.');
  const offers = view.choices.map((choice) => ({ label: choice.label, detail: choice.value, value: choice }));
  const choice = await host.choose('Set', offers);
  const value = choice && (await host.choose(choice.label, choice.options));
  if (choice && value !== undefined) await client.call('chat.choose', { id, choice: choice.id, value });
}

const KEYS = [
  ['Enter', 'Send. Alt+Enter starts a new line'],
  ['@', 'Mention a file of the folder, which is sent with the message'],
  ['Esc', 'Stop the run, or put this away'],
  ['Ctrl+O', 'Show tool output and reasoning in full, or folded'],
  ['Ctrl+P, Ctrl+N', 'Bring back what you entered before'],
  ['PageUp, PageDown', 'Scroll'],
  ['Ctrl+D', 'Leave'],
];

function help(host: Host): void {
  const commands = TERMINAL_COMMANDS.filter(({ name }) => !name.includes(' '));
  const rows = [
    ...commands.map(({ name, hint = '', description }) => [`/${name} ${hint}`, description]),
    [],
    ...KEYS,
  ];
  host.show('Help', rows.map(([term = '', meaning = '']) => term.padEnd(18) + meaning).join('\n'));
}

export const TERMINAL_COMMANDS: readonly Command<TerminalHost>[] = [
  ...SHARED_COMMANDS,
  { name: 'agent', hint: '[NAME]', description: 'Go on with another agent', run: chooseAgent },
  { name: 'set', description: "Choose the agent's model or mode", run: chooseOption },
  {
    name: 'attach',
    hint: 'PATH',
    description: 'Send a file with the next message',
    run: ({ client, id }, path) =>
      client.call('chat.attach', {
        id,
        path: withHome(path || '.', homedir()),
      }),
  },
  { name: 'help', description: 'List the commands and keys', run: help },
  { name: 'quit', description: 'Leave. A run goes on in the server', run: (host) => host.leave() },
];
