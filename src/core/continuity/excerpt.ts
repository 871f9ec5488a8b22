import { RethreadError } from '../base/errors.ts';
import type { History, Located } from '../history/history.ts';
import { contentStamp } from '../history/open-transcripts.ts';
import type { Transcript } from '../history/transcript.ts';
import { stretchOf } from '../session/message-list.ts';
import { asTitle, type Message, textOf } from '../session/model.ts';
import { filesEditedIn } from '../session/progress/results.ts';
import { stopOf } from '../session/progress/stop.ts';
import type { SkeletonMessage } from '../session/skeleton.ts';
import { type Attachment, type AttachSelection, selectAttachment } from './attach.ts';
import { placeOfMessage } from './fork-points.ts';
import { lastMessages, type MessagesWithSkeleton } from './handoff/material.ts';
import { stopSentence } from './handoff/state.ts';
import type { Recap } from './plan.ts';
import type { Forgotten } from './situation.ts';
import { textTurns } from './turns.ts';

/** How far back a reply's last words are looked for. */
const RECAP_MESSAGES = 20;
/** Unreadable on one line, and it would crowd out the words. */
const CODE_BLOCK = /^ *```[^]*?^ *```/gm;

const isSpoken = ({ isAside, role }: SkeletonMessage) => !isAside && role !== 'system';

/** Where the last compaction is, and where a broken record takes up again. 0 if nothing was said before. */
export function memoryLimits(items: readonly SkeletonMessage[], brokenAt: SkeletonMessage | undefined) {
  const firstSpoken = items.findIndex(isSpoken);
  const limit = (at: number) => (firstSpoken >= 0 && at > firstSpoken ? at : 0);
  return {
    compactedAt: limit(items.findLastIndex((item) => item.isCompaction)),
    cutOffAt: limit(items.findIndex((item) => item === brokenAt)),
  };
}

/** The part of a session that is carried on: its current branch, to the end or through one message. */
export class Excerpt {
  /** Equal for two excerpts only if their messages are. */
  readonly identity: readonly unknown[];
  readonly #located: Located;
  readonly #transcript: Transcript;
  readonly #items: readonly SkeletonMessage[];
  #editedLater?: readonly string[];

  constructor(history: History, located: Located, at?: string) {
    const { ref } = located.session;
    const stamp = contentStamp(history, ref);
    const transcript = history.transcript(ref);
    const end = at === undefined ? transcript.length : placeOfMessage(transcript, at) + 1;
    this.identity = [history.folder, ref, stamp, end];
    this.#located = located;
    this.#transcript = transcript;
    this.#items = transcript.items.slice(0, end);
  }

  get #isWhole(): boolean {
    return this.#items.length === this.#transcript.length;
  }

  get lastActivity(): number {
    const time = this.#isWhole ? undefined : this.#items.findLast((item) => item.time)?.time;
    return time ?? Date.parse(this.#located.session.updatedAt);
  }

  /**
   * Whether the agent's own records can be cut here. Within a turn, a call would lack its result. A copy that
   * `standsIn` for the agent's file may end as that did.
   */
  canCopyRecords(standsIn: boolean): boolean {
    const { session, origin } = this.#located;
    const next = this.#transcript.items.slice(this.#items.length).find(isSpoken);
    const endsTurn =
      this.#items.findLast(isSpoken)?.role === 'assistant' &&
      next?.role !== 'assistant' &&
      !next?.isInterjection;
    const isLines = origin.logs.every(({ shape = 'lines' }) => shape === 'lines' || shape === 'rows');
    return (
      (endsTurn || (standsIn && this.#isWhole)) &&
      isLines &&
      !session.promptsOnly &&
      session.relation !== 'subagent'
    );
  }

  memory(): Forgotten {
    const items = this.#items;
    const spokenBefore = (at: number) => items.slice(0, at).filter(isSpoken).length;
    const { compactedAt, cutOffAt } = memoryLimits(items, this.#transcript.skeleton.brokenAt);
    return { compacted: spokenBefore(compactedAt), cutOff: spokenBefore(cutOffAt) };
  }

  /** Messages that can no longer be read are no reason not to resume. */
  get #ending(): readonly Message[] {
    try {
      return this.#transcript.slice(Math.max(0, this.#items.length - RECAP_MESSAGES), this.#items.length);
    } catch (error) {
      if (error instanceof RethreadError) return [];
      throw error;
    }
  }

  recap(): Recap {
    const ending = this.#ending;
    const reply = ending
      .slice(ending.findLastIndex(({ role }) => role === 'user') + 1)
      .map(({ role, parts }) =>
        role === 'assistant' ? asTitle(textOf(parts).replace(CODE_BLOCK, '[code]')) : '',
      )
      .findLast(Boolean);
    const stop = this.#isWhole && !this.#located.session.promptsOnly ? stopOf(ending) : undefined;
    return {
      request: this.#items.findLast((item) => item.isPrompt)?.prompt || null,
      reply: reply ?? null,
      ...(stop && stop.kind !== 'finished' && { stopped: stopSentence(stop) }),
    };
  }

  get messages(): MessagesWithSkeleton {
    return {
      ...stretchOf(this.#transcript, 0, this.#items.length),
      items: this.#items,
      indexedTexts: (at) => this.#transcript.indexedTexts(at),
    };
  }

  /** The files that the messages after it edited. Undefined if nothing was said after it. */
  editedLater(): readonly string[] | undefined {
    const { length } = this.#items;
    if (!this.#transcript.items.slice(length).some(isSpoken)) return undefined;
    return (this.#editedLater ??= filesEditedIn(lastMessages(stretchOf(this.#transcript, length))));
  }

  attachment(selection: AttachSelection): Attachment {
    return selectAttachment(textTurns(this.messages), selection);
  }

  /** Whether later records changed one of its messages, as they do a task list that is updated in place. */
  get isChangedLater(): boolean {
    const { end } = this;
    return this.#items.some(({ rewrites }) => (rewrites.at(-1) ?? 0) > end);
  }

  /** The position of the first later message, of any branch. Infinity if there is none. */
  get end(): number {
    const { messages } = this.#transcript.skeleton;
    const last = this.#items.at(-1);
    return messages[messages.findIndex((message) => message === last) + 1]?.position ?? Infinity;
  }
}
