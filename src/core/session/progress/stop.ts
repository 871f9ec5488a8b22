import { object, parseJson, string } from '../../base/json.ts';
import type { Message, Part, Role } from '../model.ts';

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
function stopAt(part: Part, role: Role): Stop | undefined {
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

/** How a session would end with this message. Undefined if none of its parts tells. */
export function stopIn({ role, parts }: Pick<Message, 'role' | 'parts'>): Stop | undefined {
  for (let at = parts.length - 1; at >= 0; at--) {
    const stop = stopAt(parts[at]!, role);
    if (stop) return stop;
  }
  return undefined;
}

/** Needs only the last few messages. Undefined if none of them tells. */
export function stopOf(messages: readonly Message[]): Stop | undefined {
  const last = messages.findLast(stopIn);
  return last && stopIn(last);
}

/** Agents often pass on an API's answer whole. This puts its message in the place of its JSON. */
export const errorWords = (text: string): string =>
  text.replace(/\{.*/s, (json) => string(object(object(parseJson(json)).error).message) ?? json);

/** The tools with which agents put a question or a plan to the user. */
const QUESTION_TOOLS = new Set([
  'AskUserQuestion',
  'ExitPlanMode',
  'request_user_input',
  'ask_user',
  'question',
]);

export const isQuestion = (part: Part): boolean =>
  part.type === 'tool' && part.output === undefined && QUESTION_TOOLS.has(part.name);
