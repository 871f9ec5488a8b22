import { RethreadError } from '../base/errors.ts';
import { type Env, type Places, withHome } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import { type AgentSettings, type Settings, settingsError } from '../base/settings.ts';
import type { ReadOnlySetup } from './acp.ts';
import type { Agent } from './agent.ts';
import { AGENTS, findAgent } from './agents.ts';

/** An agent with its own command, environment and store. Every built-in agent is a profile of itself. */
export interface Profile extends Pick<AgentSettings, 'command' | 'acp' | 'chatArgs'> {
  readonly name: string;
  /** Absent for an ACP program that is known only from the settings. */
  readonly agent?: Agent;
  readonly args: readonly string[];
  /** Added to the caller's environment. */
  readonly env: Env;
}

export function listProfiles(settings: Settings, places: Places): Profile[] {
  const builtIn = AGENTS.map((agent) => agent.name);
  return [...new Set([...builtIn, ...Object.keys(settings.agents)])].map((name) => {
    const { base = name, home, command, acp, chatArgs, args = [], env = {} } = settings.agents[name] ?? {};
    const agent = findAgent(base);
    const fault = (problem: string) => settingsError(places, `"agents.${name}${problem}`);
    if (!/^[\w.-]+$/.test(name)) throw fault('" must be named with letters, digits, dots and dashes');
    if (base !== name && findAgent(name))
      throw fault(`.base" must be "${name}", because that is a built-in agent`);
    if (!agent && (base !== name || home)) throw fault(`.base" must be one of ${builtIn.join(', ')}`);
    if (!agent && !acp?.length)
      throw fault(`" needs "base" (one of ${builtIn.join(', ')}) or "acp" (a command, as a list)`);
    if (home && agent && !agent.homeEnv)
      throw fault(`.home" cannot be set, because ${agent.label} takes none`);
    const expand = (value: string) => withHome(value, places.home);
    const own = Object.fromEntries(Object.entries(env).map(([variable, value]) => [variable, expand(value)]));
    return {
      name,
      agent,
      acp,
      chatArgs,
      args,
      command: command && expand(command),
      env: { ...(home && agent?.homeEnv?.(home)), ...own },
    };
  });
}

export const profileLabel = ({ name, agent }: Profile): string =>
  !agent ? name : name === agent.name ? agent.label : `${agent.label} (${name})`;

/** Whether it has a program to run on a terminal, installed or not. */
export const runsOnTerminal = ({ agent }: Profile): boolean => agent?.programs !== undefined;

/** Whether it has a program that speaks ACP, installed or not. */
export const canChat = ({ agent, acp }: Profile): boolean => !!acp?.length || agent?.acp !== undefined;

/** How a Chat is kept read-only. An `acp` command from the settings may be any program, so it needs its own `chatArgs`. */
export function readOnlySetupOf({ acp, chatArgs, agent }: Profile): ReadOnlySetup | undefined {
  if (chatArgs?.length) return { args: () => chatArgs };
  return acp?.length ? undefined : agent?.acp?.readOnly;
}

/** The first half of its sessions' refs. */
export const agentNameOf = ({ name, agent }: Profile): string => agent?.name ?? name;

interface Configured {
  readonly profiles: readonly Profile[];
}

export const findProfile = ({ profiles }: Configured, name: string | undefined): Profile | undefined =>
  profiles.find((profile) => profile.name === name);

/** For a name that the user gave. */
export function profileNamed(configured: Configured, name: string): Profile {
  const profile = findProfile(configured, name);
  if (profile) return profile;
  const names = configured.profiles.map((known) => known.name).join(', ');
  throw new RethreadError('usage', `No agent is called "${name}". Choose one of: ${names}.`);
}

/** The profile's program as a person would type it, and where it is, if it is installed. */
export function programOf(profile: Profile, env: Env): { name: string; file?: string } {
  const names = profile.command
    ? [profile.command]
    : (profile.agent?.programs ?? profile.acp?.slice(0, 1) ?? []);
  const found = names.map((name) => ({ name, file: findProgram(name, { ...env, ...profile.env }) }));
  return found.find(({ file }) => file) ?? { name: names[0] ?? profile.name };
}
