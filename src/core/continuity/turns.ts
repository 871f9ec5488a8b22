// A conversation as plain text: what leaves for another agent, with its secrets masked.
import { estimateTokenCount } from 'tokenx';
import type { Turn } from '../agents/continuation.ts';
import { callSummary } from '../session/labels.ts';
import { asTitle, type FileUse, type Message, type Part, type ToolPart } from '../session/model.ts';
import { maskSecrets } from '../session/secrets/mask.ts';

/** A prompt, or everything that the agent said and did in answer to one. */
export interface TextTurn extends Turn {
  /** The ids of its messages. */
  readonly ids: readonly string[];
  readonly files: readonly FileUse[];
  readonly tokens: number;
}

/** Far more than a line shows, so that masking sees whole any secret that starts in it. */
const MASKED_LENGTH = 16_000;

export const maskedLine = (text: string): string =>
  asTitle(maskSecrets(text.trimStart().slice(0, MASKED_LENGTH)));

function callAccount(call: ToolPart): string {
  const result = maskedLine(call.output ?? '');
  const outcome = call.isError ? ` -> failed${result && `: ${result}`}` : result && ` -> ${result}`;
  return `[Tool ${maskedLine(call.name)}: ${maskedLine(callSummary(call))}${outcome}]`;
}

function partText(part: Part): string {
  switch (part.type) {
    case 'text':
      return maskSecrets(part.text);
    case 'tool':
      return callAccount(part);
    case 'plan':
      return maskSecrets(
        ['[Plan]', part.text, ...part.steps.map(({ status, text }) => `- ${status}: ${text}`)]
          .filter(Boolean)
          .join('\n'),
      );
    case 'image':
      return '[An image, not included]';
    default:
      return '';
  }
}

/** Joins each reply's messages into one turn. Reasoning, injected context and notices are not conversation. */
export function textTurns(messages: Iterable<Message>): TextTurn[] {
  const groups: { role: Turn['role']; ids: string[]; texts: string[]; files: FileUse[] }[] = [];
  for (const { id, role, parts } of messages) {
    const texts = parts.map(partText).filter(Boolean);
    if (role === 'system' || texts.length === 0) continue;
    let group = groups.at(-1);
    if (!group || role === 'user' || group.role === 'user')
      groups.push((group = { role, ids: [], texts: [], files: [] }));
    group.ids.push(id);
    group.texts.push(...texts);
    group.files.push(...parts.flatMap((part) => (part.type === 'tool' && part.files) || []));
  }
  return groups.map(({ texts, ...group }) => {
    const text = texts.join('\n\n').toWellFormed();
    let tokens: number | undefined;
    return {
      ...group,
      text,
      // Slow, and of a long session only a few turns are chosen.
      get tokens() {
        return (tokens ??= estimateTokenCount(text));
      },
    };
  });
}

/** Turns as one document. */
export const turnsAsText = (turns: readonly Turn[]): string =>
  turns.map(({ role, text }) => `## ${role === 'user' ? 'User' : 'Assistant'}\n\n${text}`).join('\n\n');
