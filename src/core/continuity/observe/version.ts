// What an agent's program prints for `--version`. That takes up to seconds, so a server asks ahead.
import { spawnSync } from 'node:child_process';
import { type Profile, programOf } from '../../agents/profiles.ts';
import { invocationOf, outputOf } from '../../base/invocation.ts';
import type { History } from '../../history/history.ts';

const TIMEOUT_MS = 20_000;

/** By profile. A server makes a history for each request, so an upgrade is seen by the next. */
const learnt = new WeakMap<History, Map<string, string>>();

function questionFor({ env, places }: History, profile: Profile) {
  const { file } = programOf(profile, env);
  // The command may be a wrapper whose arguments name the agent.
  const args = [...profile.args, '--version'];
  return { file, args, options: { env: { ...env, ...profile.env }, cwd: places.home, timeout: TIMEOUT_MS } };
}

/** Has `versionOf` answer at once, if this agent will be asked. */
export async function learnVersion(history: History, profile: Profile): Promise<void> {
  if (!profile.agent?.dependsOnVersion) return;
  const { file, args, options } = questionFor(history, profile);
  const printed = file ? await outputOf(file, args, options).catch(() => '') : '';
  learnt.set(history, new Map(learnt.get(history)).set(profile.name, printed));
}

/** Empty if the program is missing or does not say. It blocks, unless the version was learnt. */
export function versionOf(history: History, profile: Profile): string {
  const known = learnt.get(history)?.get(profile.name);
  if (known !== undefined) return known;
  const { file: program, args: given, options } = questionFor(history, profile);
  if (!program) return '';
  const { file, args, ...quoting } = invocationOf(program, given, options.env);
  return spawnSync(file, args, { ...options, ...quoting, encoding: 'utf8' }).stdout || '';
}
