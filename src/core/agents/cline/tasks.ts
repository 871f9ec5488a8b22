// The tasks of Cline's extension before version 4, and of Roo Code and Kilo Code, which were made from it.
// One file has what the model was sent, and another what the user was shown, with each request's tokens.
import path from 'node:path';
import { type JsonObject, number, object, objects, parseJson, string, time } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import type { Reader, StoreFormat } from '../agent.ts';
import { CODE_EDITORS, inEditors } from '../toolkit/app-folders.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { textPart } from '../toolkit/parts.ts';
import { withoutCached } from '../toolkit/usage.ts';
import { Conversation } from './conversation.ts';

const SENT = 'api_conversation_history.json';
const SHOWN = 'ui_messages.json';

/** The files of a task, in an order that has each one's reader know what it needs from the others. */
const LINEAGES = {
  // Its messages to the model have no times.
  cline: { files: ['task_metadata.json', SHOWN, SENT], countsCacheAsInput: false },
  // Only its messages to the model name the model.
  roo: { files: [SENT, SHOWN, 'history_item.json'], countsCacheAsInput: true },
};

/** Ends the key of a task whose messages to the model are lost. It is a source of its own, so a kept whole one stays. */
const ONLY_SHOWN = '#shown';
const EMPTY_LIST_SIZE = 2;

interface State {
  isOnlyShown: boolean;
  /** Each change of model. */
  models: [since: number, model: string][];
  /** When a message was sent, by its index. */
  times: Record<number, number | undefined>;
}

const modelAt = ({ models }: State, at = Infinity) =>
  (models.findLast(([since]) => since <= at) ?? models[0])?.[1];

function noteModel(state: State, since: number | undefined, model: string | undefined): void {
  if (since && model && model !== state.models.at(-1)?.[1]) state.models.push([since, model]);
}

function readSent(messages: readonly JsonObject[], state: State, out: EntryWriter): void {
  const conversation = new Conversation(out, true);
  const listed = { ...state, models: [...state.models] };
  let at: number | undefined;
  for (const [index, message] of messages.entries()) {
    at = time(message.ts) ?? state.times[index] ?? at;
    conversation.read(message, index, { time: at, model: modelAt(listed, at) });
    // The reply's time may be the only one after the request's, so the model dates from the message before.
    if (message.role === 'user') noteModel(state, time(messages[index - 1]?.ts) ?? 1, conversation.model);
  }
  state.times = {};
}

/** The prompt or the reply that an event showed, if any. */
function readWords(event: JsonObject, isFirst: boolean, state: State, out: EntryWriter): void {
  const { say, ask, text, ts } = event;
  const at = time(ts);
  const { question, response } = object(ask && parseJson(text));
  const reply = say === 'text' || say === 'completion_result' ? text : (question ?? response);
  if (isFirst || say === 'user_feedback') out.message({ role: 'user', time: at, parts: [textPart(text)] });
  else out.message({ role: 'assistant', time: at, model: modelAt(state, at), parts: [textPart(reply)] });
}

/** `deleted_api_reqs` sums the requests that a rewind took back. */
const TOTALS: readonly unknown[] = ['deleted_api_reqs', 'subagent_usage'];

function readShown(
  events: readonly JsonObject[],
  state: State,
  out: EntryWriter,
  countsCacheAsInput: boolean,
): void {
  let sentIndex = -2;
  for (const event of events) {
    const at = time(event.ts);
    if (state.isOnlyShown) readWords(event, event === events[0], state, out);
    const isTotal = TOTALS.includes(event.say);
    if (event.say === 'api_req_started') {
      sentIndex = (number(event.conversationHistoryIndex) ?? sentIndex + 1) + 1;
      state.times[sentIndex] = at;
    } else if (sentIndex >= 0) state.times[sentIndex + 1] ??= at;
    if (event.say !== 'api_req_started' && !isTotal) continue;
    const { tokensIn, tokensOut, cacheReads, cacheWrites, cost } = object(parseJson(event.text));
    out.usage({
      ...withoutCached(tokensIn, cacheReads, cacheWrites),
      ...(!countsCacheAsInput && { input: number(tokensIn) }),
      output: number(tokensOut),
      cost: number(cost) || undefined,
      model: string(object(event.modelInfo).modelId) ?? modelAt(state, at),
      time: at,
      isTotal: isTotal || undefined,
    });
  }
  out.note({ createdAt: time(events[0]?.ts), updatedAt: time(events.at(-1)?.ts) });
}

function readDetails(
  details: JsonObject,
  state: State,
  out: EntryWriter,
  sessionId: (task: string) => string,
): void {
  for (const { ts, model_id } of objects(details.model_usage)) noteModel(state, time(ts), string(model_id));
  const parent = string(details.parentTaskId);
  out.note({
    cwd: string(details.workspace),
    updatedAt: time(details.ts),
    parent: parent && sessionId(parent),
    relation: parent ? 'subagent' : undefined,
  });
}

const taskReader = (countsCacheAsInput: boolean, sessionId: (task: string) => string): Reader<State> => ({
  version: 2,
  start: ({ key }) => ({ isOnlyShown: key.endsWith(ONLY_SHOWN), models: [], times: {} }),
  read(record, state, out) {
    const items = objects(record.items);
    if (items.some((item) => item.role)) readSent(items, state, out);
    else if (items.length > 0) readShown(items, state, out, countsCacheAsInput);
    else readDetails(record, state, out, sessionId);
  },
});

interface Extension {
  readonly lineage: keyof typeof LINEAGES;
  /** The ids under which it has been published, in lower case. */
  readonly ids: readonly [string, ...string[]];
  /** Where its terminal program keeps tasks. */
  readonly terminalFolder: (env: Env, home: string) => string;
  /** Set if a later release gives a task another id as it takes it over. */
  readonly sessionId?: (task: string) => string;
}

export function tasksOf({
  lineage,
  ids,
  terminalFolder,
  sessionId = (task) => task,
}: Extension): StoreFormat {
  const { files, countsCacheAsInput } = LINEAGES[lineage];
  const [usual, ...others] = ids.map((id) => inEditors(CODE_EDITORS, `globalStorage/${id}/tasks`));
  return {
    name: 'tasks',
    root: usual!.root,
    otherRoots: (env, home) => [
      ...usual!.otherRoots(env, home),
      ...others.flatMap(({ root, otherRoots }) => [root(env, home), ...otherRoots(env, home)]),
      path.join(terminalFolder(env, home), 'tasks'),
    ],
    discover: (scan) =>
      scan
        .list('')
        .folders.map((id) =>
          scan.source(
            (scan.stat(`${id}/${SENT}`)?.size ?? 0) > EMPTY_LIST_SIZE ? id : id + ONLY_SHOWN,
            sessionId(id),
            files.map((name) => `${id}/${name}`),
          ),
        )
        .filter(({ size }) => size > 0),
    open: (scan, { paths }) => ({
      logs: paths.filter((file) => scan.stat(file)).map((file) => ({ path: file, shape: 'document' })),
    }),
    reader: taskReader(countsCacheAsInput, sessionId),
  };
}
