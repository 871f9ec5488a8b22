// The content blocks of Claude Code's rows, as parts.
import { type JsonObject, list, object, objects, string } from '../../base/json.ts';
import type { ResultEntry } from '../../session/entries.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import type { Skim } from '../agent.ts';
import {
  blockText,
  contextPart,
  noticePart,
  planPart,
  reasoningPart,
  tagText,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';

const INJECTED_TAG =
  /^\s*<(system-reminder|ide_[a-z_]+|task-notification|teammate-message|user-prompt-submit-hook|session-start-hook|local-command-caveat|user-memory-input)[ >]/;
const COMMAND_TAG =
  /^\s*<(command-name|command-message|local-command-std(?:out|err)|bash-input|bash-std(?:out|err))>/;
const OLD_SUMMARY = 'This session is being continued from a previous conversation';

function commandPart(text: string, tag: string): Part {
  const inner = (name: string) => tagText(text, name) ?? '';
  if (tag === 'bash-input') return toolPart({ name: 'shell', input: { command: inner(tag) } });
  if (tag.startsWith('bash-'))
    return toolPart({ name: 'shell', output: inner('bash-stdout') + inner('bash-stderr') });
  if (tag.startsWith('local-')) return noticePart('info', inner(tag));
  return noticePart('command', `${inner('command-name')} ${inner('command-args')}`.trim());
}

/** Injected blocks may stand in front of what was typed, in the same string. */
function userTextParts(whole: string): Part[] {
  const parts: Part[] = [];
  let text = whole;
  for (let tag; (tag = INJECTED_TAG.exec(text)?.[1]);) {
    const close = text.indexOf(`</${tag}>`);
    const end = close < 0 || tag === 'task-notification' ? text.length : close + tag.length + 3;
    parts.push(contextPart(tag, text.slice(0, end)));
    text = text.slice(end).trimStart();
  }
  const command = COMMAND_TAG.exec(text)?.[1];
  if (command) parts.push(commandPart(text, command));
  else if (text.startsWith('[Request interrupted')) parts.push(noticePart('interrupt', text));
  else if (text.startsWith('Stop hook feedback:')) parts.push(contextPart('hook', text));
  else if (text.startsWith(OLD_SUMMARY)) parts.push(noticePart('compaction', text));
  else if (text) parts.push(textPart(text));
  return parts;
}

function imagePart(block: JsonObject): ImagePart {
  const source = object(block.source);
  return { type: 'image', mediaType: string(source.media_type), data: string(source.data) };
}

const blocksOf = (content: unknown): readonly JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objects(content);

export function userParts(content: unknown, isInjected = false): Part[] {
  const parts: Part[] = [];
  for (const block of blocksOf(content)) {
    const text = block.type === 'text' ? string(block.text) : undefined;
    if (block.type === 'image' && !isInjected) parts.push(imagePart(block));
    else if (text && isInjected) parts.push(contextPart('injected', text));
    else if (text) for (const part of userTextParts(text)) parts.push(part);
  }
  return parts;
}

function callPart(block: JsonObject): Part {
  const name = string(block.name) ?? 'tool';
  const input = object(block.input);
  if (name === 'TodoWrite') return planPart(input.todos);
  if (name === 'ExitPlanMode' && string(input.plan))
    return { type: 'plan', text: blockText(input.plan), steps: [] };
  return toolPart({ callId: string(block.id), name, input: block.input });
}

export function replyParts(content: unknown): Part[] {
  const parts: Part[] = [];
  for (const block of blocksOf(content)) {
    if (block.type === 'text') parts.push(textPart(block.text));
    else if (block.type === 'thinking') parts.push(reasoningPart(block.thinking));
    else if (block.name === 'TaskCreate') parts.push(planPart([block.input]), callPart(block));
    else if (block.type === 'tool_use' || block.type === 'server_tool_use') parts.push(callPart(block));
  }
  return parts;
}

export function attachmentParts(attachment: JsonObject): Part[] {
  switch (attachment.type) {
    case 'queued_command':
      // A prompt typed during a tool call is recorded nowhere else.
      return userParts(
        attachment.prompt,
        (attachment.commandMode ?? 'prompt') !== 'prompt' || attachment.isMeta === true,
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

const SPILLED = '<persisted-output>';

// The recorded path is absolute, and the store may have moved since. No segment may start with a dot.
const OUTPUT_FILE = /[\\/](projects(?:[\\/][\w-]+){2}[\\/]tool-results[\\/][\w-]+\.\w+)/;

const isResult = (block: JsonObject) => block.type === 'tool_result';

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

/** `toolUseResult` repeats the output, and adds whole files. */
export const resultSkim: Skim = {
  opening: /"type":"tool_result"/,
  unread: /[{,]"(?:stdout|stderr|originalFile|base64|file":\{"filePath":"[^"\\]*","content)":"/g,
  // A string that starts with a tag, or with an escape of one, may name the file that it was spilled to.
  output: /[{,]"(?:stdout|stderr|originalFile|base64|oldString|newString|content|text|data)":"(?![<\\])/g,
  holdsOnlyResults({ type, message, isCompactSummary }) {
    const { content } = object(message);
    const isPlainResult = (block: JsonObject) =>
      isResult(block) && !blockText(block.content).startsWith(SPILLED);
    return (
      type === 'user' &&
      isCompactSummary !== true &&
      Array.isArray(content) &&
      objects(content).every(isPlainResult)
    );
  },
};
