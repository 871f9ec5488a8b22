// The slash commands of the terminal chat and the web composer. None of them is sent to the agent.
import { RethreadError } from '../../core/base/errors.ts';
import { mapSummary } from '../../core/project/repository/wording.ts';
import { ageOf, displayTitle } from '../../core/session/labels.ts';
import type { Command, Host } from './host.ts';
import { MEMORY_COMMANDS } from './memory.ts';

const RECENT = 50;

async function resume(host: Host, typed: string): Promise<void> {
  const { client, worktree } = host;
  if (typed) return host.open({ ref: (await client.call('session.get', { ref: typed })).ref });
  const sessions = await client.call('history.list', { limit: RECENT, within: worktree });
  if (sessions.length === 0) return host.tell('This folder has no sessions. /sessions lists them all.');
  const ref = await host.choose(
    'Resume',
    sessions.map((session) => ({
      label: displayTitle(session),
      detail: `${session.agent} · ${ageOf(session.updatedAt)}`,
      value: session.ref,
    })),
  );
  if (ref) await host.open({ ref });
}

function fork(host: Host, to: string): Promise<unknown> {
  const { ref } = host.view;
  if (!ref) throw new RethreadError('refused', 'There is no session to fork until a message has been sent.');
  return host.fork({ action: 'fork', ref, to: to || undefined });
}

async function promote(host: Host): Promise<void> {
  const { client, id, view } = host;
  if (view.kind === 'agent') return host.tell('This is an Agent session already.');
  const offers = [
    { label: 'Keep it a Chat', value: false },
    { label: 'Promote', detail: `${view.agentLabel} can then edit files and run commands`, value: true },
  ];
  if (!view.isNew && !(await host.choose('Promote to an Agent session? It cannot be undone', offers))) return;
  await client.call('chat.chooseKind', { id, kind: 'agent' });
  host.tell(`${view.agentLabel} can now edit files and run commands.`);
}

async function index(host: Host): Promise<void> {
  host.tell('Indexing the repository…');
  host.show('Repository index', await host.client.call('project.index', { cwd: host.view.cwd }));
  host.reloadPack();
}

async function repo(host: Host, budget: string): Promise<void> {
  if (!/^(?:[1-9]\d{0,8})?$/.test(budget))
    throw new RethreadError('usage', `/repo takes a number of tokens, not "${budget}".`);
  host.tell('Indexing the repository…');
  const map = await host.client.call('project.map', {
    cwd: host.view.cwd,
    tokens: Number(budget) || undefined,
  });
  host.show('Repository map', `${mapSummary(map)}\n\n${map.text}`);
  host.reloadPack();
}

const switchTo = (state: 'on' | 'off'): Command => ({
  name: `context ${state}`,
  hint: 'memory | map | session:REF',
  description: `Switch an item ${state} for this project`,
  async run(host, item) {
    await host.client.call('chat.switchPackItem', { id: host.id, item, isOn: state === 'on' });
    host.reloadPack();
    host.tell(`Switched ${state}: ${item}`);
  },
});

export const SHARED_COMMANDS: readonly Command[] = [
  {
    name: 'new',
    description: 'Start a new chat with this agent',
    run: (host) => host.open({ profile: host.view.profile }),
  },
  { name: 'sessions', description: 'Browse, resume and delete sessions', run: (host) => host.browse() },
  { name: 'resume', hint: '[REF]', description: 'Carry on with a session of this folder', run: resume },
  {
    name: 'threads',
    hint: '[WORDS]',
    description: 'Search and read the history',
    run: (host, words) => host.browse(words),
  },
  {
    name: 'index',
    description: 'Build or refresh the repository index',
    run: (host) => host.meanwhile(() => index(host)),
  },
  {
    name: 'repo',
    hint: '[TOKENS]',
    description: 'Show the repository map',
    run: (host, budget) => host.meanwhile(() => repo(host, budget)),
  },
  ...MEMORY_COMMANDS,
  { name: 'context', description: 'Show what the next message carries', run: (host) => host.showContext() },
  switchTo('on'),
  switchTo('off'),
  {
    name: 'fork',
    hint: '[AGENT]',
    description: 'Fork this session, or hand it off to that agent',
    run: fork,
  },
  {
    name: 'read-only',
    description: 'Make the session that you are about to start a read-only Chat',
    run: ({ client, id }) => client.call('chat.chooseKind', { id, kind: 'chat' }),
  },
  { name: 'promote', description: 'Let the agent of a Chat edit files and run commands', run: promote },
  {
    name: 'retry',
    description: 'Send the message that failed again',
    run: (host) => host.meanwhile(() => host.retry()),
  },
];
