import { flatText, type JsonObject, object, objects, string } from '../../base/json.ts';
import { chatParts, splitUserQuery, type TodoState } from '../toolkit/chat.ts';
import type { EntryWriter, NewMessage } from '../toolkit/entry-writer.ts';
import { blockText, noticePart } from '../toolkit/parts.ts';

const WORKSPACE = /^<user_info>[\s\S]*?^Workspace Path: (.+)$/m;

/** Chats hold messages in the AI SDK's shape, and transcripts in Anthropic's. */
export function readMessage(
  message: JsonObject,
  place: Pick<NewMessage, 'order' | 'time'>,
  state: TodoState,
  out: EntryWriter,
): void {
  const { role, content } = message;
  for (const block of objects(content)) {
    if (block.type !== 'tool-result' && block.type !== 'tool_result') continue;
    out.result({
      callId: string(block.toolCallId ?? block.tool_use_id) ?? '',
      output: flatText(block.result ?? block.output) || blockText(block.content),
      isError: (block.isError ?? block.is_error) === true || undefined,
    });
  }
  if (role === 'assistant') out.message({ ...place, role, parts: chatParts(content, state) });
  if (role === 'assistant' || role === 'tool' || role === 'system' || role === undefined) return;
  if (role !== 'user') return out.unknown(role);
  const text = blockText(content);
  if (message.isSummary === true || object(object(message.providerOptions).cursor).isSummary === true)
    return void out.message({ ...place, role: 'system', parts: [noticePart('compaction', text)] });
  out.note({ cwd: text.startsWith('<user_info>') ? WORKSPACE.exec(text)?.[1]?.trim() : undefined });
  out.message({ ...place, role, parts: chatParts(content).flatMap(splitUserQuery) });
}
