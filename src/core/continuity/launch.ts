import { spawn } from 'node:child_process';
import os from 'node:os';
import { RethreadError } from '../base/errors.ts';
import { invocationOf } from '../base/invocation.ts';
import { isSamePath } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import type { History } from '../history/history.ts';
import { linkToParent } from './carry-out.ts';
import { launchEnv } from './observe/target.ts';
import type { Launch, Plan } from './plan.ts';
import { hideIfUnused } from './unused.ts';

/** The terminal sends these to the agent as well, and what they mean is the agent's to decide. */
const FROM_KEYBOARD = ['SIGINT', 'SIGQUIT'] as const;
const PASSED_ON = ['SIGTERM', 'SIGHUP'] as const;

async function handOver(launch: Launch, callerEnv: Env): Promise<number> {
  const { program, command, cwd } = launch;
  const env = launchEnv(callerEnv, launch);
  const { file, args, ...quoting } = invocationOf(program ?? '', command.slice(1), env);
  const child = spawn(file, args, { ...quoting, cwd, env, stdio: 'inherit' });
  const relay = (signal: NodeJS.Signals) => {
    // A Windows console tells every process itself, and a signal sent from here would kill at once.
    if (process.platform === 'win32') return;
    if (!process.stdin.isTTY || PASSED_ON.some((name) => name === signal)) child.kill(signal);
  };
  const signals = [...FROM_KEYBOARD, ...PASSED_ON];
  for (const signal of signals) process.on(signal, relay);
  try {
    return await new Promise<number>((resolve, reject) => {
      child.once('error', (error) =>
        reject(new RethreadError('unavailable', `Could not start ${program}: ${error.message}`)),
      );
      child.once('exit', (code, signal) =>
        resolve(code ?? 128 + (signal ? os.constants.signals[signal] : 0)),
      );
    });
  } finally {
    for (const signal of signals) process.off(signal, relay);
  }
}

/** Where the agent picks the id, the new session is the only one that it began in that folder meanwhile. */
function startedMeanwhile(history: History, plan: Plan, before: ReadonlySet<string>): string | undefined {
  const started = history
    .list({ where: (row) => !before.has(row.ref) && isSamePath(row.cwd, plan.cwd) })
    .filter(({ profile, parent }) => profile === plan.profile && (parent ?? plan.from) === plan.from);
  return started.length === 1 ? started[0]?.ref : undefined;
}

export interface Ending {
  /** The agent's, as a shell would give it. */
  readonly exitCode: number;
  /** It was a fork in which nothing was said, and is not listed. */
  readonly wasUnused: boolean;
}

/** Hands the terminal to the agent, and then picks up what was said. */
export async function launchOnTerminal(history: History, plan: Plan, launch: Launch): Promise<Ending> {
  const before = new Set(
    launch.ref === null && plan.relation ? history.catalog.rows.map(({ ref }) => ref) : [],
  );
  const release = launch.ref === null ? () => {} : history.local.claim(launch.ref);
  if (!release) throw new RethreadError('refused', 'This session has just been opened elsewhere.');
  const startedAt = Date.now();
  const exitCode = await handOver(launch, history.env).finally(release);
  await history.refresher.catchUp();
  const found = before.size > 0 ? startedMeanwhile(history, plan, before) : undefined;
  if (found) linkToParent(history, found, plan, startedAt);
  const ref = found ?? launch.ref;
  return { exitCode, wasUnused: ref !== null && hideIfUnused(history, ref) };
}
