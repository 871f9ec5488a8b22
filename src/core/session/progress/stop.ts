import type { Message, Part } from '../model.ts';

/** How a session, or a stretch of one, ends. A turn that is still running looks `unanswered` or `cut-off`. */
export interface Stop {
  readonly kind: 'finished' | 'limit' | 'error' | 'interrupted' | 'unanswered' | 'cut-off';
  /** For a limit or an error: what the agent reported. */
  readonly detail?: string;
}

const LIMIT =
  /(?:usage|rate|session|weekly|daily|spend(?:ing)?|hour)[ _-]?limit|(?:hit|reached) your .{0,30}limit|limit (?:reached|exceeded)|quota|resource.{0,12}exhausted|too many requests|credit balance|out of (?:credits|extra usage)|\b429\b/i;
/** These limits are of one request, and do not pass with time. */
const OF_CONTEXT = /context|output token|prompt is too long/i;

const isLimit = (text: string) => LIMIT.test(text) && !OF_CONTEXT.test(text);

/** Undefined for a part that says nothing of how things stand, such as context or a command of the interface. */
function stopAt(part: Part, { role }: Message): Stop | undefined {
  if (part.type === 'notice') {
    if (part.kind === 'interrupt') return { kind: 'interrupted' };
    if (part.kind === 'error') return { kind: isLimit(part.text) ? 'limit' : 'error', detail: part.text };
    return undefined;
  }
  if (part.type === 'context' || role === 'system') return undefined;
  if (role === 'user') return { kind: 'unanswered' };
  const isAnswer = part.type === 'text' || (part.type === 'plan' && part.steps.length === 0);
  return { kind: isAnswer ? 'finished' : 'cut-off' };
}

/** Needs only the last few messages. Undefined if none of them tells. */
export function stopOf(messages: readonly Message[]): Stop | undefined {
  for (const message of messages.toReversed())
    for (const part of message.parts.toReversed()) {
      const stop = stopAt(part, message);
      if (stop) return stop;
    }
  return undefined;
}
