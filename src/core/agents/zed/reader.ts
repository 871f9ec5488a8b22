// Threads of version 0.3 tag each message and block by its one key. Earlier ones have roles and segments.
import {
  flatText,
  isObject,
  type JsonObject,
  list,
  number,
  object,
  objects,
  string,
  time,
} from '../../base/json.ts';
import type { Part, Tokens } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { fileDiff } from '../toolkit/diffs.ts';
import { asFolders } from '../toolkit/editor-workspaces.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  noticePart,
  reasoningPart,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';

interface State {
  folders: string[];
}

const imagePart = (image: unknown): Part => ({
  type: 'image',
  mediaType: 'image/png',
  data: string(object(image).source),
});

/** A mention stands within the sentence, and brings the content of what it names. */
function promptParts(blocks: readonly JsonObject[]): Part[] {
  const attached: Part[] = [];
  let text = '';
  for (const { Text, Mention, Image } of blocks) {
    text += string(Text) ?? '';
    if (Image) attached.push(imagePart(Image));
    if (!isObject(Mention)) continue;
    const [kind = 'mention', target] = Object.entries(object(Mention.uri))[0] ?? [];
    const { name, abs_path: file, url } = object(target);
    const label = string(name ?? url) ?? string(file)?.split(/[\\/]/).at(-1) ?? kind;
    text += `@${label}`;
    attached.push(contextPart(label, string(Mention.content) ?? ''));
  }
  return [textPart(text), ...attached];
}

/** The model names a file by a path that starts with the name of one of the project's folders. */
function inProject(file: string, { folders }: State): string {
  const [first = '', ...rest] = file.split(/[\\/]/);
  const folder = folders.find((one) => one.split(/[\\/]/).at(-1) === first);
  return folder ? [folder, ...rest].join(folder.includes('\\') ? '\\' : '/') : file;
}

function callPart({ id, name, input }: JsonObject, state: State): Part {
  const part = toolPart({
    callId: string(id),
    name: string(name) ?? 'tool',
    input: object(input).Json ?? input,
  });
  const files = part.name === 'create_directory' ? undefined : part.files;
  return { ...part, files: files?.map((use) => ({ ...use, path: inProject(use.path, state) })) };
}

function readResult(
  { tool_use_id: id, is_error: isError, content, output }: JsonObject,
  out: EntryWriter,
): void {
  const blocks = [content].flat();
  const { diff, input_path: file } = object(object(output).Success ?? output);
  out.result({
    callId: string(id) ?? '',
    output: blockText(blocks.map((block) => object(block).Text ?? block)),
    isError: isError === true || undefined,
    diff: string(diff) && fileDiff(flatText(file), [flatText(diff)]),
  });
}

function replyPart({ Text, Thinking, ToolUse }: JsonObject, state: State): Part {
  if (ToolUse) return callPart(object(ToolUse), state);
  return Thinking ? reasoningPart(object(Thinking).text) : textPart(Text);
}

function readEarlierMessage(message: JsonObject, state: State, out: EntryWriter): void {
  const { role, segments, text, context, is_hidden: isHidden } = message;
  const said = objects(segments ?? [{ text }]).map((one) =>
    (one.type === 'thinking' ? reasoningPart : textPart)(one.text),
  );
  if (role === 'assistant')
    out.message({
      role,
      parts: [...said, ...objects(message.tool_uses).map((call) => callPart(call, state))],
    });
  else if (role !== 'user' || isHidden)
    out.message({ role: 'system', parts: [contextPart('injected', blockText(segments))] });
  else
    out.message({
      role,
      parts: string(context) ? [...said, contextPart('attached', flatText(context))] : said,
    });
}

function readMessage(message: JsonObject, state: State, out: EntryWriter): void {
  const { User, Agent, Compaction, role } = message;
  if (role) readEarlierMessage(message, state, out);
  else if (User) out.message({ role: 'user', parts: promptParts(objects(object(User).content)) });
  else if (Agent)
    out.message({
      role: 'assistant',
      parts: objects(object(Agent).content).map((block) => replyPart(block, state)),
    });
  else if (Compaction) out.message({ role: 'system', parts: [compactionPart(object(Compaction).Summary)] });
  else if ('Resume' in message) out.message({ role: 'system', parts: [noticePart('command', 'Continue')] });
  else out.unknown(Object.keys(message)[0]);
  for (const result of valuesOf(object(Agent ?? message).tool_results)) readResult(result, out);
}

/** Of a list, or of an object by id. */
const valuesOf = (value: unknown) => objects(isObject(value) ? Object.values(value) : value);

const tokensOf = (usage: JsonObject): Partial<Tokens> => ({
  input: number(usage.input_tokens),
  output: number(usage.output_tokens),
  cacheRead: number(usage.cache_read_input_tokens),
  cacheWrite: number(usage.cache_creation_input_tokens),
});

function readThread(row: JsonObject, out: EntryWriter): void {
  const thread = object(row.data);
  const { worktree_snapshots: worktrees, timestamp } = object(thread.initial_project_snapshot);
  const model = string(object(thread.model).model);
  const parent = string(row.parent_id ?? object(thread.subagent_context).parent_thread_id);
  const updatedAt = time(row.updated_at);
  out.note({
    name: row.summary === 'New Thread' ? undefined : string(row.summary),
    createdAt: time(timestamp ?? row.created_at),
    updatedAt,
    model,
    branch: string(object(objects(worktrees)[0]?.git_state).current_branch),
    parent,
    relation: parent ? 'subagent' : undefined,
  });
  // Some releases leave the total empty. They have only the last request of each turn.
  const total = tokensOf(object(thread.cumulative_token_usage));
  if (Object.values(total).some(Boolean))
    return out.usage({ ...total, model, time: updatedAt, isTotal: true });
  for (const usage of valuesOf(thread.request_token_usage))
    out.usage({ ...tokensOf(usage), model, time: updatedAt });
}

export const reader: Reader<State> = {
  start: () => ({ folders: [] }),
  read({ table, row }, state, out) {
    if (table === 'messages') return readMessage(object(row), state, out);
    if (table === 'threads') return readThread(object(row), out);
    state.folders = list(object(row).paths).map(String);
    out.note(asFolders(state.folders));
  },
};
