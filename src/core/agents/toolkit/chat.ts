// Messages in the shapes of the usual chat APIs, which several agents store as they sent them.
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import { contextPart, imageFromUrl, planPart, reasoningPart, textPart, toolPart } from './parts.ts';

const TODO_TOOL = /^todo(?:_?write)?$/i;
const INJECTED_BLOCK =
  /^\s*<(user_info|git_status|system[-_]reminder|agent_skills|mcp_servers|rules|project_layout|attached_files|timestamp)[ >]/;

/** The latest to-do list, in a reader's state. A call may give only the items that changed. */
export interface TodoState {
  todos?: JsonObject[];
}

const TODO_LIMIT = 100;

function wholeList({ todos, merge }: JsonObject, state: TodoState): JsonObject[] {
  if (merge !== true) return objects(todos);
  const items = new Map(state.todos?.map((item) => [item.id, item]));
  for (const item of objects(todos)) items.set(item.id, { ...items.get(item.id), ...item });
  return [...items.values()];
}

/** A call, or the plan that it sets. Arguments may be given as JSON text. */
export function chatCall(id: unknown, name: unknown, args: unknown, state: TodoState = {}): Part {
  const input = parseJson(args) ?? args;
  const tool = string(name) ?? 'tool';
  if (!TODO_TOOL.test(tool) || !object(input).todos)
    return toolPart({ callId: string(id), name: tool, input });
  const todos = wholeList(object(input), state);
  state.todos = todos.slice(0, TODO_LIMIT);
  return planPart(todos);
}

/** From `tool_calls`, as a list or as JSON text. */
export const chatCalls = (calls: unknown, state?: TodoState): Part[] =>
  objects(parseJson(calls) ?? calls).map((call) => {
    const { name, arguments: args } = { ...call, ...object(call.function) };
    return chatCall(call.id, name, args, state);
  });

function blockParts(block: JsonObject, state?: TodoState): Part[] {
  switch (block.type) {
    case 'text':
    case 'input_text':
      return [textPart(block.text)];
    case 'thinking':
    case 'reasoning':
      return [reasoningPart(block.thinking ?? block.text)];
    case 'tool_use':
    case 'tool-call':
      return [
        chatCall(
          block.id ?? block.toolCallId,
          block.name ?? block.toolName,
          block.input ?? block.args,
          state,
        ),
      ];
    case 'image':
    case 'image_url': {
      const { data, media_type = block.mimeType } = { ...block, ...object(block.source) };
      const url = string(
        object(block.image_url).url ?? block.image_url ?? block.url ?? block.uri ?? block.image,
      );
      if (string(data) || !url) return [{ type: 'image', mediaType: string(media_type), data: string(data) }];
      return [imageFromUrl(url)];
    }
    default:
      return [];
  }
}

/** From a string or a list of blocks. */
export const chatParts = (content: unknown, state?: TodoState): Part[] =>
  typeof content === 'string'
    ? [textPart(content)]
    : objects(content).flatMap((block) => blockParts(block, state));

/** Tells what was typed from what came with it, for agents that wrap prompts in `<user_query>`. */
export function splitUserQuery(part: Part): Part[] {
  if (part.type !== 'text') return [part];
  const { text } = part;
  const [open, close] = ['<user_query>', '</user_query>'];
  const [start, end] = [text.indexOf(open), text.lastIndexOf(close)];
  if (start >= 0 && end > start) {
    const around = (text.slice(0, start) + text.slice(end + close.length)).trim();
    return [
      ...(around ? [contextPart('injected', around)] : []),
      textPart(text.slice(start + open.length, end).trim()),
    ];
  }
  const tag = INJECTED_BLOCK.exec(text)?.[1];
  return [tag ? contextPart(tag, text) : part];
}
