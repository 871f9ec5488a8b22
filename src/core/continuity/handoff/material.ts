// Reads what a handoff is made from. A session may be gigabytes, so that is only its prompts, a summary and its end.
import type { MessageList } from '../../session/message-list.ts';
import type { Message, Part } from '../../session/model.ts';
import type { SkeletonMessage } from '../../session/skeleton.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { clip, CUT } from './clip.ts';

/** The label under which a handoff passes a summary on, so that the next handoff finds it. */
export const SUMMARY_LABEL = 'Summary of earlier work';
/** A prompt is not cut shorter than this, in tokens. Older prompts are left out instead. */
export const SHORTEST_PROMPT = 150;
/** The heading of a prompt's turn, and the note that stands for a reply that is left out. */
export const PROMPT_OVERHEAD = 18;

/** Limits on the end that is read. It is far more than any budget takes. */
const RECENT = { messages: 4000, characters: 20_000_000, page: 25 };
/** Of earlier prompts, this many are decoded, to see what was attached to them. The index has the words of the rest. */
const DECODED_PROMPTS = 100;
/** A notice that only marks the place is shorter than this. */
const SHORTEST_SUMMARY = 60;

export interface MessagesWithSkeleton extends MessageList {
  readonly items: readonly Pick<SkeletonMessage, 'id' | 'isPrompt' | 'isInterjection' | 'isCompaction'>[];
  indexedTexts?(at: number): readonly string[];
}

export interface Prompt {
  /** Its place among the messages. */
  readonly at: number;
  /** Masked. */
  readonly text: string;
  readonly tokens: number;
  readonly isCut: boolean;
}

export interface AttachedFile {
  readonly label: string;
  readonly text: string;
}

export interface Material {
  /** In order. Some in the middle are missing if even their starts would exceed the budget. */
  readonly prompts: readonly Prompt[];
  readonly promptCount: number;
  /** The place of the prompt that began the last turn. Those after it were typed while the agent worked. */
  readonly lastTurnAt: number;
  /** The latest summary that an agent wrote of what came before. At 0 if it came with an earlier handoff. */
  readonly summary?: { readonly at: number; readonly text: string };
  /** The last messages, and the place of the first of them. */
  readonly recent: readonly Message[];
  readonly recentFrom: number;
  /** Of the prompts and the recent messages: how many images they hold, and the labels of their attached context. */
  readonly images: number;
  readonly contextLabels: readonly string[];
  /** The files that the user attached to those prompts in a chat, newest first, each as it was last sent. Not masked. */
  readonly files: readonly AttachedFile[];
}

function sizeOf(part: Part): number {
  if (part.type === 'image') return part.data?.length ?? 0;
  if (part.type !== 'tool') return part.text.length;
  const { input = '', output = '', diff = '', images = [] } = part;
  return images.reduce(
    (size, image) => size + sizeOf(image),
    JSON.stringify(input).length + output.length + diff.length,
  );
}

/** The last messages, as many as can be held and read quickly. */
export function lastMessages(messages: MessageList): Message[] {
  const pages: (readonly Message[])[] = [];
  const first = Math.max(0, messages.length - RECENT.messages);
  for (let end = messages.length, size = 0; end > first && size < RECENT.characters; end -= RECENT.page) {
    const page = messages.slice(Math.max(first, end - RECENT.page), end);
    for (const { parts } of page) for (const part of parts) size += sizeOf(part);
    pages.push(page);
  }
  return pages.reverse().flat();
}

function typedText(part: Part): string[] {
  if (part.type === 'image') return ['[An image, not included]'];
  return part.type === 'text' || part.type === 'plan' ? [part.text] : [];
}

export function promptOf(at: number, typed: string, room: number): Prompt {
  const text = clip(typed, room);
  return { at, text, tokens: estimateTokens(text), isCut: text.includes(CUT) && text.length < typed.length };
}

function summaryText(part: Part): string[] {
  const isSummary =
    (part.type === 'notice' && part.kind === 'compaction') ||
    (part.type === 'context' && part.label === SUMMARY_LABEL);
  return isSummary && part.text.length >= SHORTEST_SUMMARY ? [part.text] : [];
}

export function readMaterial(messages: MessagesWithSkeleton, budget: number): Material {
  const { items } = messages;
  const recent = lastMessages(messages);
  const recentFrom = items.length - recent.length;
  const labels = new Set<string>();
  let images = 0;
  const noteAttached = (parts: readonly Part[]) => {
    for (const part of parts) {
      if (part.type === 'context') labels.add(part.label);
      images += part.type === 'image' ? 1 : (part.type === 'tool' && part.images?.length) || 0;
    }
  };
  const partsAt = (at: number) => (recent[at - recentFrom] ?? messages.slice(at, at + 1)[0])?.parts ?? [];
  for (const { parts } of recent) noteAttached(parts);

  const places: number[] = [];
  items.forEach(({ isPrompt }, at) => isPrompt && places.push(at));
  const prompts: Prompt[] = [];
  const files = new Map<string, AttachedFile & { at: number }>();
  let [leastCost, earlier] = [0, 0];
  for (const at of [...places.slice(0, 1), ...places.slice(1).reverse()]) {
    if (leastCost > budget && prompts.length > 1) break;
    const texts = at < recentFrom && ++earlier > DECODED_PROMPTS ? messages.indexedTexts?.(at) : undefined;
    const parts = texts?.length ? texts.map((text): Part => ({ type: 'text', text })) : partsAt(at);
    if (at < recentFrom) noteAttached(parts);
    for (const part of parts)
      if (part.type === 'context' && part.isFile && at > (files.get(part.label)?.at ?? -1))
        files.set(part.label, { ...part, at });
    const prompt = promptOf(at, parts.flatMap(typedText).join('\n\n'), budget);
    prompts.push(prompt);
    leastCost += Math.min(prompt.tokens, SHORTEST_PROMPT) + PROMPT_OVERHEAD;
  }

  // An agent may record the place and the summary apart, and a handoff puts a summary in its first message.
  const compaction = items.findLastIndex((item) => item.isCompaction);
  const [summary] = [compaction, compaction - 1, places[0] ?? -1]
    .filter((at) => at >= 0)
    .flatMap((at) =>
      partsAt(at)
        .flatMap(summaryText)
        .map((text) => ({ at: compaction < 0 ? 0 : at, text })),
    );
  return {
    prompts: prompts.sort((a, b) => a.at - b.at),
    promptCount: places.length,
    lastTurnAt: places.findLast((at) => !items[at]!.isInterjection) ?? places.at(-1) ?? -1,
    summary,
    recent,
    recentFrom,
    images,
    contextLabels: [...labels],
    files: [...files.values()].sort((a, b) => b.at - a.at),
  };
}
