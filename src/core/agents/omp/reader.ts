// What oh-my-pi has added to Pi's entries. Pi's reader does the rest.
import { type JsonObject, object, objects, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { messageOf, partsOf, readEntry, sessionReader, type Shown, type State } from '../pi/reader.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  contextPart,
  nameSet,
  noticePart,
  planPart,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';
import { unifiedDiff, withEditedFiles } from './edits.ts';

const SILENT_ENTRIES = nameSet(
  `credential_pin mcp_tool_selection mode_change model_preset model_usage sampling_change service_tier_change
  session_init title_change ttsr_injection`,
);

const system = (...parts: Part[]): Shown => ({ role: 'system', parts });

function shownForResult({ toolName, details }: JsonObject): Shown | undefined {
  const { answers, phases } = object(details);
  if (toolName === 'ask')
    return {
      role: 'user',
      parts: objects(answers).map(({ answer }) => textPart(answer)),
      isInterjection: true,
    };
  // A call of `todo` names one change, and its result has the whole list.
  const tasks = toolName === 'todo' ? objects(phases).flatMap((phase) => objects(phase.tasks)) : [];
  return tasks.length > 0 ? { role: 'assistant', parts: [planPart(tasks)] } : undefined;
}

function shownForSkill({ details, content }: JsonObject): Shown {
  const { name, args, prompt } = object(details);
  const typed = string(prompt) ?? `/skill:${string(name) ?? ''} ${string(args) ?? ''}`.trim();
  return { role: 'user', parts: [contextPart(string(name) ?? 'skill', blockText(content)), textPart(typed)] };
}

function shownFor(message: JsonObject, state: State): Shown | undefined {
  const kind = message.role ?? message.type;
  const isByAgent = message.synthetic === true || message.attribution === 'agent';
  switch (kind) {
    case 'assistant':
      return { role: 'assistant', parts: partsOf(message).map(withEditedFiles) };
    case 'user':
      // A subagent's task comes from an agent too.
      return message.synthetic === true || (isByAgent && !state.parent)
        ? system(contextPart('injected', blockText(message.content)))
        : undefined;
    case 'developer':
      return system(contextPart('injected', blockText(message.content)));
    case 'fileMention':
      return system(
        ...objects(message.files).map((file) =>
          contextPart(string(file.path) ?? 'file', blockText(file.content)),
        ),
      );
    case 'pythonExecution':
      return system(
        toolPart({ name: 'python', input: { code: message.code }, output: string(message.output) }),
      );
    case 'custom_message':
      return message.customType === 'skill-prompt' && !isByAgent ? shownForSkill(message) : undefined;
    case 'toolResult':
      return shownForResult(message);
    case 'reset_boundary':
      return system(noticePart('command', '/clear'));
    default:
      return SILENT_ENTRIES.has(kind) ? system() : undefined;
  }
}

/** An image's data may be `blob:sha256:…`, which names a file outside the store. */
const withoutBlob = (block: JsonObject) =>
  block.type === 'image' && string(block.data)?.startsWith('blob:') ? { ...block, data: undefined } : block;

function asPiEntry(entry: JsonObject): JsonObject {
  if (entry.type !== 'message') return entry;
  const message = object(entry.message);
  const content = Array.isArray(message.content)
    ? objects(message.content).map(withoutBlob)
    : message.content;
  const patch = message.role === 'toolResult' ? unifiedDiff(object(message.details)) : undefined;
  return { ...entry, message: { ...message, content, details: { patch } } };
}

function noteTitle({ title, source, titleSource }: JsonObject, out: EntryWriter): void {
  out.note({ [(source ?? titleSource) === 'user' ? 'name' : 'suggestedTitle']: string(title) });
}

export const reader: Reader<State> = {
  ...sessionReader,
  read(entry, state, out) {
    if (entry.type === 'title' || entry.type === 'title_change' || entry.type === 'session')
      noteTitle(entry, out);
    // The first line is only room for the title, which is rewritten in place.
    if (entry.type === 'title') return;
    readEntry(asPiEntry(entry), state, out, shownFor(messageOf(entry), state));
    // Where Pi gives the path of a fork's parent, this may give its id.
    const parent = entry.type === 'session' && !state.parent ? string(entry.parentSession) : undefined;
    if (parent && !parent.endsWith('.jsonl')) out.note({ parent, relation: 'fork' });
    // A late result is written to the branch on which it began, while the session stays on another.
    const leaf = string(entry.activeLeafId);
    if (leaf) out.resumeAt((state.lastId = leaf));
  },
};
