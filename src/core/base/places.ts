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
  /** For what belongs to this machine, and is not to be copied with the settings or the library. */
  readonly state: string;
}

export const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || os.homedir();

/** Where agents keep their folders. On Windows they go by the user's profile, even if a Unix shell has set `HOME`. */
export const agentHomeOf = (env: Env): string =>
  (process.platform === 'win32' && env.USERPROFILE) || homeOf(env);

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
    ['HOME', 'RETHREAD_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', 'XDG_STATE_HOME'].flatMap(
      (name) => (env[name] ? [[name, path.resolve(env[name])]] : []),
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
    state: place('XDG_STATE_HOME', '.local/state'),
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

/** Where a Windows program keeps its data. */
export const localAppData = (env: Env, home: string): string =>
  env.LOCALAPPDATA || path.join(home, 'AppData', 'Local');
