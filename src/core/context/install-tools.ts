import { profileNamed } from '../agents/profiles.ts';
import { messageOf, RethreadError } from '../base/errors.ts';
import { runAgent } from '../continuity/deliver.ts';
import { runnerOf } from '../continuity/observe/target.ts';
import type { History } from '../history/history.ts';
import { threadServerConfig } from './thread-server.ts';

export interface Installation {
  /** `manual`: the agent has no command for it, so the user must add `config` to `file`. */
  readonly outcome: 'added' | 'already-there' | 'manual';
  readonly label: string;
  readonly file: string;
  readonly config: string;
}

/** Registers the thread tools through the agent's own command. `options` are those of `rethread mcp`. */
export async function installTools(
  history: History,
  name: string,
  options: readonly string[],
): Promise<Installation> {
  const profile = profileNamed(history, name);
  const { server, ...settings } = threadServerConfig(profile, history.env, options);
  const runner = runnerOf(history, profile, history.places.home);
  const { label, program, install, command } = runner.target;
  const args = profile.agent?.mcp?.add?.(server, runner.destination.version);
  if (!args) return { outcome: 'manual', label, ...settings };
  if (!program)
    throw new RethreadError('unavailable', `${label} is not installed. Install it with: ${install}`);
  try {
    // A command from the settings may be a wrapper whose arguments name the agent.
    await runAgent(runner, profile.command ? [...command.slice(1), ...args] : args);
  } catch (error) {
    if (/already (?:exists|configured)/i.test(messageOf(error)))
      return { outcome: 'already-there', label, ...settings };
    throw error;
  }
  return { outcome: 'added', label, ...settings };
}
