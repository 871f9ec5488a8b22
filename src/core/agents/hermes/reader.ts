import { type JsonObject, number, object, objects, parseJson, string, time } from '../../base/json.ts';
import { type ImagePart, type Part, textOf } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { chatCalls, chatParts, type TodoState } from '../toolkit/chat.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { contextPart, noticePart, reasoningPart, textPart } from '../toolkit/parts.ts';
import { contentOf, isUndone, splitSummary } from './compaction.ts';
import { isSynthetic, promptParts, typedInResult } from './prompts.ts';

const UNATTENDED_SOURCES: readonly unknown[] = ['cron', 'tool', 'batch', 'api_server', 'webhook'];

function readResult(message: JsonObject, parts: Part[], out: EntryWriter): void {
  const output = textOf(parts);
  const details = object(parseJson(output));
  const images = parts.filter((part): part is ImagePart => part.type === 'image');
  out.result({
    callId: string(message.tool_call_id) ?? '',
    // Most tools answer in JSON, whose escapes would hide words from a search.
    output: string(details.output ?? details.content) ?? output,
    isError: Boolean(details.error || details.exit_code) || undefined,
    diff: string(details.diff),
    images: images.length > 0 ? images : undefined,
  });
}

function readMessage(message: JsonObject, state: TodoState, out: EntryWriter, isCopy = false): void {
  const { role } = message;
  const order = number(message.id);
  const place = { order, time: time(message.timestamp) };
  let parts = chatParts(contentOf(message));
  const split = role === 'tool' ? undefined : splitSummary(textOf(parts));
  if (split) {
    out.message({ ...place, role: 'system', parts: [noticePart('compaction', split.summary)] });
    parts = [textPart(split.kept), ...parts.filter((part) => part.type !== 'text')];
  }
  if (isCopy) return;
  const id = order?.toString();
  if (role === 'tool') {
    readResult(message, parts, out);
    out.interject(typedInResult(textOf(parts)), { ...place, id });
  } else if (isSynthetic(message) && role === 'user')
    out.message({ ...place, id, role: 'system', parts: [contextPart('nudge', textOf(parts))] });
  else if (role === 'user') out.message({ ...place, id, role, parts: parts.flatMap(promptParts) });
  else if (role === 'assistant') {
    const reasoning = reasoningPart(string(message.reasoning) ?? message.reasoning_content);
    out.message({
      ...place,
      id,
      role,
      parts: [reasoning, ...parts, ...chatCalls(message.tool_calls, state)],
    });
  } else if (role !== 'system' && role !== 'session_meta') out.unknown(role);
}

/** Takes a row of `sessions`, or the header of a log file. */
function readSession(session: JsonObject, out: EntryWriter): void {
  out.note({
    cwd: string(session.cwd ?? object(parseJson(session.model_config)).cwd),
    name: string(session.title),
    branch: string(session.git_branch),
    model: string(session.model),
    parent: string(session.parent_session_id),
    createdAt: time(session.started_at ?? session.session_start),
    updatedAt: time(session.last_updated),
    archived: session.archived === 1,
    scripted: UNATTENDED_SOURCES.includes(session.source ?? session.platform),
  });
  out.usage({
    input: number(session.input_tokens),
    output: number(session.output_tokens),
    cacheRead: number(session.cache_read_tokens),
    cacheWrite: number(session.cache_write_tokens),
    model: string(session.model),
    cost: number(session.actual_cost_usd) || number(session.estimated_cost_usd) || undefined,
    isTotal: true,
  });
}

export const rowReader: Reader<TodoState & { undoneFrom?: number }> = {
  start: () => ({}),
  read(record, state, out) {
    const [row, { isCopy, relation }] = [object(record.row), object(record.derived)];
    if (isUndone(row)) state.undoneFrom ??= number(row.id);
    else if (state.undoneFrom !== undefined) {
      out.rewind({ order: state.undoneFrom });
      state.undoneFrom = undefined;
    }
    if (record.table === 'messages') return readMessage(row, state, out, isCopy === true);
    readSession(row, out);
    if (relation === 'fork' || relation === 'subagent' || relation === 'continuation') out.note({ relation });
  },
};

export const fileReader: Reader<TodoState> = {
  start: () => ({}),
  read(record, state, out) {
    if (record.role === 'session_meta' || record.messages) readSession(record, out);
    for (const message of record.messages ? objects(record.messages) : [record])
      readMessage(message, state, out);
  },
};
