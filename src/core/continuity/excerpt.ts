import path from 'node:path';
import type { OwnRecords } from '../agents/continuation.ts';
import { profileLabel } from '../agents/profiles.ts';
import { EntryWriter } from '../agents/toolkit/entry-writer.ts';
import { RethreadError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { LastResult } from '../base/last-result.ts';
import { asShown } from '../history/agent-files.ts';
import type { History, Located } from '../history/history.ts';
import { contentStamp } from '../history/open-transcripts.ts';
import type { Transcript } from '../history/transcript.ts';
import { cutLog, visitRecords } from '../reading/records.ts';
import { type MessageList, stretchOf } from '../session/message-list.ts';
import { asTitle, textOf } from '../session/model.ts';
import type { OutlineMessage } from '../session/outline.ts';
import { type Attachment, type AttachSelection, isAttachment, selectAttachment } from './attach.ts';
import { type Digest, digestOf } from './digest.ts';
import { ownProfile } from './observe/target.ts';
import type { Recap } from './plan.ts';
import type { Forgotten } from './situation.ts';
import { textTurns } from './turns.ts';

/** How far back a reply's last words are looked for. */
const RECAP_MESSAGES = 20;
/** Unreadable on one line, and it would crowd out the words. */
const CODE_BLOCK = /^ *```[^]*?^ *```/gm;

/** A digest reads the whole session, and is wanted by each plan and again to carry one out. */
const lastDigest = new LastResult<Digest>();

const isSpoken = ({ isAside, role }: OutlineMessage) => !isAside && role !== 'system';

/** Where the last compaction is, and where a broken record takes up again. 0 if nothing was said before. */
export function memoryLimits(items: readonly OutlineMessage[], brokenAt: OutlineMessage | undefined) {
  const firstSpoken = items.findIndex(isSpoken);
  const limit = (at: number) => (firstSpoken >= 0 && at > firstSpoken ? at : 0);
  return {
    compactedAt: limit(items.findLastIndex((item) => item.isCompaction)),
    cutOffAt: limit(items.findIndex((item) => item === brokenAt)),
  };
}

/** The format that holds a session, and the absolute path of its last log or of the one that is put back. */
export const logPlace = ({ origin }: Located, log = origin.logs.at(-1)?.path ?? '') => ({
  format: origin.store.format,
  file: path.join(origin.store.root, log),
});

/** The part of a session that is carried on: its current branch, to the end or through one message. */
export class Excerpt {
  readonly #history: History;
  readonly #located: Located;
  readonly #stamp: string;
  readonly #transcript: Transcript;
  readonly #items: readonly OutlineMessage[];

  constructor(history: History, located: Located, at?: string) {
    const { ref } = located.session;
    this.#stamp = contentStamp(history, ref);
    const transcript = history.transcript(ref);
    const end = at === undefined ? transcript.length : transcript.indexOf(at) + 1;
    if (at !== undefined && end === 0)
      throw new RethreadError(
        'not-found',
        `The current branch of ${ref} has no message "${at}". "rethread show --ids" gives the ids.`,
      );
    this.#history = history;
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
    const { compactedAt, cutOffAt } = memoryLimits(items, this.#transcript.outline.brokenAt);
    return { compacted: spokenBefore(compactedAt), cutOff: spokenBefore(cutOffAt) };
  }

  /** A reply that can no longer be read is no reason not to resume. */
  #lastReply(from: number): string | undefined {
    try {
      return this.#transcript
        .slice(Math.max(from, this.#items.length - RECAP_MESSAGES), this.#items.length)
        .map(({ role, parts }) =>
          role === 'assistant' ? asTitle(textOf(parts).replace(CODE_BLOCK, '[code]')) : '',
        )
        .findLast(Boolean);
    } catch (error) {
      if (error instanceof RethreadError) return undefined;
      throw error;
    }
  }

  recap(): Recap {
    const asked = this.#items.findLastIndex((item) => item.isPrompt);
    return { request: this.#items[asked]?.prompt || null, reply: this.#lastReply(asked + 1) ?? null };
  }

  get #messages(): MessageList {
    return stretchOf(this.#transcript, 0, this.#items.length);
  }

  digest(budget?: number): Digest {
    const label = profileLabel(ownProfile(this.#history, this.#located));
    const { ref } = this.#located.session;
    const key = [this.#history.folder, ref, this.#stamp, this.#items.length, label, budget];
    return lastDigest.of(key, () => this.#digest(label, budget));
  }

  #digest(label: string, budget?: number): Digest {
    let hasAttachments = false;
    const turns = textTurns({
      length: this.#items.length,
      slice: (start, end) => {
        const messages = this.#messages.slice(start, end);
        hasAttachments ||= messages.some(({ parts }) => parts.some(isAttachment));
        return messages;
      },
    });
    return digestOf(turns, { ref: this.#located.session.ref, label, hasAttachments }, budget);
  }

  attachment(selection: AttachSelection): Attachment {
    return selectAttachment(textTurns(this.#messages), selection);
  }

  /** Each log's records, up to the one that starts a later message of any branch. */
  records(): OwnRecords {
    const { origin } = this.#located;
    const { messages } = this.#transcript.outline;
    const last = this.#items.at(-1);
    const end = messages[messages.findIndex((message) => message === last) + 1]?.position ?? Infinity;
    return asShown(this.#history, this.#located, (opened, reader) => {
      const state = reader.start(origin.source);
      const logs: JsonObject[][] = [];
      let position = 0;
      const take = (record: JsonObject) => {
        const out = new EntryWriter();
        try {
          reader.read(record, state, out);
        } catch {
          // A record that Rethread cannot read may still mean something to the agent.
        }
        if ((position += out.entries.length) <= end) logs.at(-1)?.push(record);
      };
      for (const { bytes } of opened) {
        if (position > end) break;
        logs.push([]);
        for (const { data } of cutLog(bytes, 'lines', 0))
          if (data && position <= end) visitRecords(data, 'lines', { record: take, damage() {} });
      }
      return { ...logPlace(this.#located), logs, isCut: end !== Infinity };
    });
  }
}
