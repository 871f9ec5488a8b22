import path from 'node:path';
import { type JsonObject, object, parseJson, string } from '../../base/json.ts';
import type { Continuation, NewFile } from '../continuation.ts';
import { isoTime, jsonLines, keptFiles, turnTime, withHeader, writtenFiles } from '../toolkit/writing.ts';
import { sessionState } from './session-state.ts';

const SESSION_FILE = /^session-state\//;

const inFolder = (event: JsonObject, cwd: string, data: object = {}): JsonObject => ({
  ...event,
  data: { ...object(event.data), ...data, context: { cwd } },
});

/** The folder is named both in the first event and in the workspace file. */
function moved(file: NewFile, cwd: string): NewFile {
  const kept = () => Buffer.from(file.content());
  if (/^session-state\/(?:[^/]+\/events|[^/]+)\.jsonl$/.test(file.path))
    return { ...file, content: () => withHeader(kept(), (start) => inFolder(start, cwd)) };
  if (!file.path.endsWith('/workspace.yaml')) return file;
  const withoutFolders = () =>
    kept()
      .toString()
      .replace(/^(?:cwd|git_root):.*\n(?: .*\n)*/gm, '');
  return { ...file, content: () => `cwd: ${JSON.stringify(cwd)}\n${withoutFolders()}` };
}

export const continuation: Continuation = {
  options: {
    oneOff: `-p --prompt -i --interactive --attachment --fleet -s --silent --output-format --share
      --share-gist --usage-output-file`,
    switches: '--allow-all --allow-all-paths --allow-all-tools --allow-all-urls --autopilot --plan --yolo',
    lists: `--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url
      --deny-url`,
  },
  instruct(text, { env, save }) {
    const folder = path.dirname(save('notes.instructions.md', text));
    return {
      env: {
        COPILOT_CUSTOM_INSTRUCTIONS_DIRS: [env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS, folder]
          .filter(Boolean)
          .join(','),
      },
    };
  },
  prompt: (text) => [`--interactive=${text}`],
  rewindsByTruncating: true,

  write({ id, title }, turns, to) {
    const header = {
      type: 'session',
      version: 1,
      externalId: id,
      createdAt: isoTime(turnTime(to, 0, turns.length)),
      cwd: to.cwd,
    };
    const messages = turns.map(({ role, text }, at) => ({
      type: 'message',
      id: String(at + 1),
      timestamp: isoTime(turnTime(to, at, turns.length)),
      role,
      content: [{ type: 'text', text }],
    }));
    return {
      format: sessionState.name,
      root: sessionState.root(to.env, to.home),
      files: [],
      import: {
        content: () => jsonLines([{ ...header, name: title }, ...messages]),
        args: (file) => ['sessions', 'import', file, `--name=${title}`, '--output', 'json'],
        idIn: (output) => string(object(parseJson(output)).sessionId),
      },
    };
  },

  copy({ id }, { logs }, to) {
    const events = logs.flat().map((event) => {
      if (event.type === 'session.start') return inFolder(event, to.cwd, { sessionId: id });
      return event.type === 'session.resume' ? inFolder(event, to.cwd) : event;
    });
    return writtenFiles(sessionState, id, to, [
      { path: `session-state/${id}/events.jsonl`, content: () => jsonLines(events) },
    ]);
  },

  putBack(kept) {
    const files = keptFiles(kept, SESSION_FILE);
    const { movedTo } = kept;
    if (!movedTo) return { files, differences: [] };
    return {
      files: files.map((file) => moved(file, movedTo)),
      differences: ['Its first event and its workspace file name the new folder.'],
    };
  },
};
