import path from 'node:path';
import { NEWLINE } from '../../base/bytes.ts';
import { object, parseJson, string } from '../../base/json.ts';
import { isSamePath } from '../../base/paths.ts';
import { sha256 } from '../../base/sha256.ts';
import type { StoreFormat } from '../agent.ts';
import type { Continuation, Destination, KeptSession, NewFile, NewSession } from '../continuation.ts';
import { commentedJson } from '../toolkit/commented-json.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { isoTime, jsonLines, keptFiles, turnTime, writtenFiles } from '../toolkit/writing.ts';

const SESSION_FILE = /^tmp\/[^/]+\/(?:chats|tool-outputs|[\da-f-]{36})\//;
const PROJECT = /^tmp\/[^/]+/;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { h: HOUR, d: DAY, w: 7 * DAY, m: 30 * DAY };

/** The folder of a project's chats. Gemini CLI adopts one that it has not registered if its marker names the project. */
function projectFolder(store: StoreScan, cwd: string): { folder: string; marker: NewFile } {
  const registered = object(store.json('projects.json').projects);
  const existing = store.list('tmp').folders;
  const isOurs = (name: string) => isSamePath(store.text(`tmp/${name}/.project_root`)?.trim() ?? null, cwd);
  // On Windows it registers a folder in lower case.
  const [, known] = Object.entries(registered).find(([folder]) => isSamePath(folder, cwd)) ?? [];
  let slug = string(known) ?? existing.find((name) => !/^[\da-f]{64}$/.test(name) && isOurs(name));
  const stem = (
    path
      .basename(cwd)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? ['project']
  ).join('-');
  const taken = new Set([...existing, ...Object.values(registered)]);
  for (let count = 0; slug === undefined; count++)
    slug = [count === 0 ? stem : `${stem}-${count}`].find((name) => !taken.has(name));
  return { folder: `tmp/${slug}`, marker: { path: `tmp/${slug}/.project_root`, content: () => cwd } };
}

/** Gemini CLI deletes a session by the date inside it, whatever its file's time. */
function wouldExpire({ facts }: KeptSession, store: StoreScan, now: number): boolean {
  const retention = object(object(commentedJson(store, 'settings.json').general).sessionRetention);
  const [, count = 30, unit = 'd'] = /^(\d+)([hdwm])$/.exec(string(retention.maxAge) ?? '') ?? [];
  const lifetime = Number(count) * (UNITS[unit] ?? DAY);
  return retention.enabled !== false && now - (facts.updatedAt ?? 0) > lifetime - DAY;
}

function redated(file: NewFile, now: number): NewFile {
  const lastUpdated = isoTime(now);
  const content = () => {
    const kept = Buffer.from(file.content());
    if (file.path.endsWith('.json'))
      return JSON.stringify({ ...object(parseJson(new TextDecoder().decode(kept))), lastUpdated }, null, 2);
    const lineEnd = kept.at(-1) === NEWLINE ? '' : '\n';
    return Buffer.concat([kept, Buffer.from(lineEnd + jsonLines([{ $set: { lastUpdated } }]))]);
  };
  return { path: file.path, content };
}

/** It reads a file that follows `@` into the prompt, if that lies in its workspace. */
export const startWithFiles: Continuation['start'] = (prompt, files, id) => ({
  args: [
    '--session-id',
    id,
    `--include-directories=${path.dirname(files[0] ?? '')}`,
    '--prompt-interactive',
    prompt(files.map((file) => `@${file.replace(/[^\w./-]/g, '\\$&')}`)),
  ],
  id,
});

/** Its own import runs only as it opens, and picks the id. So a new session is written as a file. */
export function continuationIn(format: StoreFormat): Continuation {
  function chat({ id, title }: NewSession, to: Destination, records: readonly object[]) {
    const { folder, marker } = projectFolder(new StoreScan(format.root(to.env, to.home)), to.cwd);
    const now = isoTime(to.now);
    const header = {
      sessionId: id,
      projectHash: sha256(to.cwd),
      startTime: now,
      lastUpdated: now,
      kind: 'main',
    };
    const file = `${folder}/chats/session-${now.slice(0, 16).replace(':', '-')}-${id.slice(0, 8)}.jsonl`;
    const content = () => jsonLines([header, ...records, { $set: { lastUpdated: now, summary: title } }]);
    return writtenFiles(format, id, to, [marker, { path: file, content }]);
  }

  return {
    options: {
      oneOff: '-p --prompt -i --prompt-interactive -o --output-format',
      switches: `--accept-raw-output-risk -d --debug --raw-output -s --sandbox --screen-reader --skip-trust
      -y --yolo`,
      lists: `--admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions
      --include-directories --policy`,
    },
    // It has no `prompt`: it would send one before it has loaded the earlier session, and so without that.
    start: startWithFiles,
    projectFolder: (cwd, store) => projectFolder(store, cwd).folder,

    write: (session, turns, to) =>
      chat(
        session,
        to,
        turns.map(({ role, text }, at) => ({
          id: crypto.randomUUID(),
          timestamp: isoTime(turnTime(to, at, turns.length)),
          type: role === 'user' ? 'user' : 'gemini',
          // It keeps a prompt that looks like a command from the model. A space of no width hides the look.
          content:
            role === 'user' && /^\s*(?:[/?]|<(?:session|hook)_context>)/.test(text) ? `\u200b${text}` : text,
        })),
      ),

    copy: (session, { logs }, to) =>
      chat(
        session,
        to,
        logs.flat().flatMap((record) => {
          if (record.sessionId !== undefined)
            return record.messages ? [{ $set: { messages: record.messages } }] : [];
          return [record.$set ? { $set: { ...object(record.$set), sessionId: undefined } } : record];
        }),
      ),

    putBack(kept, store, { cwd, now }) {
      const { folder, marker } = projectFolder(store, cwd);
      const isAged = kept.facts.relation !== 'subagent' && wouldExpire(kept, store, now);
      const files = keptFiles(kept, SESSION_FILE);
      const isElsewhere = files.some((file) => !file.path.startsWith(`${folder}/`));
      const placed = files.map((file) => ({
        ...(isAged && kept.logs.some((log) => log.path === file.path) ? redated(file, now) : file),
        path: file.path.replace(PROJECT, () => folder),
      }));
      const differences = [
        isAged && "Gemini CLI expires a session by its recorded date, so the copy is given today's.",
        isElsewhere && `Its files go in ${folder}, where Gemini CLI now looks for this folder's sessions.`,
      ];
      return { files: [marker, ...placed], differences: differences.filter((text) => text !== false) };
    },
  };
}
