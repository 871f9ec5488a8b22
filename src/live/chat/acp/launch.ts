// Turns a profile into the command that speaks ACP for it. Nothing is ever fetched.
import fs from 'node:fs';
import path from 'node:path';
import type { Acp, ReadOnlySetup } from '../../../core/agents/acp.ts';
import { type Profile, profileLabel, programOf, readOnlySetupOf } from '../../../core/agents/profiles.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import type { Env } from '../../../core/base/places.ts';
import { findProgram } from '../../../core/base/programs.ts';
import { writePrivateFile } from '../../../core/base/replace-file.ts';
import type { ChatAgent, Problem } from '../model.ts';
import { ProblemError } from '../problem.ts';

export interface AcpLaunch extends Partial<Pick<Acp, 'signIn' | 'greetingIn'>> {
  readonly label: string;
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Env;
  readonly cwd: string;
  /** Set for a Chat. */
  readonly readOnly?: ReadOnlySetup;
}

function commandOf(profile: Profile, env: Env): Pick<AcpLaunch, 'program' | 'args' | 'env'> | Problem {
  const { agent, acp = [] } = profile;
  const full = { ...env, ...profile.env };
  const missing = (name: string, command?: string): Problem => ({
    kind: 'install',
    message: `A chat with ${profileLabel(profile)} needs "${name}", which is not installed or not on PATH.`,
    command,
  });
  if (acp[0] || !agent) {
    const [name = profile.name, ...args] = acp;
    const program = findProgram(name, full);
    return program ? { program, args, env: full } : missing(name);
  }
  if (!agent.acp) return { kind: 'install', message: `${profileLabel(profile)} offers no chat in Rethread.` };
  const { adapter, args = [] } = agent.acp;
  const { name, file } = programOf(profile, env);
  if (!file && (!adapter || profile.command)) return missing(name, agent.install);
  if (!adapter) return { program: file ?? name, args: [...profile.args, ...args], env: full };
  const program = findProgram(adapter.program, full);
  if (!program) return missing(adapter.program, adapter.install);
  return { program, args, env: profile.command ? { ...full, [adapter.commandVariable]: file } : full };
}

export function describeAgent(profile: Profile, env: Env): ChatAgent {
  const command = commandOf(profile, env);
  return {
    name: profile.name,
    label: profileLabel(profile),
    problem: 'kind' in command ? command : undefined,
  };
}

export function planLaunch(profile: Profile, env: Env, cwd: string): AcpLaunch {
  const command = commandOf(profile, env);
  if ('kind' in command) throw new ProblemError(command);
  if (!fs.existsSync(cwd)) throw new RethreadError('unavailable', `The folder is gone: ${cwd}`);
  const { signIn, greetingIn } = profile.agent?.acp ?? {};
  return { ...command, cwd, label: profileLabel(profile), signIn, greetingIn };
}

export const noChat = (profile: Profile): string =>
  `${profileLabel(profile)} cannot be kept from editing, so it offers no Chat.`;

/** The same launch for a Chat. `folder` takes a file that the agent needs for that. */
export function restricted(launch: AcpLaunch, profile: Profile, folder: string): AcpLaunch {
  const readOnly = readOnlySetupOf(profile);
  if (!readOnly)
    throw new RethreadError('refused', `${noChat(profile)} Promote this one, or choose another agent.`);
  const file = path.join(folder, readOnly.file?.name ?? '');
  if (readOnly.file) writePrivateFile(file, readOnly.file.content);
  const args = [...launch.args, ...(readOnly.args?.(file) ?? [])];
  return { ...launch, args, env: { ...launch.env, ...readOnly.env }, readOnly };
}
