import path from 'node:path';
import querystring from 'node:querystring';
import { object, string, time } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { readChatItem } from './chat-history.ts';
import { readUpdate, type State } from './updates.ts';

/** A subagent has a session folder like any other. Only a folder in its parent's says whose it is. */
function discover(scan: StoreScan): Source[] {
  const folders = scan
    .list('sessions')
    .folders.flatMap((group) =>
      scan.list(`sessions/${group}`).folders.map((id) => ({ id, key: `sessions/${group}/${id}` })),
    );
  const parents = new Map<string, string>();
  for (const { id, key } of folders)
    if (scan.stat(`${key}/subagents`))
      for (const child of scan.list(`${key}/subagents`).folders) parents.set(child, id);
  return folders.flatMap(({ id, key }): Source[] => {
    // The updates hold everything. The chat history is what the model gets: no times, and cut by compaction.
    const log = [`${key}/updates.jsonl`, `${key}/chat_history.jsonl`].find((file) => scan.stat(file)?.size);
    if (!log) return [];
    const measured = scan.measure([log, `${key}/summary.json`]);
    const parent = parents.get(id);
    return [{ key, id, ...measured, stamp: measured.stamp + (parent ?? ''), facts: { parent } }];
  });
}

function folderOf(scan: StoreScan, group: string): string | undefined {
  // A path too long for a folder's name is written into a file.
  const folder = scan.text(`${group}/.cwd`)?.trim() ?? querystring.unescape(path.posix.basename(group));
  return path.isAbsolute(folder) ? folder : undefined;
}

function factsOf(scan: StoreScan, { key, facts }: Source): Facts {
  const summary = scan.json(`${key}/summary.json`);
  const title = string(summary.generated_title) ?? string(summary.session_summary);
  const parent = facts?.parent ?? string(summary.parent_session_id);
  const isSubagent = facts?.parent !== undefined || string(summary.session_kind)?.startsWith('subagent');
  return {
    cwd: string(object(summary.info).cwd) ?? folderOf(scan, path.posix.dirname(key)),
    name: summary.title_is_manual === true ? title : undefined,
    suggestedTitle: title,
    branch: string(summary.head_branch),
    model: string(summary.current_model_id),
    parent,
    relation: isSubagent ? 'subagent' : parent ? 'fork' : undefined,
    createdAt: time(summary.created_at),
    updatedAt: time(summary.last_active_at ?? summary.updated_at),
    scripted: scan.json(`${key}/prompt_context.json`).is_non_interactive === true && !isSubagent,
  };
}

export const sessionFolders: StoreFormat = {
  name: 'session-folders',
  root: (env, home) => env.GROK_HOME || path.join(home, '.grok'),
  discover,
  open: (scan, source) => ({ logs: [{ path: source.paths[0] ?? '' }], facts: factsOf(scan, source) }),
  sideFiles: (scan, { key, paths: [log] }) => [
    ...scan.walk(key).filter((file) => file !== log && !file.endsWith('.lock')),
    `${path.posix.dirname(key)}/.cwd`,
  ],
  reader: {
    start: (): State => ({ turn: -1 }),
    read: (record, state: State, out) =>
      record.params || record.update ? readUpdate(record, state, out) : readChatItem(record, out),
  },
};
