// Kiro 2: an append-only log of events, and beside it a JSON file that describes the session.
import path from 'node:path';
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { blockText, noticePart, reasoningPart, textPart } from '../toolkit/parts.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { callParts, imagePart, readResult, type TaskState } from './content.ts';

const FOLDER = 'sessions/cli';

export const kiroHome: StoreFormat['root'] = (env, home) => env.KIRO_HOME || path.join(home, '.kiro');

function blockParts({ kind, data }: JsonObject, state: TaskState): Part[] {
  const fields = object(data);
  if (kind === 'text') return [textPart(data)];
  if (kind === 'thinking') return [reasoningPart(blockText(data))];
  if (kind === 'image') return [imagePart(fields)];
  return kind === 'toolUse' ? callParts(fields.toolUseId, fields.name, fields.input, state) : [];
}

function readDescription(session: JsonObject, out: EntryWriter): void {
  const state = object(session.session_state);
  const parent = string(session.parent_session_id);
  const model = string(object(object(state.rts_model_state).model_info).model_id);
  out.note({
    cwd: string(session.cwd),
    name: string(session.title),
    model,
    parent,
    relation: parent ? (session.session_created_reason === 'rewind' ? 'fork' : 'subagent') : undefined,
    createdAt: time(session.created_at),
    updatedAt: time(session.updated_at),
  });
  for (const turn of objects(object(state.conversation_metadata).user_turn_metadatas))
    out.usage({
      input: number(turn.input_token_count),
      output: number(turn.output_token_count),
      cacheRead: number(turn.cache_read_input_token_count),
      cacheWrite: number(turn.cache_write_input_token_count),
      model: string(turn.model) ?? model,
      time: time(turn.end_timestamp),
      isTotal: true,
    });
}

/** A reset names its target by the number of events before it. */
const reader: Reader<TaskState & { events: number; unanswered?: string }> = {
  start: () => ({ events: 0 }),
  read(event, state, out) {
    if (event.kind === undefined) return readDescription(event, out);
    const order = state.events++;
    const data = object(event.data);
    const blocks = objects(data.content);
    const { unanswered } = state;
    state.unanswered = undefined;
    for (const { kind, data: result } of blocks)
      if (kind === 'toolResult') readResult(object(result).toolUseId, object(result), out);
    const message = {
      id: string(data.message_id),
      order,
      time: time(object(data.meta).timestamp),
      parts: blocks.flatMap((block) => blockParts(block, state)),
    };
    switch (event.kind) {
      case 'Prompt':
        state.unanswered = out.message({ ...message, role: 'user' });
        return;
      case 'AssistantMessage':
        return void out.message({ ...message, role: 'assistant' });
      case 'Compaction':
        return void out.message({
          order,
          role: 'system',
          parts: [noticePart('compaction', blockText(data.summary))],
        });
      case 'CancelledPrompt':
        return unanswered ? out.rewind({ id: unanswered }) : undefined;
      case 'ResetTo':
        return out.rewind({ order: number(data.target_index) ?? order });
      case 'Clear':
        return out.rewind({ order: 0 });
      default:
        if (event.kind !== 'ToolResults') out.unknown(event.kind);
    }
  },
};

function* discover(scan: StoreScan): Iterable<Source> {
  const names = new Set(scan.list(FOLDER).files);
  for (const name of names) {
    const id = /^(.+)\.jsonl$/.exec(name)?.[1];
    const files = [name, `${id}.json`].filter((file) => names.has(file));
    if (id) yield { key: id, id, ...scan.measure(files.map((file) => `${FOLDER}/${file}`)) };
  }
}

export const eventLogs: StoreFormat = {
  name: 'event-logs',
  root: kiroHome,
  discover,
  open: (_scan, { paths }) => ({
    logs: paths.map((file, at) => ({ path: file, shape: at === 0 ? 'lines' : 'document' })),
  }),
  sideFiles: (scan, { id }) => scan.walk(`${FOLDER}/${id}`),
  reader,
};
