import { noticePart } from '../../core/agents/toolkit/parts.ts';
import { LastResult } from '../../core/base/last-result.ts';
import { type TextTurn, textTurns } from '../../core/continuity/turns.ts';
import type { OpenTranscripts } from '../../core/history/open-transcripts.ts';
import type { Place, Quote } from '../../core/session/find.ts';
import type { MessageList } from '../../core/session/message-list.ts';
import { asTitle, type Message, type MessageRange, textOf } from '../../core/session/model.ts';
import { locateQuote } from '../../core/session/occurrences.ts';
import type { ToolRun } from '../../core/session/tool-runs.ts';
import { handoffGaps, recordGaps } from './gaps.ts';
import type { Gap, Prefix } from './model.ts';
import type { Setup } from './setup.ts';
import { newMessage } from './turn.ts';

/** A longer record is too slow to open after every turn. Its compactions are marked when it is next restored. */
const COMPARED_LENGTH = 5000;

const isCompaction = ({ parts }: Message) =>
  parts.some((part) => part.type === 'notice' && part.kind === 'compaction');

export interface Earlier {
  /** What the agent cannot see. */
  readonly local: readonly Prefix[];
  readonly remembered: readonly Prefix[];
}

export const countOf = (prefixes: readonly Prefix[]): number =>
  prefixes.reduce((sum, { count }) => sum + count, 0);

/**
 * The messages of a tab: the earlier ones, which are read from the history a page at a time, and then the live ones.
 * From the first live message on the earlier ones stay as they were, or the agent's record would show each turn again.
 */
export class Conversation {
  live: Message[] = [];
  readonly #transcripts: OpenTranscripts;
  /** By ref. Many tabs are open at once, and few transcripts. */
  readonly #lengths = new Map<string, { stamp: string; length: number }>();
  readonly #turns = new LastResult<readonly TextTurn[]>();
  #frozen?: Earlier;
  #gaps?: { key: string; gaps: readonly Gap[] };

  constructor(transcripts: OpenTranscripts) {
    this.#transcripts = transcripts;
  }

  /** Nothing, for a session that was deleted or that only the agent's list knows. */
  #lengthOf(ref: string): number {
    const stamp = this.#transcripts.stampOf(ref);
    if (!stamp) return 0;
    if (this.#lengths.get(ref)?.stamp !== stamp)
      this.#lengths.set(ref, { stamp, length: this.#transcripts.get({ ref }).transcript.length });
    return this.#lengths.get(ref)?.length ?? 0;
  }

  #present(prefixes: readonly (Prefix | undefined)[]): Prefix[] {
    return prefixes.flatMap((prefix) => {
      const count = prefix && Math.min(prefix.count, this.#lengthOf(prefix.ref));
      return count ? [{ ref: prefix.ref, count }] : [];
    });
  }

  earlier({ local, leaves, ref, fork }: Setup): Earlier {
    const whole = (one?: string) => (one ? { ref: one, count: Infinity } : undefined);
    return (
      this.#frozen ?? {
        local: this.#present([...local, whole(leaves)]),
        remembered: this.#present([fork, whole(ref)]),
      }
    );
  }

  /** Indexes start at the first remembered message. A fork has none until it has been made. */
  gaps({ ref, dropped }: Setup): readonly Gap[] {
    const compactedAt = this.live.findLastIndex(isCompaction);
    if (this.#frozen && compactedAt >= 0)
      return [{ cause: 'compacted', start: 0, end: countOf(this.#frozen.remembered) + compactedAt }];
    if (this.#frozen) return this.#gaps?.gaps ?? [];
    const stamp = ref && this.#transcripts.stampOf(ref);
    if (!ref || !stamp) return [];
    const key = `${ref} ${stamp}`;
    if (this.#gaps?.key !== key)
      this.#gaps = { key, gaps: recordGaps(this.#transcripts.get({ ref }).transcript, dropped) };
    return this.#gaps.gaps;
  }

  /** `dropped` is for a conversation that the agent was given as text, rather than as its own record. */
  freeze(earlier: Earlier, setup: Setup, dropped?: readonly MessageRange[]): void {
    if (this.#frozen) return;
    const [prefix] = earlier.remembered;
    const transcript = prefix && this.#transcripts.get({ ref: prefix.ref }).transcript;
    const gaps =
      transcript && (dropped ? handoffGaps(transcript, dropped) : recordGaps(transcript, setup.dropped));
    this.#gaps = { key: '', gaps: gaps ?? [] };
    this.#frozen = earlier;
  }

  /** Drops the live messages, and reads the earlier ones from the history again. */
  thaw(): void {
    this.#frozen = undefined;
    this.live = [];
  }

  /** Replaces the message of the same id, or adds it. */
  show(message: Message): void {
    const at = this.live.findLastIndex(({ id }) => id === message.id);
    this.live[at < 0 ? this.live.length : at] = message;
  }

  /** For when the agent's process has ended: its next one knows only what its record has. */
  markUnrecorded(ref: string): void {
    const recent = this.read([{ ref, count: this.#lengthOf(ref) }], this.#lengthOf(ref) - this.live.length);
    const lacking = new Set(recent.filter(({ localOnly }) => localOnly).map(({ id }) => id));
    this.live = this.live.map((one) => (lacking.has(one.id) ? { ...one, localOnly: true } : one));
  }

  /** Adds a notice if the agent's record has a compaction that the agent did not report over ACP. */
  markCompaction(ref: string): void {
    const before = countOf(this.#frozen?.remembered.filter((prefix) => prefix.ref === ref) ?? []);
    if (!this.#frozen || before + this.live.length > COMPARED_LENGTH || !this.#transcripts.stampOf(ref))
      return;
    const recorded = this.#transcripts.get({ ref }).transcript.items.slice(before);
    // An agent may record one compaction as several messages, and a fork's record starts with those of its parent.
    const first = recorded.findIndex(({ prompt }) => prompt === asTitle(textOf(this.live[0]?.parts ?? [])));
    const starts = recorded.filter(
      (item, at) => at > first && item.isCompaction && !recorded[at - 1]?.isCompaction,
    );
    if (first >= 0 && starts.length > this.live.filter(isCompaction).length)
      this.show(newMessage('system', [noticePart('compaction', '')]));
  }

  lastOf(prefixes: readonly Prefix[]): Message | undefined {
    return this.read(prefixes, countOf(prefixes) - 1)[0];
  }

  /** The earlier messages and then the live ones, as they are now. */
  messages({ local, remembered }: Earlier, live: readonly Message[] = [...this.live]): MessageList {
    const prefixes = [...local, ...remembered];
    const count = countOf(prefixes);
    // Each is looked up once, since a list is read in many pieces.
    const opened = new Map<string, MessageList>();
    return {
      length: count + live.length,
      slice: (start, end) => [
        ...this.read(prefixes, start, end, opened),
        ...live.slice(Math.max(0, start - count), Math.max(0, end - count)),
      ],
    };
  }

  /** Among the earlier messages. The live ones are work that the user is watching. */
  toolRuns({ local, remembered }: Earlier): ToolRun[] {
    const prefixes = [...local, ...remembered];
    return prefixes.flatMap(({ ref, count }, at) => {
      const offset = countOf(prefixes.slice(0, at));
      const runs = this.#transcripts.stampOf(ref) ? this.#transcripts.get({ ref }).transcript.toolRuns() : [];
      return runs
        .filter(({ end }) => end <= count)
        .map((run) => ({ ...run, start: offset + run.start, end: offset + run.end }));
    });
  }

  /** Where a message of a session's record is shown. Live messages have other ids, so among them only the quote can tell. */
  async locate(earlier: Earlier, ref: string, messageId: string, quote?: Quote): Promise<Place | null> {
    const prefixes = [...earlier.local, ...earlier.remembered];
    const inRecord = this.#transcripts.get({ ref }).transcript.indexOf(messageId);
    if (inRecord < 0) return null;
    const own = prefixes.findLastIndex((prefix) => prefix.ref === ref);
    if (inRecord >= (prefixes[own]?.count ?? 0)) return locateQuote(this.live, countOf(prefixes), quote);
    const index = countOf(prefixes.slice(0, own)) + inRecord;
    return locateQuote(this.read(prefixes, index, index + 1), index, quote);
  }

  /** What the message picker chooses from. It is cached, since the picker asks again whenever a box is ticked. */
  turns(earlier: Earlier): readonly TextTurn[] {
    const stamps = [...earlier.local, ...earlier.remembered].map(
      ({ ref, count }) => `${ref} ${count} ${this.#transcripts.stampOf(ref)}`,
    );
    // A turn is read again by its place in the list, which must have no holes where a session has shrunk or gone.
    const present = () => ({
      local: this.#present(earlier.local),
      remembered: this.#present(earlier.remembered),
    });
    return this.#turns.of([stamps.join(), ...this.live], () => textTurns(this.messages(present())));
  }

  /** As `Array.slice`, over these prefixes one after the other. */
  read(
    prefixes: readonly Prefix[],
    start = 0,
    end = Infinity,
    opened = new Map<string, MessageList>(),
  ): Message[] {
    let offset = 0;
    return prefixes.flatMap(({ ref, count }) => {
      const [from, to] = [Math.max(0, start - offset), Math.min(count, end - offset)];
      offset += count;
      if (from >= to) return [];
      if (!opened.has(ref) && this.#transcripts.stampOf(ref))
        opened.set(ref, this.#transcripts.get({ ref }).transcript);
      return opened.get(ref)?.slice(from, to) ?? [];
    });
  }
}
