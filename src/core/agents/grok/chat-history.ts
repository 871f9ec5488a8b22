import { type JsonObject, object, string } from '../../base/json.ts';
import { chatCall, chatCalls, chatParts, splitUserQuery } from '../toolkit/chat.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { blockText, contextPart, noticePart, quotedAnswers, reasoningPart } from '../toolkit/parts.ts';

function readPrompt({ content, synthetic_reason }: JsonObject, out: EntryWriter): void {
  const reason = string(synthetic_reason);
  // An interjection was typed while the agent worked.
  if (!reason || reason === 'interjection')
    return void out.message({ role: 'user', parts: chatParts(content).flatMap(splitUserQuery) });
  const text = blockText(content);
  out.message({
    role: 'system',
    parts: [reason.includes('compact') ? noticePart('compaction', text) : contextPart(reason, text)],
  });
}

/** Current items have a `type`, and older ones a `role`. */
export function readChatItem(item: JsonObject, out: EntryWriter): void {
  switch (item.type ?? item.role) {
    case 'user':
      return readPrompt(item, out);
    case 'reasoning':
      return void out.message({
        role: 'assistant',
        parts: [reasoningPart(blockText(item.summary) || blockText(item.content))],
      });
    case 'assistant':
      return void out.message({
        role: 'assistant',
        model: string(item.model_id),
        parts: [
          reasoningPart(blockText(item.reasoning_content ?? item.reasoning)),
          ...chatParts(item.content),
          ...chatCalls(item.tool_calls),
        ],
      });
    case 'backend_tool_call': {
      const call = object(item.kind);
      return void out.message({
        role: 'assistant',
        parts: [chatCall(call.id, call.tool_type, call.action ?? call.input)],
      });
    }
    case 'tool':
    case 'tool_result':
      out.result({ callId: string(item.tool_call_id) ?? '', output: blockText(item.content) });
      return out.interject(quotedAnswers(blockText(item.content)), {});
    case 'system':
      return;
    default:
      out.unknown(item.type ?? item.role);
  }
}
