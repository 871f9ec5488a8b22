import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { connectMcp, mcpServerIn } from '../../support/mcp.ts';
import { openTerminal } from '../../support/terminal.ts';

/** The command line, without blocking. It rejects unless the command exits 0. */
export const rethread = (home, ...args) =>
  promisify(execFile)(process.execPath, [BIN, ...args], { env: cleanEnv(home), cwd: home });

export const pickerIn = (home) =>
  openTerminal([process.execPath, BIN], { env: cleanEnv(home), cwd: home, columns: 120, rows: 40 });

/** Gives a function that calls `find_thread`. */
export async function finderIn(home) {
  const { call } = await connectMcp(mcpServerIn(home, home, '--all-projects'));
  return (query) => call('find_thread', { query });
}
