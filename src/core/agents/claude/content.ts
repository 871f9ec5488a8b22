// The content blocks of Claude Code's rows, as parts.
import { type JsonObject, list, object, objects, string } from '../../base/json.ts';
import type { ResultEntry } from '../../session/entries.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import {
  blockText,
  contextPart,
  planPart,
  reasoningPart,
  textPart,
  toolPart,
  writtenPlanPart,
} from '../toolkit/parts.ts';
import { userTextParts } from './prompts.ts';

function imagePart(block: JsonObject): ImagePart {
  const source = object(block.source);
  return { type: 'image', mediaType: string(source.media_type), data: string(source.data) };
}

const blocksOf = (content: unknown): readonly JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objects(content);

/** The origins of text that no person sent. One that is not listed may be a person's, such as a chat channel. */
const MACHINE_ORIGINS = new Set<unknown>([
  'task-notification',
  'peer',
  'coordinator',
  'observer',
  'observer-activity',
  'auto-continuation',
]);

/** Takes a row or an attachment. */
export function isInjected({ isMeta, promptSource, origin }: JsonObject): boolean {
  const { kind, asUser } = object(origin);
  return (
    isMeta === true ||
    promptSource === 'system' ||
    MACHINE_ORIGINS.has(kind) ||
    (kind === 'plugin' && asUser !== true)
  );
}

export function userParts(content: unknown, isContext = false): Part[] {
  const parts: Part[] = [];
  for (const block of blocksOf(content)) {
    const text = block.type === 'text' ? string(block.text) : undefined;
    if (block.type === 'image' && !isContext) parts.push(imagePart(block));
    else if (text && isContext) parts.push(contextPart('injected', text));
    else if (text) for (const part of userTextParts(text)) parts.push(part);
  }
  return parts;
}

function callPart(block: JsonObject): Part {
  const name = string(block.name) ?? 'tool';
  const input = object(block.input);
  if (name === 'TodoWrite') return planPart(input.todos);
  if (name === 'ExitPlanMode' && string(input.plan)) return writtenPlanPart(blockText(input.plan));
  return toolPart({ callId: string(block.id), name, input: block.input });
}

export function replyParts(content: unknown): Part[] {
  const parts: Part[] = [];
  for (const block of blocksOf(content)) {
    if (block.type === 'text') parts.push(textPart(block.text));
    else if (block.type === 'thinking') parts.push(reasoningPart(block.thinking));
    else if (block.type === 'tool_use' || block.type === 'server_tool_use') parts.push(callPart(block));
  }
  return parts;
}

export function attachmentParts(attachment: JsonObject): Part[] {
  switch (attachment.type) {
    case 'queued_command':
      return userParts(
        attachment.prompt,
        (attachment.commandMode ?? 'prompt') !== 'prompt' || isInjected(attachment),
      );
    case 'file':
      return [
        contextPart(
          string(attachment.filename) ?? 'file',
          string(object(object(attachment.content).file).content) ?? '',
        ),
      ];
    default:
      return [];
  }
}

function unifiedDiff(details: JsonObject): string | undefined {
  const hunks = objects(details.structuredPatch).map((hunk) => {
    const from = `${Number(hunk.oldStart)},${Number(hunk.oldLines)}`;
    const to = `${Number(hunk.newStart)},${Number(hunk.newLines)}`;
    return [`@@ -${from} +${to} @@`, ...list(hunk.lines)].join('\n');
  });
  const file = string(details.filePath);
  return hunks.length > 0 ? `--- ${file}\n+++ ${file}\n${hunks.join('\n')}` : undefined;
}

export const SPILLED = '<persisted-output>';

// The recorded path is absolute, and the store may have moved since. No segment may start with a dot.
const OUTPUT_FILE = /[\\/](projects(?:[\\/][\w-]+){2}[\\/]tool-results[\\/][\w-]+\.\w+)/;

export const isResult = (block: JsonObject) => block.type === 'tool_result';

export function toolResults(content: unknown, toolUseResult: unknown): Omit<ResultEntry, 'kind'>[] {
  const details = object(toolUseResult);
  return objects(content)
    .filter(isResult)
    .map((block) => {
      const output = blockText(block.content);
      const images = objects(block.content).filter((item) => item.type === 'image');
      const spilledTo =
        output.startsWith(SPILLED) && (string(details.persistedOutputPath) ?? output.slice(0, 1000));
      return {
        callId: string(block.tool_use_id) ?? '',
        output,
        isError: block.is_error === true || undefined,
        diff: unifiedDiff(details),
        images: images.length > 0 ? images.map(imagePart) : undefined,
        subagent: string(details.agentId),
        outputFile: spilledTo ? OUTPUT_FILE.exec(spilledTo)?.[1]?.replaceAll('\\', '/') : undefined,
      };
    });
}
