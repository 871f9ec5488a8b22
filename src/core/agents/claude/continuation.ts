import type { JsonObject } from '../../base/json.ts';
import { shellQuote } from '../../base/programs.ts';
import type { Continuation, Destination, NewSession } from '../continuation.ts';
import { isoTime, jsonLines, keptFiles, turnTime, writtenFiles } from '../toolkit/writing.ts';
import { desktopSessions } from './apps.ts';
import { transcripts } from './transcripts.ts';

const SESSION_FILE =
  /^(?:projects\/[^/]+\/(?:[^/]+\.(?:jsonl|meta\.json)$|(?!memory\/)[^/]+\/)|tasks\/|todos\/|file-history\/)/;
const PROJECT = /^projects\/[^/]+/;
/** Claude Code adds a hash to a longer name, but finds an id in any project's folder. */
const NAME_LIMIT = 200;

/** The rows outside the tree that Claude Code's own fork keeps. Several restrict what the session may do or where it is sent. */
const SESSION_WIDE_ROWS = new Set<unknown>([
  'api-request-route',
  'atis-latch',
  'content-replacement',
  'curious-sprout',
  'data-flow-incomplete',
  'data-flow-records',
  'derived-from',
  'history-suppression',
  'hybrid-organization',
  'isolation-latch',
  'relocated',
  'session-owner',
  'tools-used',
]);

const isSessionWide = ({ type }: JsonObject) => SESSION_WIDE_ROWS.has(type);

const projectFolder = (cwd: string) => `projects/${cwd.replace(/[^A-Za-z0-9]/g, '-').slice(0, NAME_LIMIT)}`;

const transcript = ({ id, title }: NewSession, to: Destination, rows: readonly object[]) =>
  writtenFiles(transcripts, id, to, [
    {
      path: `${projectFolder(to.cwd)}/${id}.jsonl`,
      content: () => jsonLines([...rows, { type: 'ai-title', aiTitle: title, sessionId: id }]),
    },
  ]);

export const continuation: Continuation = {
  options: {
    oneOff: `-p --print --output-format --input-format --json-schema --max-turns --max-budget-usd
      --include-partial-messages --include-hook-events --forward-subagent-text
      --replay-user-messages --permission-prompts --permission-prompt-tool
      --no-session-persistence --file --bg --background`,
    switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare
      --brief --chrome -c --continue --dangerously-skip-permissions --desktop
      --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session --ide
      --restricted --safe-mode --strict-mcp-config --tmux --verbose`,
    lists: `--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
      --mcp-config --tools`,
  },
  // A resumed session keeps the system prompt that it began with, but is given what this hook prints.
  instruct(text, { args, save }) {
    if (args.some((arg) => arg.startsWith('--settings'))) return {};
    const hooks = [{ type: 'command', command: shellQuote(['cat', save('notes.md', text)]) }];
    return { args: [`--settings=${JSON.stringify({ hooks: { SessionStart: [{ hooks }] } })}`] };
  },
  prompt: (text) => ['--', text],
  projectFolder,
  inFolder: () => [],
  fork: ({ id, format }, newId) =>
    format === transcripts.name
      ? {
          args: ['--resume', id, '--fork-session', '--session-id', newId],
          id: newId,
          isSavedLate: true,
        }
      : undefined,

  write(session, turns, to) {
    const ids = turns.map(() => crypto.randomUUID());
    const rows = turns.map(({ role, text }, at) => ({
      type: role,
      uuid: ids[at],
      parentUuid: ids[at - 1] ?? null,
      sessionId: session.id,
      cwd: to.cwd,
      timestamp: isoTime(turnTime(to, at, turns.length)),
      message: { role, content: role === 'user' ? text : [{ type: 'text', text }] },
    }));
    return transcript(session, to, rows);
  },

  isSessionWide,

  // The other rows outside the tree name a resume point or repeat the next prompt.
  copy(session, { logs }, to) {
    const rows = logs.flat().filter((row) => row.uuid || isSessionWide(row));
    const folderOf = (row: JsonObject) =>
      row.type === 'relocated' ? { relocatedCwd: to.cwd } : !isSessionWide(row) && { cwd: to.cwd };
    return transcript(
      session,
      to,
      rows.map((row) => ({ ...row, sessionId: session.id, ...folderOf(row) })),
    );
  },

  putBack(kept) {
    if (kept.format === desktopSessions.name)
      return {
        refused: "Claude's desktop app no longer has this session, and Rethread cannot put it back there.",
      };
    const files = keptFiles(kept, SESSION_FILE);
    if (!kept.movedTo) return { files, differences: [] };
    const folder = projectFolder(kept.movedTo);
    return {
      files: files.map((file) => ({ ...file, path: file.path.replace(PROJECT, folder) })),
      differences: ['Its files go under the name of the new folder.'],
    };
  },
};
