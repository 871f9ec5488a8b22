import { isObject, type JsonObject, list, number, object, objects, string, time } from '../../base/json.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { noticePart, textPart } from '../toolkit/parts.ts';
import { callParts, imagePart, readResult, type TaskState } from './content.ts';

/** A Rust enum's variant is an object with one key. */
const variant = (value: unknown, ...names: string[]) =>
  object(names.map((name) => object(value)[name]).find(isObject));

function readTurn(
  { user, assistant, request_metadata }: JsonObject,
  tasks: TaskState,
  out: EntryWriter,
): void {
  const request = object(request_metadata);
  const { content, images, timestamp } = object(user);
  const sent = variant(content, 'Prompt', 'ToolUseResults', 'CancelledToolUses');
  for (const result of objects(sent.tool_use_results)) readResult(result.tool_use_id, result, out);
  out.message({
    // Images that come with results were read by a tool.
    role: sent.prompt ? 'user' : 'system',
    time: time(timestamp ?? request.request_start_timestamp_ms),
    parts: [textPart(sent.prompt), ...objects(images).map(imagePart)],
  });
  const reply = variant(assistant, 'Response', 'ToolUse');
  out.message({
    id: string(reply.message_id),
    role: 'assistant',
    time: time(request.stream_end_timestamp_ms ?? object(assistant).timestamp),
    model: string(request.model_id),
    parts: [
      textPart(reply.content),
      ...objects(reply.tool_uses).flatMap(({ id, name, args }) => callParts(id, name, args, tasks)),
    ],
  });
  out.usage({
    input: number(request.uncached_input_tokens),
    output: number(request.output_tokens),
    cacheRead: number(request.cache_read_input_tokens),
    cacheWrite: number(request.cache_write_input_tokens),
    model: string(request.model_id),
    time: time(request.stream_end_timestamp_ms),
  });
}

export const conversationReader: Reader<null> = {
  start: () => null,
  read(record, _state, out) {
    const row = object(record.row);
    const conversation = object(JSON.parse(String(row.value)));
    out.note({
      cwd: string(row.key),
      model: string(object(conversation.model_info).model_id ?? conversation.model),
      createdAt: time(row.created_at),
      updatedAt: time(row.updated_at),
    });
    const summary = string(conversation.latest_summary) ?? string(list(conversation.latest_summary)[0]);
    if (summary) out.message({ role: 'system', parts: [noticePart('compaction', summary)] });
    const tasks: TaskState = {};
    for (const turn of list(conversation.history)) {
      // The oldest releases wrote pairs.
      const [user, assistant] = list(turn);
      readTurn(isObject(turn) ? turn : { user, assistant }, tasks, out);
    }
  },
};
