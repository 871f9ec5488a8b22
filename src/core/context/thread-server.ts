// How agents are told to start `rethread mcp`.
import { hash } from 'node:crypto';
import path from 'node:path';
import { AGENTS } from '../agents/agents.ts';
import type { Profile } from '../agents/profiles.ts';
import type { LaunchAdditions, McpServer } from '../agents/toolkit/mcp.ts';
import { LAUNCHER_COMMAND, SELF_COMMAND } from '../base/build.ts';
import { RethreadError } from '../base/errors.ts';
import { agentHomeOf, type Env, findPlaces, homeOf, placeVariables } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { withTilde } from '../session/labels.ts';

/** Agents hand their servers little of the environment, and a profile may move the home folder. */
const serverOf = ([command, ...args]: readonly [string, ...string[]], env: Env): McpServer => ({
  name: 'rethread',
  command,
  args,
  env: placeVariables(env),
});

const thisCopy = (env: Env, ...options: string[]) => serverOf([...SELF_COMMAND, 'mcp', ...options], env);

/** An entry of `mcpServers` for an ACP session in this folder. `env` is Rethread's own. */
export function threadServerForAcp(folder: string, env: Env) {
  const { name, command, args, env: variables } = thisCopy(env, '--project', path.resolve(folder));
  return {
    name,
    command,
    args: [...args],
    env: Object.entries(variables).map(([variable, value]) => ({ name: variable, value })),
  };
}

/** Keeps a file that a launch needs in Rethread's own cache, and gives its path. */
export function saveForLaunch(env: Env, name: string, text: string): string {
  const file = path.join(findPlaces(env).cache, 'launch', hash('sha256', text).slice(0, 16), name);
  writePrivateFile(file, text);
  return file;
}

/**
 * What gives one launch of an agent's own interface the thread tools: nothing, if it takes no server per launch.
 * The project is not named, but follows the agent's folder, because some agents share a daemon among folders.
 */
export function threadServerForLaunch(profile: Profile, env: Env): Required<LaunchAdditions> {
  const save = (name: string, text: string) => saveForLaunch(env, name, text);
  const place = { env: { ...env, ...profile.env }, save };
  return { args: [], env: {}, ...profile.agent?.mcp?.launch?.(thisCopy(env), place) };
}

/** What a user adds to an agent's settings. It names the launcher, which outlasts an upgrade. */
export function threadServerConfig(
  profile: Profile | undefined,
  env: Env,
  options: readonly string[],
): { file: string; config: string; server: McpServer } {
  if (!profile?.agent?.mcp)
    throw new RethreadError(
      'usage',
      `The agent must be one of ${AGENTS.flatMap(({ name, mcp }) => (mcp ? name : [])).join(', ')}.`,
    );
  const launcher = findProgram('rethread', env) ? (['rethread'] as const) : LAUNCHER_COMMAND;
  const server = serverOf([...launcher, 'mcp', ...options], { ...env, HOME: undefined });
  const { mcp } = profile.agent;
  const agentEnv = { ...env, ...profile.env };
  const file = path.resolve(mcp.file(agentEnv, agentHomeOf(agentEnv)));
  return { file: withTilde(file, homeOf(env)), config: mcp.config(server), server };
}
