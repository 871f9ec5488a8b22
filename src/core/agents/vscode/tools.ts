// A tool call is recorded twice: as the panel showed it, and, once the turn has ended, as the model made it.
// Only the second has its arguments and its result, and agents other than Copilot's own leave it out.
import {
  flatText,
  type JsonObject,
  list,
  object,
  objects,
  parseJson,
  string,
  time,
} from '../../base/json.ts';
import type { FileUse, Part, ToolPart } from '../../session/model.ts';
import { fileDiff, replacementHunk } from '../toolkit/diffs.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import { blockText, planPart, toolPart } from '../toolkit/parts.ts';

export interface ModelCall {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
  readonly output?: string;
  readonly time?: number;
}

/** The names that the panel and the model do not share, in the form of `bareName`. */
const MODEL_NAMES = new Map([
  ['findfiles', 'filesearch'],
  ['findtextinfiles', 'grepsearch'],
  ['listdirectory', 'listdir'],
  ['searchcodebase', 'semanticsearch'],
]);
const FAILURE =
  /^(?:ERROR\b|String replacement failed|Applying patch failed|The user (?:cancelled|chose to skip) the tool call)/;
const [DENIED, SKIPPED] = [0, 5];

const bareName = (name: string) => name.replace(/^copilot_|_/g, '').toLowerCase();

/** A string, or Markdown as `{ value }`. */
export const markdownText = (value: unknown): string => string(value) ?? string(object(value).value) ?? '';

/** Most results are a tree of prompt elements, with the text in its leaves. */
function renderedText(nodes: readonly JsonObject[], text = ''): string {
  for (const { text: own, children, lineBreakBefore } of nodes) {
    if (typeof own !== 'string') text = renderedText(objects(children), text);
    else text += lineBreakBefore && text && !text.endsWith('\n') ? `\n${own}` : own;
  }
  return text;
}

const resultText = (result: unknown) =>
  blockText(
    objects(object(result).content).map(
      ({ value }) => string(value) ?? renderedText([object(object(value).node)]),
    ),
  );

export const modelCalls = ({ toolCallRounds, toolCallResults }: JsonObject): ModelCall[] =>
  objects(toolCallRounds).flatMap((round) =>
    objects(round.toolCalls).map((call) => ({
      // The model's own id is followed by a counter.
      id: string(call.id)?.replace(/__vscode-\d+$/, '') ?? '',
      name: string(call.name) ?? 'tool',
      input: parseJson(call.arguments) ?? call.arguments,
      output: string(resultText(object(toolCallResults)[String(call.id)])),
      time: time(round.timestamp),
    })),
  );

/** Takes the call that the panel showed out of `waiting`. Before 2026 the two had different ids. */
export function takeCall(waiting: ModelCall[], shown: JsonObject): ModelCall | undefined {
  const name = bareName(string(shown.toolId) ?? '?');
  let at = waiting.findIndex(({ id }) => id === shown.toolCallId);
  if (at < 0 && !shown.subAgentInvocationId && !shown.fromSubAgent)
    at = waiting.findIndex((call) => bareName(call.name).startsWith(MODEL_NAMES.get(name) ?? name));
  return at < 0 ? undefined : waiting.splice(at, 1)[0];
}

const todoPart = (todos: unknown) =>
  planPart(
    objects(todos).map(({ title, status }) => ({ text: title, status: string(status)?.replace('-', '_') })),
  );

/** For the tools whose arguments no other agent's resemble. */
function editsIn(name: string, fields: JsonObject): Pick<ToolPart, 'files' | 'diff'> | undefined {
  const hunks = new Map<string, string[]>();
  const add = (file: unknown, before: unknown, after: unknown) => {
    if (typeof file !== 'string') return;
    hunks.set(file, (hunks.get(file) ?? []).concat(replacementHunk(flatText(before), flatText(after))));
  };
  for (const one of objects(fields.replacements)) add(one.filePath, one.oldString, one.newString);
  if (/^(?:insert_edit_into|edit_notebook)_file$/.test(name))
    add(fields.filePath, '', fields.code ?? fields.newCode);
  if (hunks.size === 0) return undefined;
  return {
    files: Array.from(hunks.keys(), (path) => ({ path, action: 'edit' })),
    diff: Array.from(hunks, ([file, lines]) => fileDiff(file, lines)).join('\n'),
  };
}

function hasFailed({ isConfirmed, resultDetails, toolSpecificData }: JsonObject): boolean {
  const { type } = object(isConfirmed);
  const { exitCode } = object(object(toolSpecificData).terminalCommandState);
  return (
    isConfirmed === false ||
    type === DENIED ||
    type === SKIPPED ||
    !!object(resultDetails).isError ||
    !!exitCode
  );
}

function shownCommand({ toolSpecificData }: JsonObject): string | undefined {
  const { commandLine, command } = object(toolSpecificData);
  return string(object(commandLine).userEdited ?? object(commandLine).original ?? command);
}

/** What the panel showed comes first, so that a call does not read as rewritten when its turn ends. */
export function calledPart({ id, name, input, output }: ModelCall, shown: JsonObject = {}): Part {
  const fields = object(input);
  if (name === 'manage_todo_list' && fields.todoList) return todoPart(fields.todoList);
  const isError = hasFailed(shown) || FAILURE.test(output ?? '') || undefined;
  const command = shownCommand(shown);
  return toolPart({
    callId: id,
    name,
    input: command ? Object.assign({ command }, fields, { command }) : input,
    output: shownOutput(shown) ?? output,
    isError,
    ...editsIn(name, fields),
  });
}

function shownOutput({ resultDetails, toolSpecificData }: JsonObject): string | undefined {
  const { terminalCommandOutput, result, output: plain } = object(toolSpecificData);
  const { output } = object(resultDetails);
  const texts = objects(output).flatMap(({ isText, value }) => (isText ? value : []));
  return (
    string(output) ??
    string(blockText(texts)) ??
    string(object(terminalCommandOutput).text ?? result ?? plain)
  );
}

/** For a call that only the panel's record has. Its wording stands in for the arguments once these can no longer come. */
export function shownPart(shown: JsonObject, hasEnded: boolean): Part {
  const { todoList, input: plain } = object(shown.toolSpecificData);
  const command = shownCommand(shown);
  if (todoList) return todoPart(todoList);
  const name = string(shown.toolId) ?? 'tool';
  const description = hasEnded
    ? string(markdownText(shown.pastTenseMessage ?? shown.invocationMessage))
    : undefined;
  const uris = /read_?file|^read$/i.test(name)
    ? Object.values(object(object(shown.invocationMessage).uris))
    : [];
  return toolPart({
    callId: string(shown.toolCallId),
    name,
    input: command
      ? { command }
      : (parseJson(object(shown.resultDetails).input ?? plain) ?? (description && { description })),
    output: shownOutput(shown),
    isError: hasFailed(shown) || undefined,
    files: uris.flatMap((uri) => pathOfUri(uri) ?? []).map((path): FileUse => ({ path, action: 'read' })),
  });
}

/** What the editor wrote to a file. It has only the new text, which may have been streamed a line at a time. */
export function appliedPart(path: string, edits: unknown): Part {
  const pieces = objects(list(edits).flat()).flatMap(
    ({ text, edit }) => string(text ?? object(edit).text) ?? [],
  );
  const text = pieces.map((piece) => piece.replace(/^\r?\n|\r?\n$/g, '')).join('\n');
  const diff = text ? fileDiff(path, replacementHunk('', text)) : undefined;
  return toolPart({ name: 'edit', input: { path }, diff });
}
