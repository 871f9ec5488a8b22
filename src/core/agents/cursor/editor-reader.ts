// The editor calls a chat a composer, and each of its messages a bubble.
import { flatText, type JsonObject, list, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { TodoState } from '../toolkit/chat.ts';
import { fileDiff, replacementHunk } from '../toolkit/diffs.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  contextPart,
  noticePart,
  reasoningPart,
  textPart,
  toolPart,
  userOrSystem,
} from '../toolkit/parts.ts';
import { answersTo, callPart } from './editor-tools.ts';

interface State extends TodoState {
  model?: string;
}

const [CURRENT, ABANDONED] = [0, 1];
/** Older builds also record times that count from the editor's start. */
const EARLIEST = Date.UTC(2022, 0);

const modelNamed = (name: unknown) => (name === 'default' ? 'auto' : string(name));

function timeOf({ createdAt, timestamp, timingInfo }: JsonObject): number | undefined {
  const at = createdAt ?? timestamp ?? object(timingInfo).clientRpcSendTime;
  return typeof at === 'number' && at < EARLIEST ? undefined : time(at);
}

function promptParts(bubble: JsonObject): Part[] {
  const text = string(bubble.text) ?? '';
  if (bubble.isSimulatedMsg) return [contextPart('injected', text)];
  // The earliest chats have the attachments in the bubble itself.
  const { selections, terminalSelections, fileSelections, selectedImages } = object(bubble.context ?? bubble);
  return [
    textPart(text),
    ...objects(fileSelections)
      .flatMap(({ uri }) => pathOfUri(uri) ?? [])
      .map((file) => contextPart('file', file)),
    ...objects(selections).map((one) => contextPart('selection', flatText(one.text))),
    ...objects(terminalSelections).map((one) => contextPart('terminal', flatText(one.text))),
    ...objects(selectedImages).map(({ path }): Part => ({ type: 'image', path: string(path) })),
  ];
}

/** Before the editor had tools, a reply's block of code was applied to a file. */
const appliedPart = ({ path, content }: JsonObject) =>
  toolPart({
    name: 'edit',
    input: { path },
    diff: fileDiff(flatText(path), replacementHunk('', flatText(content))),
  });

function replyParts(bubble: JsonObject, { hunks, applied }: JsonObject, state: State): Part[] {
  const call = object(bubble.toolFormerData);
  return [
    reasoningPart(object(bubble.thinking).text),
    textPart(string(bubble.text) ?? bubble.rawText),
    ...(call.name ? [callPart(call, list(hunks).map(String), state)] : objects(applied).map(appliedPart)),
  ];
}

function readBubble(
  id: string,
  bubble: JsonObject,
  derived: JsonObject,
  state: State,
  out: EntryWriter,
): void {
  const place = { id, time: timeOf(bubble), order: derived.isAbandoned ? ABANDONED : CURRENT };
  state.model = modelNamed(object(bubble.modelInfo).modelName ?? bubble.modelType) ?? state.model;
  out.note({ cwd: pathOfUri(list(bubble.workspaceUris)[0]) });
  if (bubble.type === 1 || bubble.type === 'user') {
    const parts = promptParts(bubble);
    return void out.message({ ...place, role: userOrSystem(parts), parts });
  }
  if (bubble.type !== 2 && bubble.type !== 'ai') return out.unknown('bubble', String(bubble.type));
  const { model } = state;
  out.message({ ...place, role: 'assistant', model, parts: replyParts(bubble, derived, state) });
  out.interject(answersTo(object(bubble.toolFormerData)), { ...place, id: `${id}-answer` });
  const { inputTokens, outputTokens } = object(bubble.tokenCount);
  out.usage({ model, time: place.time, input: number(inputTokens), output: number(outputTokens) });
  const error = string(object(bubble.errorDetails).message);
  if (error)
    out.message({ ...place, id: `${id}-error`, role: 'system', parts: [noticePart('error', error)] });
}

function readChat(chat: JsonObject, state: State, out: EntryWriter): void {
  out.rewind({ order: ABANDONED });
  const parent = string(object(chat.subagentInfo).parentComposerId);
  const [billed] = Object.keys(object(chat.usageData));
  out.note({
    name: string(chat.name ?? chat.chatTitle),
    createdAt: time(chat.createdAt),
    updatedAt: time(chat.lastUpdatedAt ?? chat.lastSendTime ?? chat.createdAt),
    model: state.model ?? modelNamed(object(chat.modelConfig).modelName ?? billed),
    branch: string(chat.createdOnBranch),
    parent,
    relation: parent ? 'subagent' : undefined,
    isInTurn: chat.status === 'generating',
  });
}

export const editorReader: Reader<State> = {
  version: 2,
  start: () => ({}),
  read({ table, id, row, derived }, state, out) {
    if (table === 'chats') readChat(object(row), state, out);
    else if (object(derived).isDamaged) throw new Error('The row is not JSON.');
    else readBubble(String(id), object(row), object(derived), state, out);
  },
};
