import { isObject, type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { callResult, genaiParts, promptParts, replyParts, typedInResult } from '../toolkit/genai.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  noticePart,
  textPart,
  userOrSystem,
} from '../toolkit/parts.ts';

const TYPED_SUBTYPES = new Set<unknown>([undefined, 'mid_turn_user_message', 'realtime_message']);
const ROW_TYPES = new Set<unknown>(['user', 'assistant', 'tool_result', 'system']);
const OUTPUT_FILE = /[\\/](tmp[\\/][\da-f]{64}(?:[\\/]tool-results)?[\\/][\w-]+\.(?:txt|output))/;

function systemParts(subtype: unknown, payload: JsonObject): Part[] {
  if (subtype === 'chat_compression') {
    const summary = blockText(objects(payload.compressedHistory)[0]?.parts);
    return [compactionPart(summary)];
  }
  const command = subtype === 'slash_command' && payload.phase === 'invocation' && string(payload.rawCommand);
  return command ? [noticePart('command', command)] : [];
}

function partsOf(row: JsonObject): Part[] {
  const content = object(row.message).parts;
  const payload = object(row.systemPayload);
  switch (row.type) {
    case 'user':
      if (TYPED_SUBTYPES.has(row.subtype)) return promptParts(content, string(payload.displayText));
      return [contextPart(string(row.subtype) ?? 'injected', blockText(content))];
    case 'assistant':
      return replyParts(content);
    case 'tool_result':
      return genaiParts(content)
        .flatMap((part) =>
          typedInResult(object(part.functionResponse).name, callResult(part, undefined).output),
        )
        .map(textPart);
    case 'system':
      return systemParts(row.subtype, payload);
    default:
      return [];
  }
}

function readResults(row: JsonObject, out: EntryWriter): void {
  const details = object(row.toolCallResult);
  const parts = genaiParts(object(row.message).parts);
  const responses = parts.filter((part) => isObject(part.functionResponse));
  for (const response of responses) {
    const isOnly = responses.length === 1;
    const result = isOnly ? callResult(parts, details.resultDisplay) : callResult(response, undefined);
    const callId = string(object(response.functionResponse).id ?? details.callId) ?? '';
    const subagentName = isOnly ? string(object(details.resultDisplay).subagentName) : undefined;
    out.result({
      ...result,
      callId,
      // A subagent is named after its kind and the call that started it.
      subagent: subagentName && `${subagentName}-${callId}`,
      isError: (isOnly && details.status === 'error') || result.isError,
      outputFile: OUTPUT_FILE.exec(result.output ?? '')?.[1]?.replaceAll('\\', '/'),
    });
  }
}

function readUsage(row: JsonObject, key: string, out: EntryWriter): void {
  const usage = object(row.usageMetadata);
  const count = (kind: string) => number(usage[`${kind}TokenCount`]) ?? 0;
  const cacheRead = count('cachedContent');
  // Some providers count thoughts as part of the candidates and some apart. The total holds them once.
  const output = Math.max(count('candidates'), count('total') - count('prompt'));
  out.usage({
    input: Math.max(0, count('prompt') - cacheRead),
    output,
    cacheRead,
    key,
    model: string(row.model),
    time: time(row.timestamp),
  });
}

function noteSession(row: JsonObject, out: EntryWriter): void {
  const payload = object(row.systemPayload);
  out.note({
    cwd: string(row.cwd),
    movedTo: row.type === 'user' ? string(row.cwd) : undefined,
    branch: string(row.gitBranch),
  });
  const origin = string(object(row.forkedFrom).sessionId);
  if (origin) out.note({ parent: origin, relation: 'fork' });
  else if (row.subtype === 'parent_session')
    out.note({ parent: string(payload.parentSessionId), relation: 'subagent' });
  if (row.subtype !== 'custom_title') return;
  const title = string(payload.customTitle);
  out.note(payload.titleSource === 'auto' ? { suggestedTitle: title } : { name: title });
}

export const transcriptReader: Reader<null> = {
  start: () => null,
  read(row, _state, out) {
    if (!ROW_TYPES.has(row.type)) out.unknown(row.type);
    noteSession(row, out);
    const parts = partsOf(row);
    const isReply = row.type === 'assistant';
    const isRewind = row.subtype === 'rewind';
    // A title that another process appends may have no parent, and starts nothing.
    const isRoot = row.parentUuid === null && (isRewind || row.type !== 'system');
    const parent = isRoot ? null : string(row.parentUuid);
    const id = out.message({
      id: string(row.uuid),
      parent,
      role: isReply ? 'assistant' : userOrSystem(parts),
      parts,
      time: time(row.timestamp),
      model: string(row.model),
      isInterjection: row.type === 'tool_result' || row.subtype === 'mid_turn_user_message',
    });
    if (parts.length === 0 && parent === undefined) out.link({ id });
    if (isRewind) out.resumeAt(id);
    if (isReply) readUsage(row, id, out);
    else readResults(row, out);
  },
};
