import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const BIN = path.resolve(import.meta.dirname, '../../bin/rethread.cjs');

/** Nothing of the caller's: no real home, and no installed agent on PATH. */
export const cleanEnv = (home, more = {}) => ({
  HOME: home,
  PATH: path.join(home, 'bin'),
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  ...more,
});

/** The command line in a scratch home. `run` gives the outcome; `json` gives the data, and fails unless it exits 0. */
export function cliIn(home, env = {}, cwd = home) {
  const run = (...args) =>
    spawnSync(process.execPath, [BIN, ...args], {
      env: cleanEnv(home, env),
      cwd,
      encoding: 'utf8',
      maxBuffer: 2 ** 29,
      timeout: 120_000,
    });
  const json = (command, ...args) => {
    const { status, stdout, stderr } = run(command, '--json', ...args);
    if (status !== 0) throw new Error(`rethread ${command} exited ${status}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { run, json };
}
