// Has the system refresh every hour, so that originals are kept in a month when Rethread is never opened.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { LAUNCHER_COMMAND } from '../base/build.ts';
import { RethreadError } from '../base/errors.ts';
import { type Env, placeVariables } from '../base/places.ts';
import { findProgram } from '../base/programs.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { MANAGERS } from './managers.ts';

const MANAGER_TIMEOUT_MS = 30_000;

/** `stale`: it names a Node or a copy of Rethread that is no longer there. */
export type ServiceState = 'installed' | 'stale' | 'absent' | 'unsupported';

function findService(env: Env) {
  const manager = MANAGERS.find(({ program }) => findProgram(program, env));
  if (!manager) return undefined;
  // No other variable is written down: an environment has keys in it, and the library remembers the stores.
  const job = { command: [...LAUNCHER_COMMAND, 'refresh'], env: placeVariables(env) };
  const files = manager.files(job, env);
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
  return { manager, files, main: files[0]?.[0] ?? '', run };
}

export function serviceState(env: Env): ServiceState {
  const service = findService(env);
  if (!service) return 'unsupported';
  if (!fs.existsSync(service.main)) return 'absent';
  const programs = service.manager.programsIn(fs.readFileSync(service.main, 'utf8'));
  return programs.every((file) => fs.existsSync(file)) ? 'installed' : 'stale';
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
