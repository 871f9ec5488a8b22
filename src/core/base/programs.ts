import fs from 'node:fs';
import path from 'node:path';
import type { Env } from './places.ts';

function isRunnable(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return (
    stats !== undefined && stats.isFile() && (process.platform === 'win32' || (stats.mode & 0o111) !== 0)
  );
}

/** The absolute path of a program. Relative PATH entries are ignored: a session's folder must not supply the agent. */
export function findProgram(name: string, env: Env): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  const folders = (env.PATH ?? env.Path ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder));
  const files =
    path.basename(name) === name ? folders.map((folder) => path.join(folder, name)) : [path.resolve(name)];
  return files
    .flatMap((file) => endings.map((ending) => file + ending))
    .find((file) => fs.existsSync(file) && isRunnable(file));
}

/** A command line that a POSIX shell reads back as these very arguments. */
export const shellQuote = (argv: readonly string[]): string =>
  argv.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`)).join(' ');
