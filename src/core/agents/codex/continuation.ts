import path from 'node:path';
import { type JsonObject, number, object, string } from '../../base/json.ts';
import type { Continuation, Destination } from '../continuation.ts';
import { isoTime, jsonLines, keptFiles, turnTime, writtenFiles } from '../toolkit/writing.ts';
import { listSegments, rollouts } from './rollouts.ts';
import { chosenProvider, providerOf, settingOf } from './settings.ts';

const ROLLOUT_FILE = /^(?:archived_)?sessions\/(?:[^/]+\/)*rollout-[^/]+\.jsonl$/;

function rollout(id: string, to: Destination, rows: readonly object[]) {
  const stamp = isoTime(to.now).slice(0, 19).replaceAll(':', '-');
  const file = `sessions/${stamp.slice(0, 10).replaceAll('-', '/')}/rollout-${stamp}-${id}.jsonl`;
  return writtenFiles(rollouts, id, to, [{ path: file, content: () => jsonLines(rows) }]);
}

/** One log in place of a session's lineage: each file's rows, up to where the next one left it. */
function flatten(logs: readonly (readonly JsonObject[])[]): JsonObject[] {
  return logs.reduce<JsonObject[]>((earlier, [header, ...rows]) => {
    const cut = number(object(object(header?.payload).history_base).end_ordinal_exclusive) ?? Infinity;
    return earlier.filter(({ ordinal }) => (number(ordinal) ?? -1) < cut).concat(rows);
  }, []);
}

/** Whether a row shows that a turn is under way or over, which no row does before the turn's prompt is shown. */
function isOfReply({ type, payload }: JsonObject): boolean {
  const { type: kind, role } = object(payload);
  if (type === 'response_item')
    return role === undefined ? kind !== 'additional_tools' : role === 'assistant';
  return ['agent_message', 'item_completed', 'task_complete', 'turn_aborted'].includes(string(kind) ?? '');
}

/** The next turn's first rows, its prompt among them, come before the event that shows the prompt. */
function withoutNextTurn(rows: readonly JsonObject[]): readonly JsonObject[] {
  const reply = rows.findLastIndex(isOfReply);
  const opensTurn = ({ payload }: JsonObject) =>
    object(payload).type === 'task_started' || object(payload).role === 'user';
  const next = rows.findIndex((row, at) => at > reply && opensTurn(row));
  return reply < 0 || next < 0 ? rows : rows.slice(0, next);
}

export const continuation: Continuation = {
  options: {
    oneOff: '-i --image',
    switches: `--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox
      --dangerously-bypass-hook-trust --full-auto --include-non-interactive --last --oss --search
      --strict-config --worktree --yolo`,
  },
  instruct(text, place) {
    const all = [settingOf(place, 'developer_instructions'), text].filter(Boolean).join('\n\n');
    return { args: ['-c', `developer_instructions=${JSON.stringify(all)}`] };
  },
  prompt: (text) => ['--', text],
  inFolder: (cwd) => ['--cd', cwd],
  fork: ({ id, format }) => (format === rollouts.name ? { args: ['fork', id] } : undefined),
  unarchive: (id) => ['unarchive', '--', id],

  // The model gets the items, and the user sees the events.
  write({ id }, turns, to) {
    const began = isoTime(turnTime(to, 0, turns.length));
    const meta = { id, timestamp: began, cwd: to.cwd, originator: 'rethread', cli_version: '0.0.0' };
    const header = { ...meta, source: 'cli', model_provider: providerOf(to) };
    const rows = turns.flatMap(({ role, text }, at) => {
      const timestamp = isoTime(turnTime(to, at, turns.length));
      const [block, event] =
        role === 'user' ? ['input_text', 'user_message'] : ['output_text', 'agent_message'];
      const item = { type: 'message', role, content: [{ type: block, text }] };
      return [
        { timestamp, type: 'response_item', payload: item },
        { timestamp, type: 'event_msg', payload: { type: event, message: text } },
      ];
    });
    return rollout(id, to, [{ timestamp: began, type: 'session_meta', payload: header }, ...rows]);
  },

  copy({ id }, { logs, isCut }, to) {
    const header = logs.at(-1)?.[0] ?? {};
    const meta = object(header.payload);
    const timestamp = isoTime(to.now);
    const own = {
      id,
      session_id: id,
      timestamp,
      cwd: to.cwd,
      forked_from_id: meta.id,
      history_base: undefined,
      model_provider: chosenProvider(to) ?? meta.model_provider,
    };
    const turns = isCut ? withoutNextTurn(flatten(logs)) : flatten(logs);
    const rows = [{ ...header, timestamp, payload: { ...meta, ...own } }, ...turns];
    const renamed = (payload: JsonObject) => (payload.thread_id ? { ...payload, thread_id: id } : payload);
    const numbered = rows.map((row: JsonObject, at) => ({
      ...row,
      ordinal: row.ordinal === undefined ? undefined : at,
      payload: renamed(object(row.payload)),
    }));
    return rollout(id, to, numbered);
  },

  // Codex may have archived or compressed an ancestor since.
  putBack(kept, store) {
    const present = new Set(listSegments(store).map(({ name }) => name));
    const files = keptFiles(kept, ROLLOUT_FILE).filter(
      (file) => !present.has(path.posix.basename(file.path)),
    );
    return { files, differences: [] };
  },
};
