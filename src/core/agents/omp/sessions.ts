import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../base/places.ts';
import type { StoreFormat } from '../agent.ts';
import { ownLog } from '../pi/ownership.ts';
import { sessionsByProject, sessionsIn } from '../pi/sessions.ts';
import { fixedFolder, namedFolder } from '../toolkit/folders.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { reader } from './reader.ts';

const configFolder = (env: Env, home: string) => path.join(home, env.PI_CONFIG_DIR || '.omp');

export const agentFolder = (env: Env, home: string): string =>
  namedFolder(env.PI_CODING_AGENT_DIR || path.join(configFolder(env, home), 'agent'), home);

/** The agent uses it only if it is there already. */
function xdgFolder({ XDG_DATA_HOME, PI_CODING_AGENT_DIR }: Env): string | undefined {
  if (!XDG_DATA_HOME || PI_CODING_AGENT_DIR || process.platform === 'win32') return undefined;
  const folder = path.join(XDG_DATA_HOME, 'omp');
  return fs.existsSync(folder) ? folder : undefined;
}

const profilesIn = (folder: string) =>
  new StoreScan(folder).list('profiles').folders.map((name) => path.join(folder, 'profiles', name));

/** The agent's own profile that a session's file belongs to. */
export const profileOf = (file: string): string | undefined =>
  /[\\/]\.?omp[\\/]profiles[\\/]([^\\/]+)[\\/]/.exec(file)?.[1];

const usualRoot = (env: Env, home: string) => path.join(xdgFolder(env) ?? agentFolder(env, home), 'sessions');

export const projectFolders: StoreFormat = {
  name: 'sessions',
  root: usualRoot,
  otherRoots(env, home) {
    if (env.PI_CODING_AGENT_DIR) return [];
    const xdg = xdgFolder(env);
    return [
      ...profilesIn(configFolder(env, home)).map((profile) => path.join(profile, 'agent')),
      ...(xdg ? profilesIn(xdg) : []),
    ].map((folder) => path.join(folder, 'sessions'));
  },
  discover: sessionsByProject,
  open: (scan, { key }) => ownLog(scan, key, 'omp'),
  // Long tool output, plans and the record of changed files. Its subagents are sessions of their own.
  sideFiles: (scan, { key }) =>
    scan
      .walk(key.slice(0, -'.jsonl'.length), 1)
      .filter((file) => !file.endsWith('.jsonl') || file.endsWith('/changes.jsonl')),
  reader,
};

/** A session folder that the user chose has no project level. */
export const chosenFolder: StoreFormat = {
  ...projectFolders,
  name: 'flat-sessions',
  root: (env, home) => fixedFolder(env.PI_CODING_AGENT_SESSION_DIR, home) ?? usualRoot(env, home),
  otherRoots: undefined,
  discover: (scan) => sessionsIn(scan, ''),
};
