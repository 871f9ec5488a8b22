import type { Agent } from '../../agents/agent.ts';
import type { Destination } from '../../agents/continuation.ts';
import {
  agentNameOf,
  canChat,
  findProfile,
  type Profile,
  profileLabel,
  profileNamed,
  programOf,
  runsOnTerminal,
} from '../../agents/profiles.ts';
import type { Store } from '../../agents/stores.ts';
import { agentHomeOf, type Env } from '../../base/places.ts';
import type { History, Located } from '../../history/history.ts';
import type { Intent, Launch } from '../plan.ts';
import type { Target } from '../situation.ts';
import { versionOf } from './version.ts';

export interface Runner {
  readonly target: Target;
  /** Absent for an ACP program that is known only from the settings. */
  readonly agent?: Agent;
  readonly destination: Destination;
}

/** The whole environment that an agent starts with. */
export const launchEnv = (caller: Env, { env, unset, cwd }: Pick<Launch, 'env' | 'unset' | 'cwd'>): Env => ({
  ...Object.fromEntries(Object.entries(caller).filter(([name]) => !unset.includes(name))),
  ...env,
  PWD: cwd,
});

export function ownProfile(history: History, { session, origin }: Located): Profile {
  const profile = findProfile(history, origin.store.profile) ?? findProfile(history, session.agent);
  return profile ?? { name: session.agent, args: [], env: {} };
}

/** `store` is that of the profile's own session, if it is to carry on with one. */
export function runnerOf(history: History, profile: Profile, cwd: string, store?: Store): Runner {
  const { agent } = profile;
  const isOwn = store !== undefined;
  const stored = store ? (agent?.storeVariables ?? []).map((name) => [name, store.env[name]] as const) : [];
  const variables = Object.entries({ ...profile.env, ...Object.fromEntries(stored) });
  const { name, file } = programOf(profile, history.env);
  const target: Target = {
    profile: profile.name,
    agent: agentNameOf(profile),
    label: profileLabel(profile),
    install: agent?.install,
    isOwn,
    isOnlyRead: !!agent && !runsOnTerminal(profile) && !canChat(profile),
    command: runsOnTerminal(profile) ? [name, ...profile.args] : [],
    program: file ?? null,
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
    unset: variables.filter(([, value]) => value === undefined).map(([variable]) => variable),
  };
  const env = launchEnv(history.env, { ...target, cwd });
  let printed: string | undefined;
  const version = () => (printed ??= versionOf(history, profile));
  return {
    target,
    agent,
    destination: { cwd, env, args: profile.args, home: agentHomeOf(env), now: Date.now(), version },
  };
}

/** The agent that is to carry on: the session's own, pointed at its store, unless `to` names another. */
export function runnerFor(
  history: History,
  located: Located,
  cwd: string,
  { to, args = [] }: Pick<Intent, 'to' | 'args'>,
): Runner {
  const own = ownProfile(history, located);
  const profile = to === undefined ? own : profileNamed(history, to);
  const runner = runnerOf(
    history,
    profile,
    cwd,
    profile.name === own.name ? located.origin.store : undefined,
  );
  return { ...runner, destination: { ...runner.destination, args: [...profile.args, ...args] } };
}
