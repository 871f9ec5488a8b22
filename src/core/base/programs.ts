import fs from 'node:fs';
import path from 'node:path';
import type { Env } from './places.ts';

function isRunnable(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return (
    stats !== undefined && stats.isFile() && (process.platform === 'win32' || (stats.mode & 0o111) !== 0)
  );
}

/** A variable's name as this environment spells it. Windows ignores case, but a copy of its environment does not. */
export const nameIn = (env: Env, name: string, platform = process.platform): string =>
  (platform === 'win32' && Object.keys(env).findLast((key) => key.toUpperCase() === name.toUpperCase())) ||
  name;

export const variableIn = (env: Env, name: string, platform = process.platform): string | undefined =>
  env[nameIn(env, name, platform)];

/** Windows cannot start a file without one of these, such as the shell script beside each of npm's launchers. */
const STARTABLE = ['.com', '.exe', '.bat', '.cmd'];

function windowsEndings(name: string, env: Env): string[] {
  if (STARTABLE.includes(path.win32.extname(name).toLowerCase())) return [''];
  const listed = variableIn(env, 'PATHEXT', 'win32')?.toLowerCase().split(';') ?? STARTABLE;
  return listed.filter((ending) => STARTABLE.includes(ending));
}

/** Where a program is looked for, in order. Relative PATH entries are ignored: a session's folder must not supply the agent. */
export function programFiles(name: string, env: Env, platform = process.platform): string[] {
  const isWindows = platform === 'win32';
  const paths = isWindows ? path.win32 : path.posix;
  const folders = (variableIn(env, 'PATH', platform) ?? '')
    .split(paths.delimiter)
    .map((folder) => (isWindows ? folder.replaceAll('"', '') : folder))
    .filter((folder) => paths.isAbsolute(folder));
  const files =
    paths.basename(name) === name ? folders.map((folder) => paths.join(folder, name)) : [paths.resolve(name)];
  const endings = isWindows ? windowsEndings(name, env) : [''];
  return files.flatMap((file) => endings.map((ending) => file + ending));
}

/** The absolute path of a program. */
export const findProgram = (name: string, env: Env): string | undefined =>
  programFiles(name, env).find((file) => fs.existsSync(file) && isRunnable(file));

/** A command line that a POSIX shell reads back as these very arguments. */
export const shellQuote = (argv: readonly string[]): string =>
  argv.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`)).join(' ');
