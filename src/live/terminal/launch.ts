// The commands that a tab can run: a shell, a new session, or the session that a plan opens.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Agent } from '../../core/agents/agent.ts';
import { AGENTS } from '../../core/agents/agents.ts';
import { type Profile, profileLabel, profileNamed } from '../../core/agents/profiles.ts';
import type { Env } from '../../core/base/places.ts';
import { findProgram, nameIn, variableIn } from '../../core/base/programs.ts';
import { contextForLaunch } from '../../core/context/launch-context.ts';
import { saveForLaunch } from '../../core/context/thread-server.ts';
import { launchEnv, runnerOf } from '../../core/continuity/observe/target.ts';
import { learnVersion } from '../../core/continuity/observe/version.ts';
import type { Launch, Plan } from '../../core/continuity/plan.ts';
import type { History } from '../../core/history/history.ts';
import { tabVariables } from '../workspace/tab-variables.ts';
import type { Command } from './program.ts';
import type { TerminalTab } from './terminal-tab.ts';

/** They describe the terminal that `rethread ui` was run in. */
const OTHER_TERMINAL =
  /^(?:TERM_PROGRAM|TERM_SESSION_ID|TMUX|STY$|ZELLIJ|KITTY_|WEZTERM_|GHOSTTY_|ITERM_|LC_TERMINAL|VTE_VERSION|WT_SESSION|WINDOWID|COLUMNS$|LINES$)/;

/** A tab is nested in no agent, even if one ran `rethread ui`. */
const isInherited = (name: string) =>
  !OTHER_TERMINAL.test(name) && AGENTS.every(({ nestingVariable }) => name !== nestingVariable);

export interface TabLaunch {
  readonly label: string;
  readonly command: Command;
  /** Absent for a shell. */
  readonly agent?: Agent;
  readonly profile?: string;
  /** The session that it opens. Null while that is not known. */
  readonly ref: string | null;
  /** Set if it carries on from a session. */
  readonly plan?: Plan;
  /** The same without Rethread's own arguments, which an older release may not know. */
  readonly bare?: TabLaunch;
}

function terminalEnv({ env, folder }: History, tab: TerminalTab): Env {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => isInherited(name))),
    ...tabVariables(folder, tab.id),
    // `npm start` puts Rethread's own dependencies first.
    [nameIn(env, 'PATH')]: variableIn(env, 'PATH')
      ?.split(path.delimiter)
      .filter((folder) => !env.npm_lifecycle_event || !folder.endsWith(path.join('node_modules', '.bin')))
      .join(path.delimiter),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
  };
}

export function shellLaunch(history: History, tab: TerminalTab, cwd: string): TabLaunch {
  const env = { ...terminalEnv(history, tab), PWD: cwd };
  const names = [history.env.SHELL, variableIn(history.env, 'ComSpec'), 'bash'];
  const program = names.map((name) => name && findProgram(name, env)).find(Boolean) ?? '/bin/sh';
  // As each system's own terminals do.
  const args = process.platform === 'darwin' ? ['-l'] : [];
  return { label: 'The shell', command: { program, args, cwd, env }, ref: null };
}

function plainLaunch(history: History, tab: TerminalTab, profile: Profile, launch: Launch): TabLaunch {
  const { program, command, cwd, ref } = launch;
  const env = launchEnv(terminalEnv(history, tab), launch);
  return {
    label: profileLabel(profile),
    agent: profile.agent,
    profile: profile.name,
    ref,
    command: { program: program ?? '', args: command.slice(1), cwd, env },
  };
}

/** Adds the thread tools, the project's notes, and what makes the agent show its session. */
function equipped(history: History, tab: TerminalTab, profile: Profile, launch: TabLaunch): TabLaunch {
  const { command } = launch;
  const save = (name: string, text: string) => saveForLaunch(history.env, name, text);
  const tools = contextForLaunch(history, profile, command);
  const revealing = profile.agent?.binding?.reveal?.(tab.reportFile, { env: command.env, save });
  // After the profile's own, since its command may be a wrapper whose arguments name the agent.
  const args = command.args.toSpliced(profile.args.length, 0, ...tools.args, ...(revealing?.args ?? []));
  return {
    ...launch,
    command: { ...command, args, env: { ...command.env, ...tools.env, ...revealing?.env } },
  };
}

const withBare = (launch: TabLaunch, bare: TabLaunch): TabLaunch =>
  launch.command.args.length > bare.command.args.length ? { ...launch, bare } : launch;

export function plannedLaunch(history: History, tab: TerminalTab, plan: Plan, outcome: Launch): TabLaunch {
  const profile = profileNamed(history, plan.profile);
  const bare = { ...plainLaunch(history, tab, profile, outcome), plan };
  return withBare(equipped(history, tab, profile, bare), bare);
}

/** Undefined if the profile has no program to run on a terminal. */
export async function freshLaunch(
  history: History,
  tab: TerminalTab,
  profile: Profile,
  cwd: string,
): Promise<TabLaunch | undefined> {
  await learnVersion(history, profile);
  const { target, agent, destination } = runnerOf(history, profile, cwd);
  if (!agent || !target.program) return undefined;
  const opening = agent.binding?.start?.(randomUUID(), destination.version);
  const bare = plainLaunch(history, tab, profile, { ...target, cwd, ref: null });
  const command = { ...bare.command, args: [...bare.command.args, ...(opening?.args ?? [])] };
  const ref = opening ? `${agent.name}:${opening.id}` : null;
  return withBare(equipped(history, tab, profile, { ...bare, command, ref }), bare);
}
