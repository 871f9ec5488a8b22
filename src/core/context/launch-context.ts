import { type Profile, profileNamed } from '../agents/profiles.ts';
import type { LaunchAdditions } from '../agents/toolkit/mcp.ts';
import { agentHomeOf, type Env } from '../base/places.ts';
import { launchEnv } from '../continuity/observe/target.ts';
import type { Launch } from '../continuity/plan.ts';
import type { History } from '../history/history.ts';
import { notesText } from './pack.ts';
import { saveForLaunch, threadServerForLaunch } from './thread-server.ts';

interface Command {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Env;
}

/** What gives one launch of an agent's own interface the thread tools and the project's notes, as far as it takes them. */
export function contextForLaunch(
  history: History,
  profile: Profile,
  command: Command,
): Required<LaunchAdditions> {
  const tools = threadServerForLaunch(profile, history.env);
  const project = history.projects.of(command.cwd);
  const notes =
    history.local.contextChoices(project.keys).get('memory') === false ? '' : notesText(history, project);
  if (!notes) return tools;
  const env = { ...command.env, ...tools.env };
  const save = (name: string, text: string) => saveForLaunch(history.env, name, text);
  const place = { env, home: agentHomeOf(env), args: command.args, save };
  const added = profile.agent?.continuation?.instruct?.(`The user's notes on this project:\n${notes}`, place);
  return { args: [...tools.args, ...(added?.args ?? [])], env: { ...tools.env, ...added?.env } };
}

export function withContext(history: History, launch: Launch): Launch {
  const profile = profileNamed(history, launch.profile);
  const { command, cwd } = launch;
  const added = contextForLaunch(history, profile, {
    args: command.slice(1),
    cwd,
    env: launchEnv(history.env, launch),
  });
  // After the profile's own arguments, since its command may be a wrapper whose arguments name the agent.
  return {
    ...launch,
    command: command.toSpliced(1 + profile.args.length, 0, ...added.args),
    env: { ...launch.env, ...added.env },
  };
}
