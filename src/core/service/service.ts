// Has the system refresh every hour, so that originals are kept in a month when Rethread is never opened.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { LAUNCHER_COMMAND } from '../base/build.ts';
import { RethreadError } from '../base/errors.ts';
import { type Env, findPlaces, placeVariables } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { MANAGERS } from './managers.ts';
import { serviceScript } from './script.ts';
import { lastRunProblem, statusFile } from './status.ts';

const MANAGER_TIMEOUT_MS = 30_000;

/** `stale`: it is installed, but has stopped running. */
export type ServiceState = 'installed' | 'stale' | 'absent' | 'unsupported';

function findService(env: Env) {
  const manager = MANAGERS.find(({ program }) => findProgram(program, env));
  if (!manager) return undefined;
  const script = path.join(findPlaces(env).data, 'service.sh');
  const [node, launcher] = LAUNCHER_COMMAND;
  const folders = [...new Set(env.PATH?.split(path.delimiter))].filter((folder) => path.isAbsolute(folder));
  // No other variable is written down: an environment has keys in it, and the library remembers the stores.
  const job = { command: ['/bin/sh', script], env: placeVariables(env) };
  const files = manager.files(job, env);
  files.push(
    [script, serviceScript({ node, launcher, folders, statusFile: statusFile(env) })],
    [statusFile(env), ''],
  );
  /** Stops at the first that fails, and says why. */
  function run(commands: readonly string[][]): string | undefined {
    const name = manager?.program ?? '';
    for (const args of commands) {
      const options = { env, encoding: 'utf8', timeout: MANAGER_TIMEOUT_MS } as const;
      const { status, stderr, error } = spawnSync(findProgram(name, env) ?? name, args, options);
      if (status !== 0) return `"${name} ${args.join(' ')}" failed: ${error?.message ?? stderr.trim()}`;
    }
    return undefined;
  }
  return { manager, files, script, main: files[0]?.[0] ?? '', run };
}

/** For the user, if the service is installed but has stopped running. */
export function serviceProblem(env: Env): string | undefined {
  const service = findService(env);
  if (!service || !fs.existsSync(service.main)) return undefined;
  const programs = service.manager.programsIn(fs.readFileSync(service.main, 'utf8'));
  const missing = programs.find((file) => !fs.existsSync(file));
  const problem = missing ? `has stopped, because ${missing} is gone` : lastRunProblem(env);
  return problem && `The hourly service ${problem}. Run "rethread service install" again.`;
}

export function serviceState(env: Env): ServiceState {
  const service = findService(env);
  if (!service) return 'unsupported';
  if (!fs.existsSync(service.main)) return 'absent';
  return serviceProblem(env) ? 'stale' : 'installed';
}

/** Brings an installed service's script up to date, since one from an earlier release does not sync. */
export function renewServiceScript(env: Env): void {
  const service = findService(env);
  for (const [file, text] of service?.files ?? [])
    if (file === service?.script && fs.existsSync(file)) writePrivateFile(file, text);
}

/** Returns the files that it removed. */
export function uninstallService(env: Env): string[] {
  const service = findService(env);
  const present = service?.files.map(([file]) => file).filter((file) => fs.existsSync(file)) ?? [];
  if (!service || present.length === 0) return [];
  // It fails for one that is not loaded, which is as good.
  service.run(service.manager.stop(service.main));
  for (const file of present) fs.rmSync(file);
  service.run(service.manager.forget);
  return present;
}

/** Replaces an earlier one. Returns the files that it wrote, and leaves none if the manager refuses. */
export function installService(env: Env): string[] {
  const service = findService(env);
  if (!service)
    throw new RethreadError(
      'unavailable',
      'Neither systemctl nor launchctl is on PATH. Have a scheduler, such as cron or Task Scheduler, run "rethread refresh" instead.',
    );
  uninstallService(env);
  for (const [file, text] of service.files) writePrivateFile(file, text);
  const failure = service.run(service.manager.start(service.main));
  if (!failure) return service.files.map(([file]) => file);
  uninstallService(env);
  throw new RethreadError(
    'unavailable',
    `${failure}\nThe service is not installed. A scheduler such as cron can run "rethread refresh" instead.`,
  );
}
