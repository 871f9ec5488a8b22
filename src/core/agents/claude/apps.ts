// Claude's desktop app and Xcode run Claude Code with stores of their own, in which the terminal program does not look.
import path from 'node:path';
import { list, string } from '../../base/json.ts';
import { localAppData } from '../../base/places.ts';
import type { Entry } from '../../session/entries.ts';
import type { Part } from '../../session/model.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
import { appData, xcodeAssistant } from '../toolkit/app-folders.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { transcripts, transcriptsIn } from './transcripts.ts';

export const xcodeTranscripts: StoreFormat = {
  ...transcripts,
  name: 'xcode-transcripts',
  root: (_env, home) => path.join(xcodeAssistant(home), 'ClaudeAgentConfig'),
};

const DESKTOP_STORE = 'local-agent-mode-sessions';
const WINDOWS_PACKAGE = 'Packages/Claude_pzs8sxrjxfjjc/LocalCache';
const SESSION_DEPTH = 4;
/** The app's virtual machine has each folder that the user chose under its last name, beside these of its own. */
const MOUNTED = /^\/sessions\/[^/]+\/mnt\/(?!outputs\/|uploads\/|\.)/;

/** Each session has a folder, under its account's and organisation's, with a whole store of Claude Code in it. */
function sessionFolders(scan: StoreScan, folder = '', depth = SESSION_DEPTH): string[] {
  if (depth === 0) return [];
  return scan.list(folder).folders.flatMap((name) => {
    const inner = path.posix.join(folder, name);
    if (name.startsWith('local_')) return inner;
    return name === 'skills-plugin' ? [] : sessionFolders(scan, inner, depth - 1);
  });
}

const detailsFile = ({ key }: Source) => `${key.slice(0, key.indexOf('/.claude/projects/'))}.json`;

/** Makes a path in the virtual machine relative to the session's folder, so that blame finds the file. */
const onHost = (part: Part): Part =>
  part.type === 'tool' && part.files
    ? { ...part, files: part.files.map((file) => ({ ...file, path: file.path.replace(MOUNTED, '../') })) }
    : part;

const desktopReader: Reader = {
  ...transcripts.reader,
  read(record, state, out) {
    const from = out.entries.length;
    transcripts.reader.read(record, state, out);
    for (let at = from, entry: Entry | undefined; (entry = out.entries[at]); at++)
      if (entry.kind === 'message') out.entries[at] = { ...entry, parts: entry.parts.map(onHost) };
  },
};

export const desktopSessions: StoreFormat = {
  ...transcripts,
  name: 'desktop-sessions',
  root: (env, home) => path.join(appData(env, home), 'Claude', DESKTOP_STORE),
  // `Claude-3p` is the app's folder when its models come from another provider.
  otherRoots(env, home) {
    const onWindows = [
      'Claude-3p',
      `${WINDOWS_PACKAGE}/Roaming/Claude`,
      `${WINDOWS_PACKAGE}/Local/Claude-3p`,
    ];
    return process.platform === 'win32'
      ? onWindows.map((folder) => path.join(localAppData(env, home), folder, DESKTOP_STORE))
      : [path.join(appData(env, home), 'Claude-3p', DESKTOP_STORE)];
  },
  discover: (scan) =>
    sessionFolders(scan).flatMap((folder) => {
      const { stamp } = scan.measure([`${folder}.json`]);
      return transcriptsIn(scan, `${folder}/.claude/projects`).map((one) => ({
        ...one,
        stamp: one.stamp + stamp,
      }));
    }),
  // The app's file on a session is not kept: it also has the account's details and the connectors' settings.
  open(scan, source) {
    const { title, userSelectedFolders, isArchived } = scan.json(detailsFile(source));
    const { logs, facts } = transcripts.open(scan, source);
    const cwd = string(list(userSelectedFolders)[0]);
    return {
      logs,
      facts: {
        cwd,
        ...(facts ?? { suggestedTitle: string(title), archived: isArchived === true, scripted: false }),
      },
    };
  },
  reader: desktopReader,
};
