import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findAgent } from '../agents/agents.ts';
import { programOf } from '../agents/profiles.ts';
import { RethreadError } from '../base/errors.ts';
import type { Env } from '../base/places.ts';
import type { History } from '../history/history.ts';

/** What the agent will remember. */
export type Continuity = 'native' | 'copied' | 'attached' | 'fresh';

export interface Plan {
  readonly ref: string;
  readonly continuity: Continuity;
  readonly command: readonly string[];
  readonly cwd: string;
  readonly reason: string;
  /** Over the caller's environment. Undefined takes a variable away. */
  readonly env: Env;
  /** The path of the program, if it is installed. */
  readonly program?: string;
  /** Arguments from an earlier resume that are used again. */
  readonly rememberedArgs: readonly string[];
}

/** `args` replace the remembered ones. */
export function planResume(history: History, ref: string, args?: readonly string[]): Plan {
  const { session, origin, summary } = history.locate(ref);
  if (session.relation === 'subagent' && session.parent && history.catalog.find(session.parent))
    return planResume(history, session.parent, args);
  const agent = findAgent(session.agent);
  const profile = [origin.store.profile, session.agent]
    .map((name) => history.profiles.find((one) => one.name === name))
    .find(Boolean);
  if (!agent || !profile)
    throw new RethreadError('unavailable', `This Rethread does not know the agent "${session.agent}".`);

  const env = {
    ...profile.env,
    ...Object.fromEntries(agent.storeVariables.map((name) => [name, origin.store.env[name]])),
  };
  const { name, file: program } = programOf(profile, history.env);
  const version = () =>
    program
      ? spawnSync(program, ['--version'], { env: { ...history.env, ...env }, encoding: 'utf8' }).stdout
      : '';
  const file = path.join(origin.store.root, origin.logs.at(-1)?.path ?? '');
  const resumed = session.sourceGone
    ? { refused: `${agent.label} no longer has this session.` }
    : agent.resume({ id: session.id, format: origin.store.format, file, facts: summary.facts, version });
  const rememberedArgs = args ? [] : (history.storage.library.marks.get(session.ref).resumeArgs ?? []);
  return {
    ref: session.ref,
    continuity: 'refused' in resumed ? 'fresh' : 'native',
    command: [name, ...profile.args, ...('refused' in resumed ? [] : resumed), ...(args ?? rememberedArgs)],
    cwd: session.cwd ?? process.cwd(),
    reason: 'refused' in resumed ? resumed.refused : `${agent.label} resumes its own session.`,
    env,
    program,
    rememberedArgs,
  };
}

/** Hands the terminal to the agent and returns its exit code. */
export function launch(plan: Plan, callerEnv: Env): number {
  if (plan.continuity === 'fresh') throw new RethreadError('refused', plan.reason);
  if (!plan.program)
    throw new RethreadError('unavailable', `"${plan.command[0]}" is not installed, or not on PATH.`);
  if (!fs.existsSync(plan.cwd))
    throw new RethreadError('unavailable', `The session's folder is gone: ${plan.cwd}`);
  const env = { ...callerEnv, ...plan.env, PWD: plan.cwd };
  return spawnSync(plan.program, plan.command.slice(1), { cwd: plan.cwd, env, stdio: 'inherit' }).status ?? 1;
}
