// Whether the hourly service still runs. Every command asks, so the usual answer takes only a few `stat` calls.
import fs from 'node:fs';
import path from 'node:path';
import { type Env, findPlaces, homeOf } from '../base/places.ts';

export const SYSTEMD_UNIT = 'rethread-refresh';
export const LAUNCHD_LABEL = 'rethread.refresh';

/** A machine that is off or asleep overnight runs nothing. */
const OVERDUE_MS = 24 * 3_600_000;

export const systemdFile = (env: Env, kind: 'service' | 'timer'): string =>
  path.join(
    env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config'),
    'systemd/user',
    `${SYSTEMD_UNIT}.${kind}`,
  );

export const launchdFile = (env: Env): string =>
  path.join(homeOf(env), 'Library/LaunchAgents', `${LAUNCHD_LABEL}.plist`);

/** Changed by each run: empty after one that succeeded, and with the reason after one that failed. */
export const statusFile = (env: Env): string => path.join(findPlaces(env).data, 'service.status');

/** The end of a sentence on what is wrong with the last run, if anything is. */
export function lastRunProblem(env: Env): string | undefined {
  const status = fs.statSync(statusFile(env), { throwIfNoEntry: false });
  if (!status) return undefined;
  if (Date.now() - status.mtimeMs > OVERDUE_MS) return `has not run since ${status.mtime.toLocaleString()}`;
  if (status.size === 0) return undefined;
  const reason = fs.readFileSync(statusFile(env), 'utf8').trim().split('\n').at(-1) ?? '';
  return `failed when it last ran (${reason.replace(/^rethread: |\.$/g, '')})`;
}

/** False if it is running well or not installed. The first release's service keeps no status, so it needs a closer look. */
export const mayHaveStopped = (env: Env): boolean =>
  fs.existsSync(statusFile(env))
    ? lastRunProblem(env) !== undefined
    : fs.existsSync(systemdFile(env, 'service')) || fs.existsSync(launchdFile(env));
