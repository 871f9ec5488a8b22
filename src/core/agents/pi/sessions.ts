import path from 'node:path';
import { checksum } from '../../base/bytes.ts';
import { string } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import type { Source, StoreFormat } from '../agent.ts';
import { fixedFolder, namedFolder } from '../toolkit/folders.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { ownLog } from './ownership.ts';
import { idOfFile, parentInPath, sessionReader } from './reader.ts';

export const agentFolder = (env: Env, home: string): string =>
  namedFolder(env.PI_CODING_AGENT_DIR || '~/.pi/agent', home);

const usualRoot = (env: Env, home: string) => path.join(agentFolder(env, home), 'sessions');

const NO_SESSION = /\/(?:subagent-artifacts\/|(?:events|changes)\.jsonl$)/;

/** The pi-subagents extension keeps a child's session in a folder named after its parent's file, with copies for debugging. */
function* subagentsIn(scan: StoreScan, folder: string, parent: string): Iterable<Source> {
  for (const file of scan.walk(folder)) {
    if (!file.endsWith('.jsonl') || NO_SESSION.test(file)) continue;
    yield { key: file, id: `${parent}-${checksum(file).toString(16)}`, ...scan.measure([file]) };
  }
}

export function* sessionsIn(scan: StoreScan, folder: string): Iterable<Source> {
  const { files, folders } = scan.list(folder);
  const prefix = folder ? `${folder}/` : '';
  for (const name of files) {
    const id = idOfFile(name);
    if (id) yield { key: prefix + name, id, ...scan.measure([prefix + name]) };
  }
  for (const name of folders) {
    const parent = parentInPath(`${name}/`);
    if (parent) yield* subagentsIn(scan, prefix + name, parent);
  }
}

export function* sessionsByProject(scan: StoreScan): Iterable<Source> {
  for (const folder of scan.list('').folders)
    if (folder !== 'subagent-artifacts' && !parentInPath(`${folder}/`)) yield* sessionsIn(scan, folder);
}

/** The default: a folder for each project. */
export const projectFolders: StoreFormat = {
  name: 'sessions',
  root: usualRoot,
  discover: sessionsByProject,
  open: (scan, { key }) => ownLog(scan, key, 'pi'),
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
