// The data of Copilot CLI's events, as parts.
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { ResultEntry } from '../../session/entries.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import { blockText, contextPart, planPart, textPart, toolPart, writtenPlanPart } from '../toolkit/parts.ts';

const IMAGE_FILE = /\.(?:png|jpe?g|gif|webp)$/i;
const CHECKBOX = /^[ \t]*[-*] \[(.)\] (.+)$/gm;

function imagesOf(items: unknown): ImagePart[] {
  return objects(items).flatMap((item): ImagePart[] => {
    const [mediaType, path] = [string(item.mimeType), string(item.path)];
    const isImage = mediaType?.startsWith('image/') ?? (item.type === 'image' || IMAGE_FILE.test(path ?? ''));
    return isImage
      ? [{ type: 'image', mediaType, data: string(item.data), path, link: string(item.assetId) }]
      : [];
  });
}

/** Newer versions record an image once, as an asset that messages and results refer to. */
export const assetImage = ({ mimeType, data }: JsonObject): ImagePart => ({
  type: 'image',
  mediaType: string(mimeType),
  data: string(data),
});

const TYPED_RESULT = /^(?:User (?:responded|selected): |The user rejected this tool call\. User feedback: )/;

/** An answer to `ask_user`, or the words of a refusal. */
export function typedInResult(output = ''): string[] {
  const preamble = TYPED_RESULT.exec(output)?.[0];
  return preamble ? [output.slice(preamble.length)] : [];
}

export function promptParts(data: JsonObject, inSubagent: boolean): Part[] {
  const text = blockText(data.content);
  const source = string(data.source) ?? 'user';
  const isTyped = source === 'user' || (inSubagent && source.startsWith('agent-'));
  if (!isTyped) return [contextPart(source, text)];
  if (data.isAutopilotContinuation === true) return [contextPart('autopilot', text)];
  if (text.startsWith('<skill-context')) return [contextPart('skill', text)];
  return [textPart(text), ...imagesOf(data.attachments)];
}

/** From a request, or from the start of an execution. */
export function callPart(call: JsonObject): Part {
  const name = string(call.name ?? call.toolName) ?? 'tool';
  const input = parseJson(call.arguments) ?? call.arguments;
  const todos = name === 'update_todo' ? [...blockText(object(input).todos).matchAll(CHECKBOX)] : [];
  if (todos.length > 0)
    return planPart(
      todos.map(([, mark, text]) => ({ text, status: mark === ' ' ? 'pending' : 'completed' })),
    );
  const plan = name === 'exit_plan_mode' && string(object(input).summary);
  if (plan) return writtenPlanPart(plan);
  return toolPart({ callId: string(call.toolCallId), name, input });
}

export function toolResult(data: JsonObject): Omit<ResultEntry, 'kind'> {
  const result = object(data.result);
  const detail = blockText(result.detailedContent).trimStart();
  const images = imagesOf(result.binaryResultsForLlm ?? result.contents);
  // A file that was only viewed is shown as a diff too, with no changed line.
  const isDiff = detail.startsWith('diff --git') && /^(?!\+\+\+ |--- )[+-]/m.test(detail);
  return {
    callId: string(data.toolCallId) ?? '',
    output:
      blockText(result.content ?? result.text_result_for_llm ?? data.result) ||
      string(object(data.error).message ?? data.error),
    isError: data.success === false || undefined,
    diff: isDiff ? detail : undefined,
    images: images.length > 0 ? images : undefined,
  };
}
