// A log has a header and then messages in Anthropic's shape. The last record is the session's settings file.
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { chatParts } from '../toolkit/chat.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  interruptPart,
  nameSet,
  noticePart,
  planPart,
  userOrSystem,
} from '../toolkit/parts.ts';

const SILENT_RECORDS = nameSet('agent_turn_outcome session_end todo_state');
const INTERRUPTION = /^(?:Error: )?Request (?:cancelled|interrupted) by user\.?$/;
const TODO_LINE = /^\s*(?:\d+[.)]|-)?\s*\[(\w+)\]\s*(.+)$/gm;
/** Starts each question, which its answer follows, in the output of `AskUser`. */
const QUESTION = /^\d+\. \[question\] /m;
const PLACEHOLDER_TITLE = 'New Session';

function readHeader(header: JsonObject, out: EntryWriter): void {
  const title = string(header.sessionTitle ?? header.title);
  const [caller, parent] = [string(header.callingSessionId), string(header.parent)];
  const isNamed = header.isSessionTitleManuallySet === true;
  // Until a model has written a title, it is only the start of the first prompt.
  const isWritten =
    Boolean(header.sessionTitle ?? header.sessionTitleAutoStage) && title !== PLACEHOLDER_TITLE;
  out.note({
    cwd: string(header.cwd),
    movedTo: string(header.lastCwd),
    name: isNamed ? title : undefined,
    suggestedTitle: isWritten ? title : undefined,
    parent: caller ?? parent,
    relation: caller ? 'subagent' : parent ? 'fork' : undefined,
  });
}

/** Recent releases give the to-do list as numbered lines of text. */
function replyParts(block: JsonObject): Part[] {
  const { todos } = object(block.input);
  if (block.name === 'TodoWrite' && typeof todos === 'string')
    return [planPart(Array.from(todos.matchAll(TODO_LINE), ([, status, content]) => ({ status, content })))];
  return chatParts([block]);
}

function promptParts(message: JsonObject): Part[] {
  return chatParts(message.content).map((part) => {
    if (part.type !== 'text') return part;
    if (INTERRUPTION.test(part.text)) return interruptPart();
    // Such a message is the program's own, and is only shown or only sent.
    if (message.visibility === 'user_only') return noticePart('info', part.text);
    const isTyped = message.role === 'user' && message.visibility !== 'llm_only' && !message.hookEventName;
    return isTyped ? part : contextPart(string(message.hookEventName) ?? 'injected', part.text);
  });
}

function readMessage(record: JsonObject, out: EntryWriter): void {
  const message = object(record.message);
  const blocks = objects(message.content);
  const isReply = message.role === 'assistant';
  const parts = !isReply
    ? promptParts(message)
    : blocks.length > 0
      ? blocks.flatMap(replyParts)
      : chatParts(message.content);
  out.message({
    id: string(record.id),
    role: isReply ? 'assistant' : userOrSystem(parts),
    parts,
    time: time(record.timestamp),
    model: isReply ? string(message.modelId) : undefined,
  });
  for (const { type, tool_use_id: callId, content, is_error: isError } of blocks) {
    if (type !== 'tool_result') continue;
    const output = blockText(content);
    const images = chatParts(objects(content)).filter((part) => part.type === 'image');
    out.result({
      callId: string(callId) ?? '',
      output,
      // Early releases say so only in the text.
      isError: (isError ?? output.startsWith('Error:')) === true || undefined,
      images: images.length > 0 ? images : undefined,
    });
    const questions = output.startsWith('1. [question] ') ? output.split(QUESTION) : [];
    out.interject(
      questions.flatMap((asked) => asked.split('\n[answer] ')[1]?.trim() ?? []),
      { time: time(record.timestamp) },
    );
  }
}

function readSettings({ model, tokenUsage, tags, archivedAt }: JsonObject, out: EntryWriter): void {
  out.note({
    model: string(model),
    archived: Boolean(archivedAt),
    scripted: objects(tags).some(({ name }) => name === 'exec'),
  });
  // Not `inclusiveTokenUsage`, which has its subagents' too.
  const { inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens } = object(tokenUsage);
  out.usage({
    input: number(inputTokens),
    output: number(outputTokens),
    cacheRead: number(cacheReadTokens),
    cacheWrite: number(cacheCreationTokens),
    model: string(model),
    isTotal: true,
  });
}

export const reader: Reader<null> = {
  start: () => null,
  read(record, _state, out) {
    const { type } = record;
    if (type === 'message') readMessage(record, out);
    else if (type === 'session_start') readHeader(record, out);
    else if (type === undefined) readSettings(record, out);
    else if (type === 'compaction_state')
      out.message({
        role: 'system',
        parts: [compactionPart(record.summaryText)],
        time: time(record.timestamp),
      });
    else if (!SILENT_RECORDS.has(type)) out.unknown(type);
  },
};
