import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { invocationOf } from '../../core/base/invocation.ts';
import type { Env } from '../../core/base/places.ts';
import { PRIVATE_FILE } from '../../core/base/private-files.ts';
import { findProgram } from '../../core/base/programs.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/**
 * Other users can read a program's arguments, so the browser gets a private file that leads on to the link.
 * Returns whether there was a program to open it with.
 */
export function openInBrowser(link: string, file: string, env: Env): boolean {
  const program = findProgram(env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open'), env);
  if (!program) return false;
  const page = `<!doctype html><title>Rethread</title><meta http-equiv="refresh" content="0; url=${link}">`;
  fs.writeFileSync(file, page, { mode: PRIVATE_FILE });
  const { file: opener, args, ...quoting } = invocationOf(program, [pathToFileURL(file).href], env);
  spawn(opener, args, { ...quoting, env, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
  return true;
}
