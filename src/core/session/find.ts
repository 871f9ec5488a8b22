// Find-in-session. Unlike a search, it is for the very characters typed, in any case.
import { flatText } from '../base/json.ts';
import type { MessageList } from './message-list.ts';
import type { Message, Part } from './model.ts';

export const findPattern = (text: string): RegExp =>
  new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'i');

export function partMatches(part: Part, pattern: RegExp): boolean {
  if (part.type === 'image') return false;
  const texts =
    part.type === 'tool' ? [part.name, flatText(part.input), part.diff, part.output] : [part.text];
  return texts.some((text) => text !== undefined && pattern.test(text));
}

export const messageMatches = ({ parts }: Message, pattern: RegExp): boolean =>
  parts.some((part) => partMatches(part, pattern));

const STEP = 100;

/** The indexes of the matching messages. It pauses between steps, so that a long session holds nothing up. */
export async function findMessages(
  messages: MessageList,
  text: string,
  signal: Pick<AbortSignal, 'aborted'>,
): Promise<number[]> {
  const pattern = findPattern(text);
  const found: number[] = [];
  for (let start = 0; start < messages.length && !signal.aborted; start += STEP) {
    for (const [at, message] of messages.slice(start, start + STEP).entries())
      if (messageMatches(message, pattern)) found.push(start + at);
    await new Promise((resolve) => setImmediate(resolve));
  }
  return found;
}
