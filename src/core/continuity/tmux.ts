// Takes the user to the tmux pane in which an agent has a session open.
import { spawnSync, type StdioOptions } from 'node:child_process';
import { ancestry, foregroundGroup, socketPaths } from '../agents/toolkit/processes.ts';
import { RethreadError } from '../base/errors.ts';
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import type { History } from '../history/history.ts';
import type { Intent } from './plan.ts';

export interface Pane {
  readonly socket: string;
  /** Such as `%3`. */
  readonly id: string;
}

const ANSWER_MS = 3000;

function tmux(env: Env, socket: string, args: readonly string[], stdio?: StdioOptions) {
  const program = findProgram('tmux', env);
  if (!program) return undefined;
  const timeout = stdio ? undefined : ANSWER_MS;
  return spawnSync(program, ['-S', socket, ...args], { env, stdio, timeout, encoding: 'utf8' });
}

/** Only the server that the agent runs under is asked, so it may have any socket. */
export function paneOf(history: History, ref: string): Pane | undefined {
  const holder = history.checkStates().holders.get(history.session(ref).ref);
  // A daemon that holds sessions for several terminals may descend from any one of them.
  if (!holder || foregroundGroup(holder.pid) === undefined) return undefined;
  const line = ancestry(holder.pid);
  const at = line.findIndex(({ name }) => name.startsWith('tmux'));
  const [server, first] = [line[at], line[at - 1]];
  if (!server || !first) return undefined;
  for (const socket of new Set(socketPaths(server.pid))) {
    const panes = tmux(history.env, socket, ['list-panes', '-a', '-F', '#{pane_pid} #{pane_id}'])?.stdout;
    const id = new RegExp(`^${first.pid} (%\\d+)$`, 'm').exec(panes ?? '')?.[1];
    if (id) return { socket, id };
  }
  return undefined;
}

/** The pane that carrying on leads to. There is none if the intent asks for something that an open agent cannot be given. */
export function paneFor(history: History, intent: Intent): Pane | undefined {
  const { action, ref, open = 'terminal', ...extras } = intent;
  const isPlain = Object.values(extras).every((value) => value === undefined || value === false);
  return action === 'resume' && open === 'terminal' && isPlain ? paneOf(history, ref) : undefined;
}

/** Brings a pane to the front of its session, and has the terminal that was used last show that. False if none is attached. */
export function selectPane({ socket, id }: Pane, env: Env): boolean {
  if (tmux(env, socket, ['select-window', '-t', id, ';', 'select-pane', '-t', id])?.status !== 0)
    throw new RethreadError('unavailable', 'The session’s tmux pane has just closed. Try again.');
  return tmux(env, socket, ['switch-client', '-t', id])?.status === 0;
}

/** From outside its server, this terminal is attached to it until the user detaches. Returns the exit code. */
export function goToPane(pane: Pane, env: Env): number {
  const { socket, id } = pane;
  if (env.TMUX?.startsWith(`${socket},`)) {
    selectPane(pane, env);
    return 0;
  }
  return tmux({ ...env, TMUX: undefined }, socket, ['attach-session', '-t', id], 'inherit')?.status ?? 1;
}
