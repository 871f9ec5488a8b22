import { type JsonObject, number, object, objects, parseJson, string, time } from '../../base/json.ts';
import { type Part, textOf } from '../../session/model.ts';
import { keyOf } from '../../session/stub-fields.ts';
import type { Reader } from '../agent.ts';
import { chatParts } from '../toolkit/chat.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { compactionPart, contextPart, imagesIn, nameSet, noticePart, toolPart } from '../toolkit/parts.ts';
import { withoutCached } from '../toolkit/usage.ts';

const SILENT_BLOCKS = nameSet(
  'toolResponse toolConfirmationRequest actionRequired redactedThinking document frontendToolRequest',
);
const PLACEHOLDER_NAME = /^(?:CLI Session|ACP Session|New (?:Chat|session).{0,8})$/i;
/** What Goose has the model say after a summary. */
const AFTER_SUMMARY = /^(?:The previous message|Your context was compacted)/;

interface State {
  model?: string;
  hasLedger?: boolean;
  /** The key of the latest prompt, which a compaction may repeat. */
  prompt?: number;
  isAfterSummary?: boolean;
}

function callPart(block: JsonObject): Part {
  const { name, arguments: input } = object(object(block.toolCall).value);
  const { command, path, diff } = object(input);
  const file = string(path);
  return toolPart({
    callId: string(block.id),
    name: string(name) ?? 'tool',
    input,
    // The older editing tool also shows files, and takes a whole diff.
    files: file && command === 'view' ? [{ path: file, action: 'read' }] : undefined,
    diff: file && string(diff),
  });
}

function readResult(block: JsonObject, out: EntryWriter): void {
  const { status, value, error } = object(block.toolResult);
  const { content = value, isError } = object(value);
  // Output often comes twice, once for the model and once for the screen.
  const texts = new Set(
    objects(content).flatMap((item) => string(item.text ?? object(item.resource).text) ?? []),
  );
  const images = imagesIn(content);
  out.result({
    callId: string(block.id) ?? '',
    output: string(error) ?? [...texts].join('\n'),
    isError: status === 'error' || isError === true || undefined,
    images: images.length > 0 ? images : undefined,
  });
}

function partsOf(block: JsonObject, out: EntryWriter): Part[] {
  if (block.type === 'toolRequest') return [callPart(block)];
  if (block.type === 'error') return [noticePart('error', string(block.message) ?? 'Error')];
  if (string(block.msg)) return [noticePart('info', String(block.msg))];
  const parts = chatParts([block]);
  if (parts.length === 0 && !SILENT_BLOCKS.has(block.type)) out.unknown(block.type);
  return parts;
}

function readMessage({ role, content, created, metadata }: JsonObject, state: State, out: EntryWriter): void {
  const blocks = objects(content);
  for (const block of blocks) if (block.type === 'toolResponse') readResult(block, out);
  const { userVisible, steer, inference } = object(metadata);
  const parts = blocks.flatMap((block) => partsOf(block, out));
  const [at, text, wasAfterSummary] = [time(created), textOf(parts), state.isAfterSummary];
  state.isAfterSummary = userVisible === false && role === 'assistant' && AFTER_SUMMARY.test(text);
  if (userVisible === false) {
    const hidden = state.isAfterSummary ? compactionPart() : contextPart('injected', text);
    if (text) out.message({ role: 'system', time: at, parts: [hidden] });
  } else if (role === 'assistant') {
    const { resolvedModel, requestedModel } = object(inference);
    out.message({ role, time: at, parts, model: string(resolvedModel) ?? string(requestedModel) });
  } else if (role !== 'user') out.unknown(role);
  else if (parts.length > 0 && !(wasAfterSummary && keyOf(text) === state.prompt)) {
    state.prompt = keyOf(text);
    out.message({ role, time: at, parts, isInterjection: steer === true || undefined });
  }
}

/** SQLite's times are in UTC, and do not say so. */
const sqlTime = (value: unknown) => time(string(value)?.replace(/^(\S+) ([\d:.]+)$/, '$1T$2Z') ?? value);

const tokensOf = (row: JsonObject, prefix = '') => ({
  ...withoutCached(
    row[`${prefix}input_tokens`],
    row[`${prefix}cache_read_tokens`],
    row[`${prefix}cache_write_tokens`],
  ),
  output: number(row[`${prefix}output_tokens`]),
  cost: number(row[`${prefix}cost`]) || undefined,
});

/** Takes a row of `sessions`, or the first line of a log. */
function readSession(session: JsonObject, state: State, out: EntryWriter): void {
  const title = string(session.name) ?? string(session.description);
  const isSubagent = session.session_type === 'sub_agent';
  const parent = string(session.parent_session_id);
  out.note({
    cwd: string(session.working_dir),
    name: session.user_set_name ? title : undefined,
    suggestedTitle: title && PLACEHOLDER_NAME.test(title) ? undefined : title,
    model: state.model,
    createdAt: sqlTime(session.created_at),
    parent,
    relation: isSubagent ? 'subagent' : parent ? 'fork' : undefined,
    archived: Boolean(session.archived_at),
    scripted: Boolean(session.schedule_id) || ['scheduled', 'hidden'].includes(String(session.session_type)),
  });
  if (!state.hasLedger)
    out.usage({ ...tokensOf(session, 'accumulated_'), model: state.model, isTotal: true });
}

export const rowReader: Reader<State> = {
  start: () => ({}),
  read(record, state, out) {
    const row = object(record.row);
    if (record.table === 'messages') {
      const [content, metadata] = [parseJson(row.content_json), parseJson(row.metadata_json)];
      readMessage({ role: row.role, created: row.created_timestamp, content, metadata }, state, out);
    } else if (record.table === 'usage_ledger') {
      state.hasLedger = true;
      const isTotal = row.cost_source === 'carried_forward' || undefined;
      const model = string(row.model) ?? string(object(record.derived).model);
      out.usage({ ...tokensOf(row), model, time: time(row.created_timestamp), isTotal });
    } else {
      state.model = string(object(record.derived).model);
      readSession(row, state, out);
    }
  },
};

export const logReader: Reader<State> = {
  start: () => ({}),
  read: (record, state, out) => ('role' in record ? readMessage : readSession)(record, state, out),
};
