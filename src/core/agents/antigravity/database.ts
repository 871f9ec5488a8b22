// A conversation is a database of protobuf messages. The field numbers are those of the descriptors in Antigravity's program.
import { isUtf8 } from 'node:buffer';
import { type JsonObject, number, object, parseJson, string, time } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { compactionPart, contextPart, noticePart, reasoningPart, textPart } from '../toolkit/parts.ts';
import { bytesField, fieldsOf, nestedField, numberField, stringField } from '../toolkit/protobuf.ts';
import { blob, hasTable, type Row, selectRows } from '../toolkit/rows.ts';
import { callPart, modelName } from './steps.ts';

const STEP = {
  metadata: 5,
  userInput: 19,
  response: 20,
  errorMessage: 24,
  command: 28,
  checkpoint: 30,
  error: 31,
  systemMessage: 114,
};
const METADATA = { createdAt: 1, toolCall: 4, usage: 9 };
const USAGE = { model: 1, input: 2, output: 3, cacheWrite: 4, cacheRead: 5 };
const CALL = { id: 1, name: 2, arguments: 3 };
const INPUT = { query: 1, text: 2, images: 5 };
const RESPONSE = { text: 1, thinking: 3, calls: 7, shownText: 8 };
const CHECKPOINT = { intent: 4, summary: 5, title: 10 };
const GENERATION = { chatModel: 1, usage: 4, responseModel: 19, shownModel: 21 };
const TRAJECTORY = { workspaces: 1, parent: 5, workspaceUrls: 7 };
const EXIT_CODE = 6;
const CANCELLED_OR_FAILED: readonly unknown[] = [6, 7];

/** Where in a step its tool's output is. */
const OUTPUTS = [
  [28, 21, 1],
  [14, 4],
  [13, 3],
  [42, 5],
  [47, 3],
  [140, 2, 1],
];
/** The fields of a step that are not a tool's own, and the one that only repeats an edit. */
const NO_OUTPUT = new Set([5, 10, 31, 56, 133, 147, 148]);
const NESTING_LIMIT = 4;

/** Steps name their model by a number. Only the rows of whole requests, which are too large to keep, say what that is. */
function modelNames(db: Database): JsonObject {
  const names: Record<number, string | undefined> = {};
  if (!hasTable(db, 'gen_metadata')) return names;
  for (const { data } of db.iterate<{ data: unknown }>('SELECT data FROM gen_metadata')) {
    const model =
      data instanceof Uint8Array ? nestedField(Buffer.from(data), GENERATION.chatModel) : undefined;
    names[numberField(nestedField(model, GENERATION.usage), USAGE.model) ?? 0] ??=
      modelName(stringField(model, GENERATION.shownModel)) ?? stringField(model, GENERATION.responseModel);
  }
  return names;
}

export const conversationRows = (db: Database): Row[] => [
  ...selectRows(db, { table: 'trajectory_metadata_blob', where: 'true' }),
  { table: 'gen_metadata', id: 'models', row: {}, derived: modelNames(db) },
  ...selectRows(db, { table: 'steps', key: 'idx', where: 'true ORDER BY idx' }),
];

/** Every text in a message whose layout is not known. */
function textsIn(value: number | Buffer, depth = 0): string[] {
  if (typeof value === 'number' || depth > NESTING_LIMIT) return [];
  const text = isUtf8(value) && value.toString();
  // A nested message nearly always has a control character: a small length, or a field's tag.
  if (text && !/^\n|[\0-\x08\x0e-\x1f]/.test(text)) return [text];
  return fieldsOf(value).flatMap(([, inner]) => textsIn(inner, depth + 1));
}

function outputOf(step: Buffer | undefined): string {
  const known = OUTPUTS.find(([field]) => nestedField(step, field!));
  if (known) return stringField(step, ...known) ?? '';
  return fieldsOf(step)
    .flatMap(([field, body]) => (NO_OUTPUT.has(field) ? [] : textsIn(body)))
    .join('\n');
}

const errorOf = (details: Buffer | undefined) => stringField(details, 2) ?? stringField(details, 1);

const promptParts = (input: Buffer): Part[] => [
  textPart(stringField(input, INPUT.text) ?? stringField(input, INPUT.query)),
  ...bytesField(input, INPUT.images).map((image): Part => ({
    type: 'image',
    data: stringField(image, 1),
    mediaType: stringField(image, 2),
  })),
];

const responseParts = (response: Buffer): Part[] => [
  reasoningPart(stringField(response, RESPONSE.thinking)),
  textPart(stringField(response, RESPONSE.text) ?? stringField(response, RESPONSE.shownText)),
  ...bytesField(response, RESPONSE.calls).map((call) =>
    callPart(
      stringField(call, CALL.id),
      stringField(call, CALL.name) ?? 'tool',
      object(parseJson(stringField(call, CALL.arguments))),
    ),
  ),
];

function noticeParts(step: Buffer | undefined): Part[] {
  const summary = stringField(step, STEP.checkpoint, CHECKPOINT.summary);
  const error = errorOf(nestedField(step, STEP.errorMessage, 3));
  const message = stringField(step, STEP.systemMessage, 1);
  if (summary) return [compactionPart(summary)];
  return error ? [noticePart('error', error)] : message ? [contextPart('system_message', message)] : [];
}

interface State {
  models: JsonObject;
}

function readStep(row: JsonObject, state: State, out: EntryWriter): void {
  const step = blob(row.step_payload);
  const metadata = nestedField(step, STEP.metadata) ?? blob(row.metadata);
  const usage = nestedField(metadata, METADATA.usage);
  const model = string(state.models[numberField(usage, USAGE.model) ?? -1]);
  const at = time(numberField(nestedField(metadata, METADATA.createdAt), 1));
  const place = { id: number(row.idx)?.toString(), time: at };
  const [input, response] = [nestedField(step, STEP.userInput), nestedField(step, STEP.response)];
  const callId = stringField(metadata, METADATA.toolCall, CALL.id);

  if (input) out.message({ ...place, role: 'user', parts: promptParts(input) });
  else if (response) out.message({ ...place, role: 'assistant', model, parts: responseParts(response) });
  else if (callId) {
    const error = errorOf(nestedField(step, STEP.error));
    const hasFailed =
      CANCELLED_OR_FAILED.includes(row.status) ||
      nestedField(step, STEP.errorMessage) ||
      numberField(nestedField(step, STEP.command), EXIT_CODE);
    const output = [outputOf(step), error].filter(Boolean).join('\n');
    out.result({ callId, output, isError: Boolean(hasFailed) || undefined });
  } else out.message({ ...place, role: 'system', parts: noticeParts(step) });

  const checkpoint = nestedField(step, STEP.checkpoint);
  const title = stringField(checkpoint, CHECKPOINT.title) ?? stringField(checkpoint, CHECKPOINT.intent);
  out.note({ suggestedTitle: title?.split('\n', 1)[0] });
  // The small requests that make titles are by a model that is named nowhere.
  if (response || model)
    out.usage({
      input: numberField(usage, USAGE.input),
      output: numberField(usage, USAGE.output),
      cacheRead: numberField(usage, USAGE.cacheRead),
      cacheWrite: numberField(usage, USAGE.cacheWrite),
      model,
      time: at,
    });
}

function readTrajectory(data: Buffer | undefined, out: EntryWriter): void {
  const url = stringField(data, TRAJECTORY.workspaces, 1) ?? stringField(data, TRAJECTORY.workspaceUrls);
  const parent = stringField(data, TRAJECTORY.parent);
  out.note({ cwd: pathOfUri(url), parent, relation: parent ? 'subagent' : undefined });
}

export const rowReader: Reader<State> = {
  start: () => ({ models: {} }),
  read({ table, row, derived }, state, out) {
    if (table === 'steps') readStep(object(row), state, out);
    else if (table === 'gen_metadata') state.models = object(derived);
    else readTrajectory(blob(object(row).data), out);
  },
};
