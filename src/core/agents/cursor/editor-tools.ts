// A tool call in the editor: `rawArgs` are the model's, `params` the editor's form of them, and both are JSON text.
import { flatText, type JsonObject, list, object, objects, parseJson, string } from '../../base/json.ts';
import type { FileUse, Part } from '../../session/model.ts';
import { chatCall, type TodoState } from '../toolkit/chat.ts';
import { fileDiff } from '../toolkit/diffs.ts';
import { planPart, toolPart, writtenPlanPart } from '../toolkit/parts.ts';

const MARKS: JsonObject = { added: '+', removed: '-', deleted: '-' };

export const fieldsIn = (value: unknown): JsonObject => object(parseJson(value) ?? value);

/** The lines of a diff that the call itself holds. Older calls have a space between a line's mark and its text. */
export function recordedHunks({ result, additionalData }: JsonObject): string[] {
  const lines = objects(object(object(additionalData).precomputedDiff).lines);
  if (lines.length > 0)
    return ['@@'].concat(
      lines.map(({ type, content }) => (string(MARKS[String(type)]) ?? ' ') + flatText(content)),
    );
  return objects(object(fieldsIn(result).diff).chunks).flatMap(({ diffString }) =>
    ['@@'].concat(
      flatText(diffString)
        .replace(/^([-+ ]) /gm, '$1')
        .split('\n'),
    ),
  );
}

function outputOf({ result, error }: JsonObject): string | undefined {
  const { modelVisibleErrorMessage } = fieldsIn(error);
  const { output, contents, markdown, resultForModel, diff, afterContentId } = fieldsIn(result);
  const text = string(modelVisibleErrorMessage ?? output ?? contents ?? markdown ?? resultForModel);
  return text ?? (diff || afterContentId ? undefined : string(flatText(parseJson(result) ?? result)));
}

function hasFailed({ status, userDecision, result }: JsonObject): boolean {
  const { exitCode, exitCodeV2, rejected } = fieldsIn(result);
  return (
    status === 'error' ||
    status === 'cancelled' ||
    userDecision === 'rejected' ||
    !!(exitCodeV2 ?? exitCode) ||
    !!rejected
  );
}

/** The editor's own arguments for a command also hold its parse tree and its sandbox. */
function inputOf({ rawArgs }: JsonObject, params: JsonObject): JsonObject {
  if (Object.keys(fieldsIn(rawArgs)).length > 0) return fieldsIn(rawArgs);
  const { command, cwd, commandDescription } = params;
  return command ? { command, workdir: string(cwd), description: commandDescription } : params;
}

/** `hunks` were worked out from the file's versions, for an edit that holds no diff. */
export function callPart(call: JsonObject, hunks: readonly string[], state: TodoState): Part {
  const name = string(call.name) ?? 'tool';
  const params = fieldsIn(call.params);
  const input = inputOf(call, params);
  if (name === 'todo_write') {
    const { finalTodos } = fieldsIn(call.result);
    return finalTodos ? planPart(finalTodos) : chatCall(call.toolCallId, name, input, state);
  }
  if (name === 'create_plan' && typeof input.plan === 'string') return writtenPlanPart(input.plan);

  const path = string(params.relativeWorkspacePath ?? params.targetFile);
  const action = name.startsWith('read_file')
    ? 'read'
    : /edit|write|replace|patch|delete/i.test(name) && 'edit';
  const files: FileUse[] | undefined = path && action ? [{ path, action }] : undefined;
  const lines = hunks.length > 0 ? hunks : recordedHunks(call);
  return toolPart({
    callId: string(call.toolCallId),
    name,
    input,
    files,
    output: outputOf(call),
    isError: hasFailed(call) || undefined,
    diff: lines.length > 0 ? fileDiff(path ?? '', lines) : undefined,
    subagent: string(object(call.additionalData).subagentComposerId),
  });
}

/** What a person chose or typed in answer to `ask_question`. Typed words may be only in the form's own state. */
export function answersTo({ name, params, result, additionalData }: JsonObject): unknown[] {
  if (name !== 'ask_question') return [];
  const questions = objects(fieldsIn(params).questions);
  return objects(fieldsIn(result).answers).flatMap(({ questionId, selectedOptionIds, freeformText }) => [
    ...objects(questions.find(({ id }) => id === questionId)?.options)
      .filter(({ id }) => list(selectedOptionIds).includes(id))
      .map(({ label }) => label),
    string(freeformText) ?? object(object(additionalData).freeformTexts)[String(questionId)],
  ]);
}
