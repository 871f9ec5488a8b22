// The parts of Google's Gen AI API, which Gemini CLI and its descendants record.
import { flatText, isObject, type JsonObject, list, object, parseJson, string } from '../../base/json.ts';
import type { ImagePart, Part, ToolResult } from '../../session/model.ts';
import {
  blockText,
  contextPart,
  planPart,
  reasoningPart,
  textPart,
  toolPart,
  writtenPlanPart,
} from './parts.ts';

const INJECTED =
  /^\s*(?:<(session_context|hook_context|system-reminder|qwen:[\w-]+)>|(System): (?:Please continue|Potential loop|You (?:previously|successfully))|This is the (Gemini CLI|Qwen Code)\. We are setting up the context)/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\s*([^]*?)\s*<\/user_input>/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([^]*?)\n\nThe plan is stored at/;
const LISTED_ANSWERS = 'User has provided the following answers:\n';
const REFERENCED_FILES = /^\s*--- Content from referenced files ---/;
const SHELL_COMMAND = /^I ran the following shell command:\n```sh\n(.*?)\n```\s*(.*)$/s;

/** Content is a string, one part, or a list of either. */
export const genaiParts = (content: unknown): JsonObject[] =>
  (Array.isArray(content) ? list(content) : [content])
    .map((part) => (typeof part === 'string' ? { text: part } : part))
    .filter(isObject);

function imagesOf(parts: readonly JsonObject[]): ImagePart[] {
  return parts.flatMap((part): ImagePart[] => {
    const { mimeType, data, fileUri } = object(part.inlineData ?? part.fileData);
    const mediaType = string(mimeType);
    return mediaType?.startsWith('image/')
      ? [{ type: 'image', mediaType, data: string(data), path: string(fileUri) }]
      : [];
  });
}

function sortText(text: string): Part {
  const tag = INJECTED.exec(text)?.slice(1).find(Boolean);
  if (tag) return contextPart(tag, text);
  const hint = STEERING.exec(text)?.[1];
  if (hint) return textPart(hint);
  const [, command, output] = SHELL_COMMAND.exec(text) ?? [];
  return command ? toolPart({ name: 'shell', input: { command }, output }) : textPart(text);
}

/** Tells what was typed from what was sent along. `typed` is the agent's own record of that, if it has one. */
export function promptParts(content: unknown, typed = ''): Part[] {
  const sent = genaiParts(content);
  const texts = sent.flatMap((part) => string(part.text) ?? []);
  if (typed) {
    const added = texts.filter((text) => text !== typed).join('');
    return [textPart(typed), ...(added ? [contextPart('attached', added)] : []), ...imagesOf(sent)];
  }
  const filesAt = texts.findIndex((text) => REFERENCED_FILES.test(text));
  const files = filesAt < 0 ? [] : [contextPart('attached', texts.splice(filesAt).join(''))];
  return [...texts.map(sortText), ...files, ...imagesOf(sent)];
}

export function callPart(call: JsonObject): Part {
  const name = string(call.name) ?? 'tool';
  const args = object(call.args);
  if (name === 'write_todos' || name === 'todo_write') return planPart(args.todos);
  if (name === 'exit_plan_mode' && string(args.plan)) return writtenPlanPart(blockText(args.plan));
  return toolPart({ callId: string(call.id), name, input: call.args });
}

export function replyParts(content: unknown): Part[] {
  return genaiParts(content).flatMap((part) => {
    if (isObject(part.functionCall)) return [callPart(part.functionCall)];
    if (string(part.text)) return [part.thought ? reasoningPart(part.text) : textPart(part.text)];
    return imagesOf([part]);
  });
}

/** Answers to the agent's questions, and the reason for turning down its plan. */
export function typedInResult(name: unknown, output = ''): unknown[] {
  if (name === 'ask_user') return Object.values(object(object(parseJson(output)).answers));
  if (name === 'exit_plan_mode') return PLAN_FEEDBACK.exec(output)?.slice(1) ?? [];
  if (name !== 'ask_user_question' || !output.startsWith(LISTED_ANSWERS)) return [];
  return output.split(/\n\*\*[^\n*]+\*\*: /).slice(1);
}

/** `content` is what the model got, and `display` what the user saw. */
export function callResult(content: unknown, display: unknown): ToolResult {
  const parts = genaiParts(content);
  const replies = parts.map((part) => object(part.functionResponse));
  const images = imagesOf([...parts, ...replies.flatMap((reply) => genaiParts(reply.parts))]);
  const texts = [...replies.map((reply) => flatText(reply.response)), blockText(parts)];
  return {
    output: texts.filter(Boolean).join('\n') || string(display),
    isError: replies.some((reply) => object(reply.response).error !== undefined) || undefined,
    diff: string(object(display).fileDiff),
    images: images.length > 0 ? images : undefined,
  };
}
