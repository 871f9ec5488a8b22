// Cursor's CLI and its editor both write these for hooks to read. They leave out most of what tools answered.
import path from 'node:path';
import { object, string, time } from '../../base/json.ts';
import type { LogInfo, Reader, Source, StoreFormat } from '../agent.ts';
import type { TodoState } from '../toolkit/chat.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { readMessage } from './message.ts';
import { textReader } from './text-reader.ts';

/** Each project has one. That of runs outside any workspace stands among the projects. */
const FOLDER = 'agent-transcripts';

const slug = (name: string) => name.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '');

/** A project's name is its path without the punctuation, so only the file system can tell the path. */
function findFolder(disk: StoreScan, parent: string, rest: string): string | undefined {
  for (const name of disk.list(parent).folders) {
    const [folder, start] = [path.join(parent, name), slug(name)];
    if (start === rest) return folder;
    const found =
      start && rest.startsWith(`${start}-`) && findFolder(disk, folder, rest.slice(start.length + 1));
    if (found) return found;
  }
  return undefined;
}

function workspaceOf(scan: StoreScan, project: string): string | undefined {
  if (project === FOLDER) return undefined;
  const recorded = string(scan.json(`projects/${project}/.workspace-trusted`).workspacePath);
  if (recorded) return recorded;
  const name = slug(project);
  // On Windows the name starts with the drive's letter.
  const [root, rest] = process.platform === 'win32' ? [`${name.charAt(0)}:\\`, name.slice(2)] : ['/', name];
  const found = findFolder(new StoreScan(root), '', rest);
  return found && path.join(root, found);
}

const formatOf = (name: string, extension: string, shape: LogInfo['shape'], reader: Reader): StoreFormat => ({
  name,
  root: (env, home) => env.CURSOR_DATA_DIR || path.join(home, '.cursor'),
  discover: (scan): Source[] =>
    scan
      .list('projects')
      .folders.flatMap((project) =>
        scan.walk(project === FOLDER ? `projects/${FOLDER}` : `projects/${project}/${FOLDER}`, 2),
      )
      .filter((file) => file.endsWith(extension))
      .map((key) => ({ key, id: path.posix.basename(key, extension), ...scan.measure([key]) })),
  open(scan, { key, modifiedAt }) {
    const parent = /([^/]+)\/subagents\/[^/]+$/.exec(key)?.[1];
    return {
      logs: [{ path: key, shape }],
      // Looked up only when the session is read, because it searches the disk.
      get facts() {
        return {
          cwd: workspaceOf(scan, key.split('/')[1] ?? ''),
          parent,
          relation: parent ? 'subagent' : undefined,
          updatedAt: Math.round(modifiedAt),
        } as const;
      },
    };
  },
  reader,
});

export const transcripts = formatOf('transcripts', '.jsonl', 'lines', {
  start: () => ({}),
  read({ type, event, role, message, timestamp }, state: TodoState, out) {
    if (role === undefined && (type ?? event) !== 'turn_ended' && object(message).role === undefined)
      return out.unknown(type ?? event);
    readMessage({ role, ...object(message) }, { time: time(timestamp) }, state, out);
  },
});

export const textTranscripts = formatOf('text-transcripts', '.txt', 'text', textReader);
