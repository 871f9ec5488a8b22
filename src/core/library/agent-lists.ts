// The sessions that each profile listed when it was last connected. They hold titles, so a deletion reaches them.
import fs from 'node:fs';
import path from 'node:path';
import { parseJson } from '../base/json.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../base/private-files.ts';
import type { Library } from './library.ts';

export interface ListedSession {
  readonly ref: string;
  readonly title?: string;
  readonly cwd?: string;
  /** ISO 8601. */
  readonly updatedAt?: string;
}

export interface SyncedList {
  /** ISO 8601. */
  readonly syncedAt: string;
  readonly sessions: readonly ListedSession[];
}

const folderOf = (library: Library) => path.join(library.folder, 'agent-lists');
const fileOf = (library: Library, profile: string) => path.join(folderOf(library), `${profile}.json`);

export function readAgentList(library: Library, profile: string): SyncedList | undefined {
  const file = fileOf(library, profile);
  return fs.existsSync(file)
    ? (parseJson(fs.readFileSync(file, 'utf8')) as SyncedList | undefined)
    : undefined;
}

/** Without the sessions that were deleted. */
export function writeAgentList(library: Library, profile: string, list: SyncedList): void {
  const marks = library.marks.all();
  const sessions = list.sessions.filter(({ ref }) => !marks.get(ref)?.deleted);
  createPrivateFolder(folderOf(library));
  fs.writeFileSync(fileOf(library, profile), JSON.stringify({ ...list, sessions }), { mode: PRIVATE_FILE });
}

export function dropDeletedFromAgentLists(library: Library): void {
  for (const file of fs.existsSync(folderOf(library)) ? fs.readdirSync(folderOf(library)) : []) {
    const profile = path.basename(file, '.json');
    const list = readAgentList(library, profile);
    if (list) writeAgentList(library, profile, list);
  }
}
