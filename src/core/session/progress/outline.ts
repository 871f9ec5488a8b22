// The outline of a session: each prompt, with what came of it. Its texts are short, and their secrets are masked.
import type { MessageList } from '../message-list.ts';
import { type Message, textOf } from '../model.ts';
import { excerptOf } from './excerpt.ts';
import { type Failure, FailureFinder } from './failures.ts';
import { commitsIn, filesEditedIn, pullRequestsIn } from './results.ts';
import { type Stop, stopOf } from './stop.ts';

/** Where in a session something happened. */
export interface Place {
  /** Of the message, from 1. */
  readonly number: number;
  readonly messageId: string;
}

/** A prompt and all that follows, up to the next prompt that waited for the agent to stop. */
export interface Turn extends Place {
  readonly time: string | null;
  /** Empty where a session begins without one. */
  readonly prompt: string;
  /** `text` is the start of the last reply, or what the agent reported of a limit or an error. */
  readonly outcome: (Place & { readonly kind: Stop['kind']; readonly text: string }) | null;
  /** Prompts that were typed while the agent worked. */
  readonly interjections: readonly (Place & { readonly text: string })[];
  /** Each at its first edit in this turn. */
  readonly files: readonly (Place & { readonly path: string })[];
  readonly commits: readonly (Place & { readonly hash?: string; readonly subject: string })[];
  readonly pullRequests: readonly (Place & { readonly url: string })[];
  /** Each command once, at its last failure. */
  readonly failures: readonly (Place & Pick<Failure, 'command' | 'since'>)[];
  readonly compactions: readonly Place[];
}

/** Messages of which the kinds are known without reading them, as a transcript's are. */
export interface Outlinable extends MessageList {
  readonly items: readonly {
    readonly isPrompt: boolean;
    readonly isAside: boolean;
    readonly isInterjection?: boolean;
  }[];
}

/** The indexes of a turn's first message, and of the one after its last. */
export type TurnRange = readonly [start: number, end: number];

/** In messages. A step takes a few milliseconds. */
const STEP = 40;

/** Reads no message. */
export function turnRanges({ items }: Outlinable, from = 0, to = items.length): TurnRange[] {
  const starts: number[] = [];
  for (let at = from; at < to; at++) {
    const { isPrompt, isInterjection, isAside } = items[at]!;
    if (starts.length === 0 ? !isAside : isPrompt && !isInterjection) starts.push(at);
  }
  return starts.map((start, at) => [start, starts[at + 1] ?? to]);
}

/** A prompt may be only a plan or an image. */
function promptOf({ parts }: Message): string {
  const plan = parts.find((part) => part.type === 'plan');
  const hasImage = parts.some(({ type }) => type === 'image');
  return excerptOf(textOf(parts)) || (plan ? `Plan: ${excerptOf(plan.text)}` : hasImage ? '(image)' : '');
}

const replyOf = ({ parts }: Message) =>
  parts.findLast((part) => part.type === 'text' || part.type === 'plan')?.text ?? '';

/** Reads a turn in steps, between which the caller may do something else. It holds one step's messages at a time. */
export function* readTurn(messages: Outlinable, [start, end]: TurnRange): Generator<void, Turn> {
  const interjections: Turn['interjections'][number][] = [];
  const commits: Turn['commits'][number][] = [];
  const pullRequests: Turn['pullRequests'][number][] = [];
  const compactions: Place[] = [];
  const files = new Map<string, Turn['files'][number]>();
  const numbers = new Map<string, number>();
  const finder = new FailureFinder();
  let first: Message | undefined;
  let last: { place: Place; stop: Stop; message: Message } | undefined;

  for (let from = start; from < end; from += STEP) {
    if (from > start) yield;
    for (const [at, message] of messages.slice(from, Math.min(end, from + STEP)).entries()) {
      const place = { number: from + at + 1, messageId: message.id };
      const { isPrompt } = messages.items[from + at]!;
      if (first && isPrompt) interjections.push({ ...place, text: promptOf(message) });
      first ??= message;
      numbers.set(message.id, place.number);
      finder.add(message);
      for (const path of filesEditedIn([message])) if (!files.has(path)) files.set(path, { ...place, path });
      for (const { hash, subject } of commitsIn([message]))
        commits.push({ ...place, hash, subject: excerptOf(subject) });
      for (const { url } of pullRequestsIn([message])) pullRequests.push({ ...place, url });
      const isCompaction = message.parts.some((part) => part.type === 'notice' && part.kind === 'compaction');
      if (isCompaction && compactions.at(-1)?.number !== place.number - 1) compactions.push(place);
      const stop = stopOf([message]);
      if (stop) last = { place, stop, message };
    }
  }

  const lastFailures = new Map(finder.failures.map((failure) => [failure.command, failure]));
  const failures = Array.from(lastFailures.values(), ({ messageId, command, since }) => ({
    number: numbers.get(messageId)!,
    messageId,
    command: excerptOf(command, { isCode: true }),
    since,
  }));
  return {
    number: start + 1,
    messageId: first?.id ?? '',
    time: first?.time ?? null,
    prompt: first && messages.items[start]!.isPrompt ? promptOf(first) : '',
    outcome: last
      ? {
          ...last.place,
          kind: last.stop.kind,
          text: excerptOf(last.stop.kind === 'finished' ? replyOf(last.message) : (last.stop.detail ?? '')),
        }
      : null,
    interjections,
    files: [...files.values()],
    commits,
    pullRequests,
    failures: failures.sort((a, b) => a.number - b.number),
    compactions,
  };
}

export function turnAt(messages: Outlinable, range: TurnRange): Turn {
  const reading = readTurn(messages, range);
  for (;;) {
    const step = reading.next();
    if (step.done) return step.value;
  }
}

/** As `turnAt`, but it lets other work run after each step. */
export async function turnInSteps(messages: Outlinable, range: TurnRange): Promise<Turn> {
  const reading = readTurn(messages, range);
  for (;;) {
    const step = reading.next();
    await new Promise((resolve) => setImmediate(resolve));
    if (step.done) return step.value;
  }
}
