import type { Message } from './model.ts';

/** Messages that may be too many to hold, and are decoded a stretch at a time. An array is one too. */
export interface MessageList {
  readonly length: number;
  slice(start: number, end: number): readonly Message[];
}

const PAGE_SIZE = 200;

export const stretchOf = (messages: MessageList, from: number, to = messages.length): MessageList => ({
  length: to - from,
  slice: (start, end) => messages.slice(from + start, Math.min(from + end, to)),
});

export function* pagesOf(messages: MessageList): Iterable<readonly Message[]> {
  for (let at = 0; at < messages.length; at += PAGE_SIZE) yield messages.slice(at, at + PAGE_SIZE);
}

/** Every message in turn, without holding them all. */
export function* eachOf(messages: MessageList): Generator<Message> {
  for (const page of pagesOf(messages)) yield* page;
}
