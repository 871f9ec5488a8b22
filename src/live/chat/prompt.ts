// What a message is made of when it is sent, and the form in which an agent takes it.
import { contextPart, textPart } from '../../core/agents/toolkit/parts.ts';
import { type AttachSelection, selectAttachment } from '../../core/continuity/attach.ts';
import type { TextTurn } from '../../core/continuity/turns.ts';
import type { SentFile } from '../../core/library/chat-log.ts';
import { wrapContext } from '../../core/session/attached-context.ts';
import type { Part } from '../../core/session/model.ts';
import type { ChatTab } from './chat-tab.ts';
import { type Attachment, type Outgoing, slashWordOf } from './model.ts';

export interface Prompt {
  /** As it was typed. */
  readonly text: string;
  readonly isCommand: boolean;
  readonly parts: readonly Part[];
  readonly files: readonly SentFile[];
  /** What it takes out of the composer. */
  readonly attachments: readonly Attachment[];
  readonly selection: AttachSelection;
}

/** A command takes all that follows it for its arguments, so nothing goes with one. */
export const commandPrompt = (text: string): Prompt => ({
  text,
  isCommand: true,
  parts: [textPart(text.trim())],
  files: [],
  attachments: [],
  selection: 'none',
});

/** `turns` gives the earlier messages. It is called only if some are chosen. */
export function messagePrompt(
  { text, pack = [] }: Outgoing,
  { attachments, selection, outbox }: ChatTab,
  turns: () => readonly TextTurn[],
): Prompt {
  const earlier = selection === 'none' ? [] : [selectAttachment(turns(), selection)];
  const context = [...earlier, ...pack].filter((item) => item.text);
  const { parts, files } = outbox.read(attachments);
  return {
    text,
    isCommand: false,
    parts: [textPart(text), ...context.map((item) => contextPart(item.label, item.text)), ...parts],
    files,
    attachments,
    selection,
  };
}

/** Goes before a message such as "/tmp is full", or the agent would look for a command of that name. */
const NOT_A_COMMAND = `${wrapContext('Not a command', 'The message starts with a slash, but is not a command.')}\n`;

/** ACP content blocks. Attached text is wrapped rather than embedded: every agent takes that, and every reader can tell it from what was typed. */
export function blocksOf({ parts, isCommand }: Prompt): object[] {
  return parts.flatMap((part): object[] => {
    if (part.type === 'image') return [{ type: 'image', mimeType: part.mediaType, data: part.data }];
    if (part.type === 'context')
      return [{ type: 'text', text: `\n\n${wrapContext(part.label, part.text, part.isFile)}` }];
    if (part.type !== 'text') return [];
    return [!isCommand && slashWordOf(part.text) ? textPart(NOT_A_COMMAND + part.text) : part];
  });
}
