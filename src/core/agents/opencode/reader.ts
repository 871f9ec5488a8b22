// A record is a message with its parts, or at the end the session. All three generations are read here.
import {
  isObject,
  type JsonObject,
  number,
  object,
  objects,
  parseJson,
  string,
  time,
} from '../../base/json.ts';
import { type Part, type Role, textOf } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { blockText, compactionPart, contextPart, noticePart, textPart, toolPart } from '../toolkit/parts.ts';
import {
  attachmentPart,
  type Blobs,
  contentParts,
  errorText,
  KNOWN_PARTS,
  spilledOutput,
  typedInCall,
} from './content.ts';

const PLACEHOLDER_TITLE = /^(?:New|Child) session - \d{4}-\d\d-\d\dT/;
const SUBAGENT_PREAMBLE = 'You are a subagent spawned by another session.\n';

interface State {
  /** Undefined until the first prompt. */
  isAllFromRun?: boolean;
}

/** `opencode run` puts an argument that has a space in quotes. Piped input follows on a new line. */
function runArgument(text: string): [quoted: string, given: string] | undefined {
  const [quoted, inner = ''] = /^"(.*?)(?<!\\)"/s.exec(text) ?? [];
  const isWhole = quoted && inner.includes(' ') && ['', '\n'].includes(text.charAt(quoted.length));
  return isWhole ? [quoted, inner.replaceAll('\\"', '"')] : undefined;
}

function asTyped(part: Part): Part {
  const [quoted, given] = (part.type === 'text' && runArgument(part.text)) || [];
  return part.type === 'text' && quoted ? textPart(given + part.text.slice(quoted.length)) : part;
}

interface StoredMessage {
  readonly kind: unknown;
  readonly data: JsonObject;
  readonly content: readonly JsonObject[];
  readonly blobs: Blobs;
}

function promptParts({ data, content, blobs }: StoredMessage): Part[] {
  const text = blockText(data.text);
  const preamble = text.startsWith(SUBAGENT_PREAMBLE) ? SUBAGENT_PREAMBLE : '';
  // `run --file` adds text files to the end of the prompt.
  const filesAt = text.endsWith('</file>') ? text.indexOf('\n\n<file name="') : -1;
  return [
    ...(preamble ? [contextPart('subagent', preamble)] : []),
    textPart(text.slice(preamble.length, filesAt < 0 ? undefined : filesAt)),
    ...(filesAt < 0 ? [] : [contextPart('file', text.slice(filesAt).trim())]),
    ...objects(data.files).map((file) => attachmentPart(file, blobs)),
    ...content.flatMap((part) => contentParts(part, blobs)),
  ];
}

function failure(error: unknown): Part[] {
  const text = errorText(error);
  const isInterrupt = /abort|interrupt/i.test(string(object(error).name ?? object(error).type) ?? '');
  return text ? [noticePart(isInterrupt ? 'interrupt' : 'error', text)] : [];
}

function interpret(message: StoredMessage): [Role, Part[]] {
  const { kind, data, content, blobs } = message;
  switch (kind) {
    case 'user':
      return ['user', promptParts(message)];
    case 'assistant':
      // On a prompt, `summary` is an object that means something else.
      if (data.summary !== true)
        return [
          'assistant',
          [...content.flatMap((part) => contentParts(part, blobs)), ...failure(data.error)],
        ];
      return [
        'system',
        data.error
          ? failure(data.error)
          : [compactionPart(blockText(content.filter(({ type }) => type === 'text')))],
      ];
    case 'compaction':
      if (data.status === 'running') return ['system', []];
      return [
        'system',
        data.status === 'failed' ? failure(data.error) : [compactionPart(blockText(data.summary))],
      ];
    case 'shell': {
      const output = blockText(object(data.output).output ?? data.output);
      return ['system', [toolPart({ name: 'shell', input: { command: data.command }, output })]];
    }
    default:
      return [
        'system',
        string(data.text) ? [contextPart(string(kind) ?? 'system', blockText(data.text))] : [],
      ];
  }
}

/** Kilo Code adds a subagent's cost to the message that started it, but not to that message's steps. */
function ownCost(message: JsonObject, content: readonly JsonObject[]): number | undefined {
  const steps = content.flatMap(({ type, cost }) => (type === 'step-finish' ? (number(cost) ?? []) : []));
  return steps.length > 0 ? steps.reduce((sum, cost) => sum + cost) : number(message.cost);
}

function readMessage(row: JsonObject, children: readonly JsonObject[], state: State, out: EntryWriter): void {
  const rowsOf = (...tables: unknown[]) =>
    children.filter(({ table }) => tables.includes(table)).map((child) => object(child.row));
  const stored = parseJson(row.data);
  const data = object(stored);
  const parts = rowsOf('part', 'session_part').map(({ type, data: json }) => ({
    type,
    json: parseJson(json),
  }));
  const content: JsonObject[] = [
    ...objects(data.content),
    ...parts.map(({ type, json }) => ({ type, ...object(json) })),
  ];
  const blobs = new Map(
    rowsOf('blob').map((blob) => [String(blob.hash), string(object(blob.data).base64) ?? '']),
  );
  const [role, shown] = interpret({ kind: row.type ?? data.role, data, content, blobs });
  const id = string(row.id ?? data.id);
  const prompt = role === 'user' && textOf(shown).trim();
  if (prompt) state.isAllFromRun = state.isAllFromRun !== false && runArgument(prompt) !== undefined;
  const at = time(object(data.time).created ?? row.time_created);
  const model = string(data.modelID ?? object(data.model).id);
  out.message({
    id,
    role,
    parts: prompt ? shown.map(asTyped) : shown,
    time: at,
    model: role === 'assistant' ? model : undefined,
  });
  // An undo may point at a message that shows nothing. If it showed something, this changes nothing.
  if (id) out.link({ id });
  for (const part of content) {
    if (part.type && !KNOWN_PARTS.has(part.type)) out.unknown('part', part.type);
    const outputFile = spilledOutput(part);
    if (outputFile) out.result({ callId: string(part.callID ?? part.id) ?? '', outputFile });
  }
  // The session's own row names only its latest folder.
  const cwd = string(object(data.path).cwd);
  if (cwd) out.note({ otherFolders: [cwd] });
  const tokens = object(data.tokens);
  out.usage({
    input: number(tokens.input),
    output: (number(tokens.output) ?? 0) + (number(tokens.reasoning) ?? 0),
    cacheRead: number(object(tokens.cache).read),
    cacheWrite: number(object(tokens.cache).write),
    // Zero where OpenCode has no price for the model.
    cost: ownCost(data, content) || undefined,
    model,
    time: at,
  });
  out.interject(shown.flatMap(typedInCall), {
    id: id && `${id}-typed`,
    time: time(object(data.time).completed) ?? at,
  });
  if (!isObject(stored) || parts.some(({ json }) => !isObject(json)))
    throw new Error('A message or one of its parts is not JSON');
}

/** Takes a row, or the file that preceded it. */
function readSession(session: JsonObject, state: State, out: EntryWriter): void {
  const times = object(session.time);
  const title = string(session.title);
  const spawnedBy = string(session.parent_id ?? session.parentID);
  const forkedFrom = string(session.fork_session_id ?? session.forkedFrom);
  // Version 1's `run` forbids the tool that asks the user. Version 2's leaves only its quotes.
  const cannotAsk = objects(parseJson(session.permission)).some(
    (rule) => rule.permission === 'question' && rule.action === 'deny',
  );
  out.note({
    id: string(session.id),
    cwd: string(session.directory),
    name: title && PLACEHOLDER_TITLE.test(title) ? undefined : title,
    parent: spawnedBy ?? forkedFrom,
    relation: spawnedBy ? 'subagent' : forkedFrom ? 'fork' : undefined,
    createdAt: time(session.time_created ?? times.created),
    archived: time(session.time_archived ?? times.archived) !== undefined,
    scripted: (cannotAsk || state.isAllFromRun === true) && !spawnedBy,
  });
  // The undone rows stay until the next prompt. An undo within a message leaves that message standing.
  const undo = object(parseJson(session.revert) ?? session.revert);
  const id = string(undo.messageID);
  if (id && !undo.partID) out.rewind({ id });
}

export const rowReader: Reader<State> = {
  start: () => ({}),
  read({ table, row, children, derived }, state, out) {
    if (table === 'message' || table === 'session_message')
      readMessage(object(row), objects(children), state, out);
    else if (table === 'session' || table === 'session_v2')
      readSession({ ...object(row), ...object(derived) }, state, out);
    else if (table === 'session_file') readSession(object(JSON.parse(String(object(row).data))), state, out);
  },
};
