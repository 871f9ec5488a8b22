// The payloads of Codex's rows, as parts.
import {
  flatText,
  isObject,
  type JsonObject,
  list,
  number,
  object,
  objects,
  parseJson,
  string,
} from '../../base/json.ts';
import type { ResultEntry } from '../../session/entries.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import type { Skim } from '../agent.ts';
import { splitInjected } from '../toolkit/injected.ts';
import {
  blockText,
  contextPart,
  imageFromUrl,
  planPart,
  tagText,
  textPart,
  toolPart,
  userOrSystem,
} from '../toolkit/parts.ts';

const INJECTED =
  /^\s*(?:# (AGENTS\.md) instructions|<(environment_context|user_instructions|skill|permissions instructions)>|(Warning): (?:apply_patch was requested|The maximum number of unified exec|Your account was flagged))/;
const IMAGE_FRAME = /^<\/?image(?: name=.*)?>$/;

const imagesOf = (content: unknown): ImagePart[] =>
  objects(content)
    .filter((block) => string(block.image_url))
    .map((block) => imageFromUrl(blockText(block.image_url)));

/** Sorts the blocks of a `user` item. The oldest rollouts give the folder only here. */
export function messageParts(content: unknown): { typed: Part[]; injected: Part[]; cwd?: string } {
  const typed: Part[] = [];
  const injected: Part[] = [];
  let cwd: string | undefined;
  for (const block of typeof content === 'string' ? [content] : list(content)) {
    const text = blockText(block);
    const found = INJECTED.exec(text);
    const label = found?.[1] ?? found?.[2] ?? found?.[3];
    if (label === 'environment_context') cwd = tagText(text, 'cwd');
    if (label) injected.push(contextPart(label, text));
    if (label || !text || IMAGE_FRAME.test(text)) continue;
    const pieces = splitInjected(textPart(text));
    if (userOrSystem(pieces) === 'user') typed.push(textPart(text));
    else for (const piece of pieces) injected.push(piece);
  }
  return { typed: typed.concat(imagesOf(content)), injected, cwd };
}

export function callPart(item: JsonObject): Part {
  const name = string(item.name) ?? blockText(item.type).replace(/_call$/, '');
  const input =
    parseJson(item.arguments) ?? item.arguments ?? item.input ?? item.action ?? item.revised_prompt;
  if (name === 'update_plan') return planPart(object(input).plan);
  return toolPart({ callId: string(item.call_id), name, input });
}

const COMMAND_HEADER =
  /^(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines)\b.*\n)+Output:(?:\n|$)/;
const TELLING_LINE = /^(?:(?:Exit code:|Process exited with code) (?!0$)|Process running ).*\n/m;

/** Codex puts its bookkeeping before a command's output. Only a failure, or that it still runs, is worth reading. */
function withoutHeader(text: string): string {
  const header = COMMAND_HEADER.exec(text.slice(0, 300))?.[0];
  return header ? (TELLING_LINE.exec(header)?.[0] ?? '') + text.slice(header.length) : text;
}

export function toolResult(item: JsonObject): Omit<ResultEntry, 'kind'> {
  const text = blockText(item.output) || blockText(object(item.output).content);
  // Older shell calls wrap their output in JSON.
  const wrapped = object(text.startsWith('{"output":') ? parseJson(text) : undefined);
  const exitCode =
    number(object(wrapped.metadata).exit_code) ??
    /^(?:Exit code:|Process exited with code) (\d+)/m.exec(text.slice(0, 200))?.[1];
  const images = imagesOf(item.output);
  return {
    callId: string(item.call_id) ?? '',
    output: typeof wrapped.output === 'string' ? wrapped.output : withoutHeader(text),
    isError: Number(exitCode ?? 0) !== 0 || undefined,
    images: images.length > 0 ? images : undefined,
  };
}

export const resultSkim: Skim = {
  opening: /_output",/,
  // Answers to the agent's questions are read in a skeleton too.
  output: /[{,]"(?:output|content|text|image_url)":"(?!\{\\"answers)/g,
  holdsOnlyResults: ({ type, payload }) =>
    type === 'response_item' && string(object(payload).type)?.endsWith('_output') === true,
};

function changeDiff([file, change]: [string, unknown]): string {
  const { type, content, unified_diff } = object(change);
  const whole = blockText(content)
    .trimEnd()
    .replace(/^/gm, type === 'delete' ? '-' : '+');
  return `--- ${file}\n+++ ${file}\n${string(unified_diff) ?? whole}`;
}

/** A finished call as the `item_completed` event has it. */
export function completedToolPart(item: JsonObject): Part | undefined {
  const isError = item.status === 'failed' || undefined;
  switch (item.type) {
    case 'CommandExecution':
      return toolPart({
        name: 'shell',
        input: { command: list(item.command).at(-1) },
        output: string(item.aggregated_output),
        isError,
      });
    case 'FileChange': {
      const changes = Object.entries(object(item.changes));
      const files = changes.map(([path]) => ({ path, action: 'edit' as const }));
      return toolPart({
        name: 'apply_patch',
        files,
        diff: changes.map(changeDiff).join('\n'),
        output: string(item.stdout),
        isError,
      });
    }
    case 'McpToolCall': {
      const output = isObject(item.result) ? blockText(item.result.content) : flatText(item.error);
      return toolPart({
        name: `${string(item.server)}.${string(item.tool)}`,
        input: item.arguments,
        output,
        isError,
      });
    }
    default:
      return undefined;
  }
}
