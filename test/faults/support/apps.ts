import { execFile, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { connectMcp, mcpServerIn } from '../../support/mcp.ts';
import { openTerminal } from '../../support/terminal.ts';

/** The command line, without blocking. It rejects unless the command exits 0. */
export const rethread = (home, ...args) =>
  promisify(execFile)(process.execPath, [BIN, ...args], { env: cleanEnv(home), cwd: home });

/** Has the test's end wait for background refreshes, which would write in a home that is being removed. */
export const outwaitRefreshes = () =>
  onTestFinished(async () => {
    while (spawnSync('pgrep', ['--full', 'refresh --background']).status === 0) await sleep(50);
  });

export function pickerIn(home) {
  outwaitRefreshes();
  return openTerminal([process.execPath, BIN], { env: cleanEnv(home), cwd: home, columns: 120, rows: 40 });
}

/** Gives a function that calls `find_thread`. */
export async function finderIn(home) {
  const { call } = await connectMcp(mcpServerIn(home, home, '--all-projects'));
  return (query) => call('find_thread', { query });
}
