// Translates what ACP sends into the parts and requests that Rethread shows.
import type { CreateElicitationRequest, RequestPermissionRequest } from '@agentclientprotocol/sdk';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { blockText, imagesIn, toolPart } from '../../../core/agents/toolkit/parts.ts';
import {
  flatText,
  isObject,
  type JsonObject,
  list,
  number,
  object,
  objects,
  string,
  withoutNulls,
} from '../../../core/base/json.ts';
import { callSummary } from '../../../core/session/labels.ts';
import type { ToolPart } from '../../../core/session/model.ts';
import type { Ask, Field } from '../model.ts';

/** A resource is shown by its text, or else by its address. */
export function textIn(block: unknown): string {
  const { resource, uri, type } = object(block);
  const address = type === 'image' ? undefined : string(uri ?? object(resource).uri);
  return blockText(block) || blockText(resource) || (address ?? '');
}

function diffOf({ path, oldText, newText }: JsonObject): string {
  const file = string(path) ?? '';
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(
    file,
    file,
    string(oldText) ?? '',
    string(newText) ?? '',
    undefined,
    undefined,
    options,
  );
}

export const isFinished = ({ status }: JsonObject): boolean => status === 'completed' || status === 'failed';

/** Lays an update over a call. Codex's adapter sends a command's output and exit only in `_meta`, the output in pieces. */
export function withUpdate(call: JsonObject, update: JsonObject): JsonObject {
  const { terminal_output_delta: piece, terminal_exit: exit } = object(update['_meta']);
  return {
    ...call,
    ...withoutNulls({ ...update, exitCode: object(exit ?? update.rawOutput).exit_code }),
    streamed: (string(call.streamed) ?? '') + (string(object(piece).data) ?? ''),
  };
}

/** A call's content is Markdown, so Claude Code's adapter fences it. Rethread shows output as plain text. */
const unfenced = (text: string) => /^(`{3,})\w*\n([^]*)\n\1\s*$/.exec(text)?.[2] ?? text;

function plainOutput({ streamed, rawOutput, exitCode }: JsonObject): string {
  const { exit_code: _, ...rest } = object(rawOutput);
  const output = string(streamed) ?? flatText(isObject(rawOutput) ? rest : rawOutput);
  return number(exitCode) ? `Exit code: ${flatText(exitCode)}\n${output}`.trimEnd() : output;
}

/** `call` comes from `withUpdate`. It has an output once it has ended. */
function callPart(call: JsonObject): ToolPart {
  const content = objects(call.content);
  const blocks = content.map((item) => item.content);
  const images = imagesIn(blocks);
  const action = call.kind === 'read' ? 'read' : 'edit';
  const touched = ['read', 'edit', 'delete', 'move'].includes(String(call.kind))
    ? objects(call.locations)
    : [];
  return toolPart({
    callId: string(call.toolCallId),
    name: string(call.name) ?? string(call.title) ?? 'tool',
    input: call.rawInput,
    files: touched.length > 0 ? touched.map(({ path }) => ({ path: string(path) ?? '', action })) : undefined,
    output: isFinished(call)
      ? blocks
          .map((block) => unfenced(textIn(block)))
          .filter(Boolean)
          .join('\n') || plainOutput(call)
      : undefined,
    isError: call.status === 'failed' || undefined,
    diff: string(content.flatMap((item) => (item.type === 'diff' ? [diffOf(item)] : [])).join('')),
    images: images.length > 0 ? images : undefined,
  });
}

/** A named call without input says what it does only in its title. */
export function toolOf(call: JsonObject): ToolPart {
  const { name, title, rawInput } = call;
  return callPart(name && title && !rawInput ? { ...call, rawInput: { description: title } } : call);
}

export function permissionOf({ options }: RequestPermissionRequest, call: JsonObject): Ask {
  const tool = callPart(call);
  const title = string(call.title) ?? tool.name;
  const detail = callSummary(tool) || blockText(objects(call.content).map((item) => item.content));
  const extra = detail === title || (tool.diff && detail === tool.files?.[0]?.path) ? '' : detail;
  // A title of several lines is a script, which is shown as code so that each line can be read.
  const isScript = title.trim().includes('\n');
  return {
    type: 'permission',
    title: isScript ? (string(call.name) ?? 'Run these commands') : title,
    detail: string(isScript ? [title, extra].filter(Boolean).join('\n\n') : extra),
    diff: tool.diff,
    options: options.map(({ optionId, name, kind }) => ({
      value: optionId,
      label: name,
      isSuggested: kind === 'allow_once',
    })),
  };
}

const FIELD_TYPES = new Map<unknown, Field['type']>([
  ['string', 'text'],
  ['array', 'many'],
  ['boolean', 'boolean'],
  ['number', 'number'],
  ['integer', 'number'],
]);

function fieldOf(name: string, schema: JsonObject, isRequired: boolean): Field | undefined {
  const type = FIELD_TYPES.get(schema.type);
  if (!type) return undefined;
  const values = schema.type === 'array' ? object(schema.items) : schema;
  const options = list(values.oneOf ?? values.anyOf ?? values.enum).map((option) => {
    const value = string(option) ?? string(object(option).const) ?? '';
    return {
      value,
      label: string(object(option).title) ?? value,
      description: string(object(option).description),
    };
  });
  return {
    name,
    label: string(schema.title) ?? name,
    description: string(schema.description),
    type: type === 'text' && options.length > 0 ? 'one' : type,
    options,
    isRequired,
    initial: [schema.default ?? []].flat().map(String),
    schema: withoutNulls(schema),
  };
}

/** A field of an unknown type is not shown. If it is required, the question cannot be answered. */
export function questionOf(request: CreateElicitationRequest): Ask | undefined {
  const { properties, required } = object(object(request).requestedSchema);
  const fields = Object.entries(object(properties)).flatMap(
    ([name, schema]) => fieldOf(name, object(schema), list(required).includes(name)) ?? [],
  );
  const isShown = (name: unknown) =>
    !(String(name) in object(properties)) || fields.some((field) => field.name === name);
  return list(required).every(isShown) ? { type: 'question', title: request.message, fields } : undefined;
}
