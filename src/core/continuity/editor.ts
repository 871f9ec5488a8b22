// The editor in which a session was held, for one that no agent can resume.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { findAgent } from '../agents/agents.ts';
import { messageOf, RethreadError } from '../base/errors.ts';
import { invocationOf } from '../base/invocation.ts';
import type { Env } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import type { History, Located } from '../history/history.ts';
import { logPlace } from './own-records.ts';
import type { InstalledEditor } from './situation.ts';

export function installedEditor({ session, origin }: Located, env: Env): InstalledEditor | undefined {
  const { label = '', programs = [] } = findAgent(session.agent)?.editor?.(origin.store.root) ?? {};
  const program = programs.map((name) => findProgram(name, env)).find(Boolean);
  return program ? { label, program } : undefined;
}

/** Whether it can go on only in an editor or an app, or by a handoff. Quick, since it runs no program. */
export function needsHandoff(history: History, ref: string): boolean {
  if (!history.catalog.find(ref)) return false;
  const located = history.locate(ref);
  const { session, summary } = located;
  const agent = findAgent(session.agent);
  const place = logPlace(located);
  if (!agent?.formats.some(({ name }) => name === place.format)) return false;
  if (!agent.resume) return true;
  return (
    !!agent.editor &&
    'refused' in agent.resume({ id: session.id, ...place, facts: summary.facts, version: () => '' })
  );
}

/** Some launchers are the editor itself, so it is not waited for. `folder` is absolute, and so is no option. */
export async function openInEditor(program: string, folder: string, env: Env): Promise<void> {
  const { file, args, ...quoting } = invocationOf(program, [folder], env);
  const child = spawn(file, args, { ...quoting, env, detached: true, stdio: 'ignore' });
  child.unref();
  await once(child, 'spawn').catch((error: unknown) => {
    throw new RethreadError('unavailable', `Could not start ${program}: ${messageOf(error)}`);
  });
}
