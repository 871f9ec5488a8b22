import { RethreadError } from '../../core/base/errors.ts';
import type { PackItem } from '../../core/context/pack.ts';
import { selectAttachment } from '../../core/continuity/attach.ts';
import { wrapContext } from '../../core/session/attached-context.ts';
import { estimateTokens } from '../../core/session/tokens.ts';
import type { Chat } from './chat.ts';
import type { Attachment } from './model.ts';

function fileItem({ tab }: Chat, attachment: Attachment): PackItem {
  const { id, name } = attachment;
  const item = { id, kind: 'file', label: name, isOn: true, text: '', tokens: 0 } as const;
  try {
    const [part] = tab.outbox.read([attachment]).parts;
    return part?.type === 'context'
      ? { ...item, text: part.text, tokens: estimateTokens(wrapContext(part.label, part.text)) }
      : { ...item, problem: 'An image, whose tokens are not counted.' };
  } catch (error) {
    if (error instanceof RethreadError) return { ...item, problem: error.message };
    throw error;
  }
}

/** What only the next message carries, beside the project's pack: earlier messages, and files. */
export function extrasOf(chat: Chat): PackItem[] {
  const { selection } = chat.tab;
  const files = chat.tab.attachments.map((attachment) => fileItem(chat, attachment));
  if (selection === 'none') return files;
  const { label, text, tokens } = selectAttachment(chat.turns(), selection);
  return [{ id: 'earlier', kind: 'message', label, text, tokens, isOn: true }, ...files];
}
