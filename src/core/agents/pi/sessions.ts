import path from 'node:path';
import { string } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { fixedFolder, namedFolder } from '../toolkit/folders.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { idOfFile, sessionReader } from './reader.ts';

export const agentFolder = (env: Env, home: string): string =>
  namedFolder(env.PI_CODING_AGENT_DIR || '~/.pi/agent', home);

const usualRoot = (env: Env, home: string) => path.join(agentFolder(env, home), 'sessions');

function* sessionsIn(scan: StoreScan, folder: string): Iterable<Source> {
  for (const name of scan.list(folder).files) {
    const file = folder ? `${folder}/${name}` : name;
    const id = idOfFile(name);
    if (id) yield { key: file, id, ...scan.measure([file]) };
  }
}

/** The default: a folder for each project. */
export const projectFolders: StoreFormat = {
  name: 'sessions',
  root: usualRoot,
  *discover(scan) {
    for (const folder of scan.list('').folders) yield* sessionsIn(scan, folder);
  },
  open: (_scan, { key }) => ({ logs: [{ path: key }] }),
  reader: sessionReader,
};

/** A session folder that the user chose has no project level. */
export const chosenFolder: StoreFormat = {
  ...projectFolders,
  name: 'flat-sessions',
  root(env, home) {
    const chosen =
      env.PI_CODING_AGENT_SESSION_DIR ||
      string(new StoreScan(agentFolder(env, home)).json('settings.json').sessionDir);
    return fixedFolder(chosen, home) ?? usualRoot(env, home);
  },
  discover: (scan) => sessionsIn(scan, ''),
};
