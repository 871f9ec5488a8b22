// The messages, and the parts of them, that a reader or an export asks for.
import { RethreadError } from '../base/errors.ts';
import type { Message } from './model.ts';

interface Indexed {
  readonly length: number;
  indexOf(id: string): number;
}

export interface Omissions {
  /** False leaves out tool calls and their results. */
  readonly tools?: boolean;
  readonly reasoning?: boolean;
}

/** The index of a message that is named by its id, or else by its number from 1. -1 if there is none. */
export function indexOfMessage(messages: Indexed, name: string): number {
  const byId = messages.indexOf(name);
  if (byId >= 0) return byId;
  const number = Number(/^#?(\d+)$/.exec(name)?.[1]);
  return number >= 1 && number <= messages.length ? number - 1 : -1;
}

/** Indexes as `slice` takes them, for the messages from one to another, both included. */
export function rangeOf(messages: Indexed, from?: string, to?: string): [start: number, end: number] {
  const indexOf = (name: string) => {
    const index = indexOfMessage(messages, name);
    if (index >= 0) return index;
    throw new RethreadError(
      'not-found',
      `This session has no message "${name}". Give a number from 1 to ${messages.length}, or an id that "rethread show --ids" shows.`,
    );
  };
  const [start, end] = [from ? indexOf(from) : 0, to ? indexOf(to) + 1 : messages.length];
  if (to && end <= start) throw new RethreadError('usage', `Message ${to} comes before message ${from}.`);
  return [start, end];
}

/** A message of which nothing is left is dropped. */
export function withOmissions(message: Message, { tools = true, reasoning = true }: Omissions): Message[] {
  if (tools && reasoning) return [message];
  const parts = message.parts.filter(
    ({ type }) => (tools || type !== 'tool') && (reasoning || type !== 'reasoning'),
  );
  return parts.length > 0 ? [{ ...message, parts }] : [];
}
