import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

/** A command that asks the server for something. Held in memory only: an environment has keys in it. */
export interface Caller {
  readonly cwd: string;
  readonly env: Env;
}

export interface Places {
  readonly home: string;
  readonly config: string;
  readonly data: string;
  readonly cache: string;
}

export const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || os.homedir();

export const expandHome = (folder: string, home: string): string =>
  path.resolve(
    home,
    folder.replace(/^~(?=$|[\\/])/, () => home),
  );

/** A path as a person types it: `~` is the home folder, and anything else is left as it is. */
export const withHome = (text: string, home: string): string =>
  /^~(?:$|[\\/])/.test(text) ? expandHome(text, home) : text;

/** Rethread's own folder variables, as they must be for a process that starts in another folder. */
export const placeVariables = (env: Env): Record<string, string> =>
  Object.fromEntries(
    ['HOME', 'RETHREAD_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'].flatMap((name) =>
      env[name] ? [[name, path.resolve(env[name])]] : [],
    ),
  );

export function findPlaces(env: Env): Places {
  const home = homeOf(env);
  const place = (variable: string, usual: string) =>
    path.resolve(env.RETHREAD_HOME || path.join(env[variable] || path.join(home, usual), 'rethread'));
  return {
    home,
    config: place('XDG_CONFIG_HOME', '.config'),
    data: place('XDG_DATA_HOME', '.local/share'),
    cache: place('XDG_CACHE_HOME', '.cache'),
  };
}

/** A shell still knows the name of a folder that was deleted under it. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD || homeOf(process.env);
  }
}

/** Resolves links as far as the path exists and may be looked at. */
export function realPath(file: string): string {
  const parent = path.dirname(file);
  if (parent === file) return file;
  try {
    return fs.realpathSync.native(file);
  } catch {
    return path.join(realPath(parent), path.basename(file));
  }
}

export const PRIVATE_FILE = 0o600;

export function createPrivateFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Never opens an existing file: closing it would drop this process's SQLite locks on it. */
export function createPrivateFile(file: string): void {
  if (fs.existsSync(file)) return;
  createPrivateFolder(path.dirname(file));
  fs.appendFileSync(file, '', { mode: PRIVATE_FILE });
}

const WINDOWS_PATH = /^(?:[a-z]:(?:[\\/]|$)|\\\\)/i;

/** Windows has many spellings of one path: any case, either separator, and with `\\?\` before it. */
const comparable = (file: string) =>
  WINDOWS_PATH.test(file)
    ? file
        .toLowerCase()
        .replaceAll('\\', '/')
        .replace(/^\/\/\?\/(unc\/)?/, (_, share) => (share ? '//' : ''))
    : file;

/** Whether `inner` is `folder` or lies in it. A recorded path may come from another system, so its own form decides. */
export function isWithin(inner: string, folder: string): boolean {
  const [file, base] = [comparable(inner), comparable(folder).replace(/[\\/]+$/, '')];
  return file.startsWith(base) && (file.length === base.length || '\\/'.includes(file.charAt(base.length)));
}

export const isSamePath = (a: string | null, b: string): boolean =>
  a !== null && isWithin(a, b) && isWithin(b, a);

/** Where a Windows program keeps its data. */
export const localAppData = (env: Env, home: string): string =>
  env.LOCALAPPDATA || path.join(home, 'AppData', 'Local');
