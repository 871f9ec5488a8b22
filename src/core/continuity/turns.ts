import type { Turn } from '../agents/continuation.ts';
import { wrapContext } from '../session/attached-context.ts';
import { callSummary } from '../session/labels.ts';
import { eachOf, type MessageList, stretchOf } from '../session/message-list.ts';
import { asTitle, type Message, type Part, type ToolPart } from '../session/model.ts';
import { maskSecrets } from '../session/secrets/mask.ts';
// A conversation as plain text: what leaves for another agent, with its secrets masked.
import { estimateTokens } from '../session/tokens.ts';

/** A prompt, or everything that the agent said and did in answer to one. */
export interface TextTurn extends Turn {
  /** The ids of its messages. */
  readonly ids: readonly string[];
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
    case 'context':
      return wrapContext(maskSecrets(part.label), maskSecrets(part.text), true);
    case 'image':
      return '[An image, not included]';
    default:
      return '';
  }
}

/** Reasoning, injected context and notices are not conversation. A file that the user attached is. */
function isTold(part: Part): boolean {
  if (part.type === 'context') return part.isFile === true;
  return part.type === 'text' ? part.text !== '' : ['tool', 'plan', 'image'].includes(part.type);
}

const toldParts = ({ role, parts }: Message) => (role === 'system' ? [] : parts.filter(isTold));

interface Group {
  readonly role: Turn['role'];
  readonly ids: string[];
  /** Its messages' places in the list. */
  readonly start: number;
  end: number;
}

/** Of a long session only a few turns are chosen, so a turn is read again, masked and measured only when asked. */
function turnOf(messages: MessageList, { start, end, ...group }: Group): TextTurn {
  let text: string | undefined;
  let tokens: number | undefined;
  const write = () =>
    Array.from(eachOf(stretchOf(messages, start, end)), (message) => toldParts(message).map(partText))
      .flat()
      .join('\n\n')
      .toWellFormed();
  return {
    ...group,
    get text() {
      return (text ??= write());
    },
    get tokens() {
      return (tokens ??= estimateTokens(this.text));
    },
  };
}

/** Joins each reply's messages into one turn. The list must stay as it is while the turns are in use. */
export function textTurns(messages: MessageList): TextTurn[] {
  const groups: Group[] = [];
  let end = 0;
  for (const message of eachOf(messages)) {
    const [{ id, role }, parts, start] = [message, toldParts(message), end++];
    if (role === 'system' || parts.length === 0) continue;
    let group = groups.at(-1);
    if (!group || role === 'user' || group.role === 'user')
      groups.push((group = { role, ids: [], start, end }));
    group.end = end;
    group.ids.push(id);
  }
  return groups.map((group) => turnOf(messages, group));
}

/** Turns as one document. */
export const turnsAsText = (turns: readonly Turn[]): string =>
  turns.map(({ role, text }) => `## ${role === 'user' ? 'User' : 'Assistant'}\n\n${text}`).join('\n\n');
