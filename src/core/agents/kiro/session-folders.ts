// Kiro's third engine: a folder for each session, grouped by a hash of the workspace.
import { type JsonObject, list, object, objects, string, time } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import type { Part, Role } from '../../session/model.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
import { chatParts } from '../toolkit/chat.ts';
import { blockText, noticePart, reasoningPart, textPart } from '../toolkit/parts.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { callParts } from './content.ts';
import { kiroHome } from './event-logs.ts';

function interpret(payload: JsonObject): [Role, Part[]] {
  const text = blockText(payload.content);
  if (payload.type === 'user') {
    const images = objects(payload.images).map((image) => ({ ...image, type: 'image' }));
    return ['user', [textPart(text), ...chatParts(images)]];
  }
  if (payload.type === 'tool_call')
    return ['assistant', callParts(payload.toolCallId, payload.toolName, payload.args)];
  if (payload.type !== 'assistant') return ['system', []];
  if (payload.operationType === 'Summary') return ['system', [noticePart('compaction', text)]];
  return ['assistant', [payload.operationType === 'Reasoning' ? reasoningPart(text) : textPart(text)]];
}

const reader: Reader<null> = {
  start: () => null,
  read(record, _state, out) {
    const payload = object(record.payload);
    if (payload.type === 'tool_result') {
      const isError = payload.success === false || undefined;
      out.result({ callId: string(payload.toolCallId) ?? '', output: blockText(payload.content), isError });
    }
    // What a summary replaces stays in the conversation. What a revert takes back does not.
    if (payload.type === 'tombstone' && payload.kind !== 'summarization')
      out.rewind({ id: string(payload.effectiveFromMessageId) ?? '' });
    const [role, parts] = interpret(payload);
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
