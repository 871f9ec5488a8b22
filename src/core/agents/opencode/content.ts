// The parts of OpenCode's messages. Version 2 renamed fields and tools but kept their meaning.
import { type JsonObject, object, objects, string } from '../../base/json.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import {
  blockText,
  contextPart,
  imageFromUrl,
  noticePart,
  nameSet,
  planPart,
  quotedAnswers,
  reasoningPart,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';

/** Base64 by hash: what version 2 stores beside a message instead of inside it. */
export type Blobs = ReadonlyMap<string, string>;

export function attachmentPart(file: JsonObject, blobs: Blobs): Part {
  const url = string(file.url ?? file.uri) ?? '';
  const name = string(file.filename ?? file.name);
  const mediaType = string(file.mime);
  if (!mediaType?.startsWith('image/'))
    return contextPart(name ?? 'file', url.startsWith('data:') ? '' : url);
  const stored = [...blobs].find(([hash]) => JSON.stringify(file).includes(hash))?.[1];
  const data = stored ?? string(file.data);
  return data ? { type: 'image', mediaType, data } : { ...imageFromUrl(url), mediaType };
}

export const errorText = (error: unknown): string | undefined =>
  string(error) ?? string(object(error).message ?? object(object(error).data).message ?? object(error).name);

function callPart(call: JsonObject, blobs: Blobs): Part {
  const name = string(call.tool ?? call.name) ?? 'tool';
  const state = object(call.state);
  if (name === 'todowrite') return planPart(object(state.input).todos);
  const metadata = object(state.metadata);
  const patches = objects(metadata.files).flatMap((file) => string(file.patch ?? file.diff) ?? []);
  const images = [...objects(state.attachments), ...objects(state.content)]
    .map((file) => attachmentPart(file, blobs))
    .filter((part): part is ImagePart => part.type === 'image');
  return toolPart({
    callId: string(call.callID ?? call.id),
    name,
    input: state.input,
    output: string(state.output) ?? string(blockText(state.content)) ?? errorText(state.error),
    isError: state.status === 'error' || undefined,
    diff: string(metadata.diff) ?? string(patches.join('\n')),
    images: images.length > 0 ? images : undefined,
    subagent:
      name === 'task' || name === 'subagent' ? string(metadata.sessionId ?? metadata.sessionID) : undefined,
  });
}

const REFUSAL =
  /^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback: /;

/** Answers to the agent's questions, or the words of a refusal. */
export function typedInCall(part: Part): string[] {
  if (part.type !== 'tool' || !part.output) return [];
  if (!part.isError) return quotedAnswers(part.output).filter((answer) => answer !== 'Unanswered');
  const preamble = REFUSAL.exec(part.output)?.[0];
  return preamble ? [part.output.slice(preamble.length)] : [];
}

export const KNOWN_PARTS = nameSet(
  'agent compaction file patch reasoning retry snapshot step-finish step-start subtask text tool',
);

export function contentParts(part: JsonObject, blobs: Blobs): Part[] {
  switch (part.type) {
    case 'text':
      return [
        part.synthetic === true || part.ignored === true
          ? contextPart('injected', blockText(part.text))
          : textPart(part.text),
      ];
    case 'reasoning':
      return [reasoningPart(part.text)];
    case 'tool':
      return [callPart(part, blobs)];
    case 'file':
      return [attachmentPart(part, blobs)];
    case 'subtask':
      return [
        noticePart('command', `/${string(part.command ?? part.agent) ?? 'task'} ${blockText(part.prompt)}`),
      ];
    default:
      return [];
  }
}

// The recorded path is absolute, and the store may have moved since. No segment may start with a dot.
const SPILLED_TO = /[\\/](tool-output[\\/][\w-]+|shell[\\/]\w+[\\/]\w+\.out)\]?$/;

/** The file, relative to the store, that holds a call's output when it was too long for the row. */
export function spilledOutput(part: JsonObject): string | undefined {
  const { metadata, content } = object(part.state);
  const { outputPath, truncated } = object(metadata);
  const note = string(outputPath) ?? (truncated === true ? blockText(content).slice(-500) : '');
  return SPILLED_TO.exec(note)?.[1]?.replaceAll('\\', '/');
}
