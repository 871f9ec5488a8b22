// Kiro's third engine: a folder for each session, grouped by a hash of the workspace.
import { type JsonObject, list, object, objects, string, time } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import type { Part, Role } from '../../session/model.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
import { chatParts } from '../toolkit/chat.ts';
import { blockText, contextPart, nameSet, noticePart, reasoningPart, textPart } from '../toolkit/parts.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { callParts, type TaskState } from './content.ts';
import { kiroHome } from './event-logs.ts';

const KNOWN_RECORDS = nameSet(
  `agent_note assistant ContextualHookInvoked interaction_resolved mode_change pending_interaction session_event
  session_metadata session_start sub_agent_complete sub_agent_progress sub_agent_start system tombstone tool_call
  tool_result tool_revert turn_end turn_start usage_summary user`,
);

function interpret(payload: JsonObject, state: TaskState): [Role, Part[]] {
  const text = blockText(payload.content);
  if (payload.type === 'user') {
    const reason = string(object(object(payload._meta).kiro).syntheticUserMessageReason);
    if (reason) return ['system', [contextPart(reason, text)]];
    const images = objects(payload.images).map((image) => ({ ...image, type: 'image' }));
    return ['user', [textPart(text), ...chatParts(images)]];
  }
  if (payload.type === 'tool_call')
    return ['assistant', callParts(payload.toolCallId, payload.toolName, payload.args, state)];
  if (payload.type !== 'assistant') return ['system', []];
  if (payload.operationType === 'Summary') return ['system', [noticePart('compaction', text)]];
  return ['assistant', [payload.operationType === 'Reasoning' ? reasoningPart(text) : textPart(text)]];
}

const reader: Reader<TaskState> = {
  start: () => ({}),
  read(record, state, out) {
    const payload = object(record.payload);
    if (payload.type === 'tool_result') {
      const isError = payload.success === false || undefined;
      out.result({ callId: string(payload.toolCallId) ?? '', output: blockText(payload.content), isError });
    }
    // What a summary replaces stays in the conversation. What a revert takes back does not.
    if (payload.type === 'tombstone' && payload.kind !== 'summarization')
      out.rewind({ id: string(payload.effectiveFromMessageId) ?? '' });
    if (!KNOWN_RECORDS.has(payload.type)) out.unknown(payload.type);
    const [role, parts] = interpret(payload, state);
    out.message({ id: string(record.id), role, parts, time: time(record.timestamp) });
  },
};

function* discover(scan: StoreScan): Iterable<Source> {
  for (const group of scan.list('sessions').folders.filter((name) => name !== 'cli'))
    for (const id of scan.list(`sessions/${group}`).folders) {
      const key = `sessions/${group}/${id}`;
      if (scan.stat(`${key}/messages.jsonl`))
        yield { key, id, ...scan.measure([`${key}/messages.jsonl`, `${key}/session.json`]) };
    }
}

function factsOf(session: JsonObject): Facts {
  const parent = string(session.parentSessionId);
  return {
    cwd: string(list(session.workspacePaths)[0]),
    name: string(session.title),
    model: string(session.modelId),
    parent,
    relation: parent ? (session.createdReason === 'subagent' ? 'subagent' : 'fork') : undefined,
    createdAt: time(session.createdAt),
  };
}

export const sessionFolders: StoreFormat = {
  name: 'session-folders',
  root: kiroHome,
  discover,
  open: (scan, { key, paths: [log = ''] }) => ({
    logs: [{ path: log }],
    facts: factsOf(scan.json(`${key}/session.json`)),
  }),
  sideFiles: (scan, { key, paths: [log] }) =>
    scan.walk(key).filter((file) => file !== log && !file.endsWith('.lock')),
  reader,
};
