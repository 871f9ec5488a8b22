import { isObject, type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  compactionPart,
  contextPart,
  interruptPart,
  noticePart,
  textPart,
  userOrSystem,
} from '../toolkit/parts.ts';
import { readReply } from './reply.ts';

const [CURRENT, UNDONE] = [0, 1];
/** The values of `modelState`. */
const [PENDING, CANCELLED, NEEDS_INPUT] = [0, 2, 4];
/** What the editor puts in the place of a prompt file's command. */
const PROMPT_FILE = /^((?:@\w+ )?)Follow instructions in \[([^\]\n]+)\.prompt\.md\]\(\S+\)\.\s*/;
const BARE_COMMAND = /^(?:@\w+ )?\/(?:clear|compact|help|fork)\s*$/;

/** The editor has stored an image's bytes in base64, and before that as an object with a key for each byte. */
function imageData(value: unknown): string | undefined {
  const { $base64, 0: firstByte } = object(value);
  if (typeof firstByte !== 'number') return string($base64);
  return Buffer.from(Object.values(object(value)) as number[]).toString('base64');
}

/** What the person attached. The editor adds the open file, instructions and the like by itself. */
function attachmentParts({ kind, id, name, value, mimeType, code }: JsonObject): Part[] {
  const label = string(name) ?? 'attachment';
  if (kind === 'image') return [{ type: 'image', mediaType: string(mimeType), data: imageData(value) }];
  if (kind === 'paste') return [contextPart(label, string(code) ?? '')];
  const file = (kind === 'file' || kind === 'directory') && pathOfUri(object(value).uri ?? value);
  return file && !string(id)?.startsWith('vscode.implicit') ? [contextPart(label, file)] : [];
}

function promptParts(request: JsonObject): Part[] {
  const text = string(request.message) ?? string(object(request.message).text) ?? '';
  if (request.isSystemInitiated || request.requestHiddenFromTranscript)
    return [contextPart(string(request.systemInitiatedLabel) ?? 'injected', text)];
  // A button such as Continue sends a request with its own words.
  if (request.confirmation || BARE_COMMAND.test(text)) return [noticePart('command', text)];
  const typed = text.replace(
    PROMPT_FILE,
    (found, agent: string, name: string) => `${agent}/${name}${found === text ? '' : ' '}`,
  );
  return [textPart(typed), ...objects(object(request.variableData).variables).flatMap(attachmentParts)];
}

/** Some results name the model only as the panel shows it: `Grok Code Fast 1 (Preview) • 1x`. */
const shownModel = (details: unknown) =>
  /^([^•(]+)(?:\(.*\) )?•/
    .exec(string(details) ?? '')?.[1]
    ?.trim()
    .toLowerCase()
    .replaceAll(' ', '-');

/** The chosen model is `vendor/name`. Where that is `auto`, the result says which one answered. */
function modelOf(
  { modelId, result }: JsonObject,
  { toolCallRounds, resolvedModel }: JsonObject,
): string | undefined {
  const chosen = string(modelId)?.replace(/^[^/]*\//, '');
  if (chosen && chosen !== 'auto') return chosen;
  return (
    string(objects(toolCallRounds).at(-1)?.modelId) ??
    string(resolvedModel) ??
    shownModel(object(result).details) ??
    chosen
  );
}

/** Without `modelTotals`, output is counted for the whole turn, but input only for its last call to the model. */
function readUsage(request: JsonObject, metadata: JsonObject, out: EntryWriter): void {
  const totals = objects(request.modelTotals);
  for (const { model, inputTokens, cachedTokens, outputTokens } of totals) {
    const [all = 0, cacheRead = 0] = [number(inputTokens), number(cachedTokens)];
    const input = all >= cacheRead ? all - cacheRead : all;
    out.usage({ model: string(model), input, cacheRead, output: number(outputTokens), isTotal: true });
  }
  if (totals.length > 0) return;
  const usage = object(object(request.result).usage);
  out.usage({
    model: modelOf(request, metadata),
    input: number(request.promptTokens ?? metadata.promptTokens ?? usage.promptTokens),
    output: number(request.completionTokens ?? metadata.outputTokens ?? usage.completionTokens),
  });
}

function endingParts({ result, modelState, isCanceled }: JsonObject): Part[] {
  const error = string(object(object(result).errorDetails).message);
  if (isCanceled === true || object(modelState).value === CANCELLED || error === 'Canceled')
    return [interruptPart()];
  return error ? [noticePart('error', error)] : [];
}

function readRequest(id: string, request: JsonObject, order: number, out: EntryWriter): void {
  const { timings, metadata: given } = object(request.result);
  const metadata = object(given);
  const { value: state, completedAt } = object(request.modelState);
  const isInTurn = (state === PENDING || state === NEEDS_INPUT) && !isObject(request.result);
  const startedAt = time(request.timestamp);
  const endedAt = time(completedAt) ?? time((startedAt ?? NaN) + (number(object(timings).totalElapsed) ?? 0));
  const place = { id, order, time: startedAt };

  const prompt = promptParts(request);
  out.message({ ...place, role: userOrSystem(prompt), parts: prompt });
  const summary = object(objects(metadata.summaries).at(-1) ?? metadata.summary).text;
  if (summary)
    out.message({ ...place, id: `${id}-summary`, role: 'system', parts: [compactionPart(summary)] });
  readReply(request, { ...place, model: modelOf(request, metadata) }, { isInTurn, endedAt }, out);
  readUsage(request, metadata, out);
  out.message({ id: `${id}-end`, order, time: endedAt, role: 'system', parts: endingParts(request) });
  if (order === CURRENT) out.note({ isInTurn, approval: state === NEEDS_INPUT ? 'asked' : 'none' });
}

/** Going back to a checkpoint hides the requests after it. One with `afterUndoStop` is hidden only in part. */
const isHidden = ({ shouldBeRemovedOnSend: removal }: JsonObject) =>
  isObject(removal) && !removal.afterUndoStop;

export const reader: Reader<null> = {
  version: 2,
  start: () => null,
  read({ table, id, row, derived }, _state, out) {
    const fields = object(row);
    if (table === 'requests')
      return readRequest(
        String(id),
        fields,
        object(derived).isUndone || isHidden(fields) ? UNDONE : CURRENT,
        out,
      );
    if (table === 'damaged') throw new Error('Part of the file could not be replayed.');
    out.rewind({ order: UNDONE });
    out.note({
      name: string(fields.customTitle),
      suggestedTitle: string(fields.computedTitle),
      createdAt: time(fields.creationDate),
      updatedAt: time(fields.lastMessageDate),
      cwd: pathOfUri(fields.workingDirectory),
      branch: string(object(fields.repoData).localBranch),
    });
  },
};
