import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part, Role } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  imagesIn,
  interruptPart,
  nameSet,
  noticePart,
  reasoningPart,
  textPart,
  toolPart,
  userOrSystem,
} from '../toolkit/parts.ts';

export interface State {
  lastId: string | null;
  /** Set for a subagent. */
  readonly parent?: string;
  createdAt?: number;
}

const KNOWN_ENTRIES = nameSet(
  `assistant bashExecution branch_summary compaction custom custom_message hookMessage label model_change session_info
  system thinking_level_change toolResult usage user`,
);

/** The id of the session whose folder, `<time>_<id>`, a path leads through. */
export const parentInPath = (file: string): string | undefined =>
  /(?:^|\/)\d{4}-[\dTZ-]*_([^/]+)\//.exec(file)?.[1];

const EXPANSION = /^<(skill|file) name="([^"\n]*)"[^>\n]*>.*?<\/\1>\s*/s;

/** From `<time>_<id>.jsonl`, with or without its folder. */
export const idOfFile = (file: string): string | undefined =>
  /^(?:\d[\dTZ-]*_)?(.+)\.jsonl$/.exec(file.split(/[\\/]/).at(-1) ?? '')?.[1];

/** Skills and `@file` arguments are expanded in front of what was typed. */
function promptParts(content: unknown): Part[] {
  const parts: Part[] = [];
  let text = blockText(content);
  const [, kind, name] = EXPANSION.exec(text) ?? [];
  for (let match; (match = EXPANSION.exec(text)); text = text.slice(match[0].length))
    parts.push(contextPart(match[2] ?? '', match[0]));
  if (kind === 'skill') text = `/skill:${name} ${text}`.trim();
  return [...parts, ...(text ? [textPart(text)] : []), ...imagesIn(content)];
}

function replyParts({ content, stopReason, errorMessage }: JsonObject): Part[] {
  const parts = objects(content).map((block) => {
    if (block.type === 'thinking') return reasoningPart(block.thinking);
    if (block.type !== 'toolCall') return textPart(block.text);
    return toolPart({ callId: string(block.id), name: string(block.name) ?? 'tool', input: block.arguments });
  });
  parts.push(textPart(content));
  if (stopReason === 'aborted') parts.push(interruptPart());
  if (stopReason === 'error') parts.push(noticePart('error', string(errorMessage) ?? 'The request failed.'));
  return parts;
}

export function partsOf(message: JsonObject): Part[] {
  switch (message.role ?? message.type) {
    case 'user':
      return promptParts(message.content);
    case 'assistant':
      return replyParts(message);
    case 'bashExecution': {
      const { command, output, exitCode } = message;
      const isError = Boolean(number(exitCode)) || undefined;
      return [toolPart({ name: 'shell', input: { command }, output: string(output), isError })];
    }
    case 'custom':
    case 'custom_message':
    case 'hookMessage':
      // Without content, it is an extension's own state.
      if (message.content === undefined) return [];
      return [contextPart(string(message.customType) ?? 'extension', blockText(message.content))];
    case 'compaction':
      return [compactionPart(message.summary)];
    case 'branch_summary':
      return [contextPart('branch summary', blockText(message.summary))];
    default:
      return [];
  }
}

function readHeader(header: JsonObject, state: State, out: EntryWriter): void {
  state.createdAt = time(header.timestamp);
  const parent = state.parent ?? idOfFile(string(header.parentSession ?? header.branchedFrom) ?? '');
  out.note({
    id: string(header.id),
    cwd: string(header.cwd),
    createdAt: state.createdAt,
    parent,
    relation: state.parent ? 'subagent' : parent ? 'fork' : undefined,
  });
}

function readResult({ toolCallId, content, isError, details }: JsonObject, out: EntryWriter): void {
  const images = imagesIn(content);
  out.result({
    callId: string(toolCallId) ?? '',
    output: blockText(content),
    isError: isError === true || undefined,
    diff: string(object(details).patch ?? object(details).diff),
    images: images.length > 0 ? images : undefined,
  });
}

function readUsage(message: JsonObject, key: string, at: number | undefined, out: EntryWriter): void {
  const { input, output, cacheRead, cacheWrite, cacheWrite1h, cost } = object(message.usage);
  out.usage({
    input: number(input),
    output: number(output),
    cacheRead: number(cacheRead),
    cacheWrite: number(cacheWrite),
    cacheWriteHour: number(cacheWrite1h),
    // Zero where Pi has no price for the model.
    cost: number(object(cost).total) || undefined,
    model: string(message.model),
    time: at,
    key,
  });
}

/** What an entry shows. */
export interface Shown {
  readonly role: Role;
  readonly parts: readonly Part[];
  readonly isInterjection?: boolean;
}

/** A message entry wraps its message. Any other entry is its own. */
export const messageOf = (entry: JsonObject): JsonObject =>
  entry.type === 'message' ? object(entry.message) : entry;

function shownByPi(message: JsonObject, out: EntryWriter): Shown {
  if (!KNOWN_ENTRIES.has(message.role ?? message.type)) out.unknown(message.role ?? message.type);
  const parts = partsOf(message);
  return { role: message.role === 'assistant' ? 'assistant' : userOrSystem(parts), parts };
}

/** A fork of Pi gives `shown` for the entries that it has added or changed. */
export function readEntry(entry: JsonObject, state: State, out: EntryWriter, shown?: Shown): void {
  if (entry.type === 'session') return readHeader(entry, state, out);
  // An empty name takes the name away.
  if (entry.type === 'session_info') out.note({ name: string(entry.name) ?? '' });
  const message = messageOf(entry);
  const { role, parts, isInterjection } = shown ?? shownByPi(message, out);
  const at = time(entry.timestamp) ?? time(message.timestamp);
  // Version 1 has no ids: its entries follow one another.
  const parent = entry.parentId === null ? null : string(entry.parentId);
  const model = role === 'assistant' ? string(message.model) : undefined;
  const id = out.message({ id: string(entry.id), parent, role, parts, time: at, model, isInterjection });
  // Pi resumes at the last entry, even one that shows nothing.
  if (parent !== undefined && parent !== state.lastId) out.resumeAt(id);
  if (parent !== undefined) state.lastId = id;
  if (message.role === 'toolResult') readResult(message, out);
  // A subagent may start with a copy of its parent's entries.
  if (!state.parent || (at ?? Infinity) >= (state.createdAt ?? 0)) readUsage(message, id, at, out);
}

export const sessionReader: Reader<State> = {
  start: ({ key }) => ({ lastId: null, parent: parentInPath(key) }),
  read: readEntry,
};
