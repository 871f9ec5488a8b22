import type { Continuation, Destination } from '../continuation.ts';
import { isoTime, jsonLines, keptFiles, turnTime, withHeader, writtenFiles } from '../toolkit/writing.ts';
import { chosenFolder, projectFolders } from './sessions.ts';

const SESSION_FILE = /^(?:[^/]+\/)?(?:\d{4}-[^/]+\/(?:[\w-]+\/)*)?[^/]+\.jsonl$/;
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
/** Pi fails on a reply without usage, and takes its default for a model that it does not know. */
const REPLY = {
  api: 'other',
  provider: 'other',
  model: 'other',
  stopReason: 'stop',
  usage: { ...NOTHING, totalTokens: 0, cost: { ...NOTHING, total: 0 } },
};

const projectFolder = (cwd: string) => `--${cwd.replace(/^[/\\]/, '').replace(/[/\\:]/g, '-')}--`;

function sessionFile(id: string, to: Destination, header: object, entries: readonly object[]) {
  const isFlat = chosenFolder.root(to.env, to.home) !== projectFolders.root(to.env, to.home);
  const timestamp = isoTime(to.now);
  const name = `${timestamp.replace(/[:.]/g, '-')}_${id}.jsonl`;
  const content = () => jsonLines([{ ...header, type: 'session', id, timestamp, cwd: to.cwd }, ...entries]);
  const file = { path: isFlat ? name : `${projectFolder(to.cwd)}/${name}`, content };
  return writtenFiles(isFlat ? chosenFolder : projectFolders, id, to, [file]);
}

export const continuation: Continuation = {
  options: {
    oneOff: '-p --print --mode --export --no-session',
    switches: '-a --approve -na -nbt -nc -ne -np -ns -nt --offline --verbose',
  },
  instruct: (text, { save }) => ({ args: ['--append-system-prompt', save('notes.md', text)] }),
  prompt: (text) => ['--', text],
  fork: ({ file }, newId) => ({ args: ['--fork', file, '--session-id', newId], id: newId }),

  write({ id }, turns, to) {
    const idAt = (at: number) => (at + 1).toString(16).padStart(8, '0');
    const entries = turns.map(({ role, text }, at) => {
      const timestamp = turnTime(to, at, turns.length);
      return {
        type: 'message',
        id: idAt(at),
        parentId: at === 0 ? null : idAt(at - 1),
        timestamp: isoTime(timestamp),
        message: { role, content: [{ type: 'text', text }], timestamp, ...(role === 'assistant' && REPLY) },
      };
    });
    return sessionFile(id, to, { version: 3 }, entries);
  },

  copy({ id }, { logs, file }, to) {
    const [header, ...entries] = logs.flat();
    return sessionFile(id, to, { ...header, parentSession: file }, entries);
  },

  putBack(kept) {
    const files = keptFiles(kept, SESSION_FILE);
    const { movedTo: cwd } = kept;
    if (!cwd) return { files, differences: [] };
    const moved = files.map((file) => ({
      path: file.path.replace(/^[^/]+(?=\/)/, () => projectFolder(cwd)),
      content: () => withHeader(Buffer.from(file.content()), (header) => ({ ...header, cwd })),
    }));
    return { files: moved, differences: ['Its first line and its path name the new folder.'] };
  },
};
