import { agentLabel } from '../../core/agents/agents.ts';
import { messageOf } from '../../core/base/errors.ts';
import type { History } from '../../core/history/history.ts';
import type { Row } from '../../core/history/listing.ts';
import type { Transcript } from '../../core/history/transcript.ts';
import { searchable, type Term } from '../../core/search/query/term.ts';
import type { ContinuationLink } from '../../core/session/model.ts';
import { type Line, messageLines } from '../terminal/message-lines.ts';
import { plainLine, wrap } from '../terminal/text.ts';

/** A longer line is wrapped a piece at a time, so that the cost follows what is looked at. */
const PIECE = /.{1,2000}(?: |$)|.{1,2000}/gsu;
const LINES_BEFORE_MATCH = 3;

/** The line that has most of the terms. */
function bestLine(lines: readonly Line[], terms: readonly Term[]): number {
  let best = { at: 0, count: 0 };
  for (const [at, { text, tone }] of lines.entries()) {
    if (tone === 'speaker') continue;
    const target = searchable(text);
    const count = terms.filter((term) => term.find(target).length > 0).length;
    if (count > best.count) best = { at, count };
    if (count === terms.length) break;
  }
  return best.at;
}

/** A window on a session: at its match, or else at its end. Messages are read as they scroll into view. */
export class Preview {
  readonly row: Row;
  readonly terms: readonly Term[];
  readonly width: number;
  links: readonly ContinuationLink[] = [];
  readonly #history: History;
  /** The wrapped lines that have been reached, and the window's place in them. */
  readonly #lines: Line[] = [];
  #top = 0;
  #opened?: { readonly key: string; readonly transcript: Transcript };
  #above: Iterator<Line, unknown> = [].values();
  #below: Iterator<Line, unknown> = [].values();

  constructor(history: History, row: Row, terms: readonly Term[], width: number, previous?: Preview) {
    [this.row, this.terms, this.width] = [row, terms, width];
    this.#history = history;
    this.#guard(() => this.#open(history, previous));
  }

  /** Whether it still does for this row, and can keep its place. */
  shows(row: Row, width: number): boolean {
    const keyOf = (one: Row) =>
      [one.ref, one.updatedAt, one.sourceGone, 'snippet' in one && [one.position, one.highlights]].join();
    return width === this.width && keyOf(row) === keyOf(this.row);
  }

  #open(history: History, previous?: Preview): void {
    const { row, terms } = this;
    this.links = history.catalog.continuationLinks(row);
    const hit = 'snippet' in row && row.position !== null ? row : undefined;
    const allBranches = Boolean(hit?.matchedBranch);
    // As a query is typed, the match often moves within one session.
    const key = `${row.ref} ${allBranches} ${history.version}`;
    const known = previous && previous.#opened;
    const { transcript } = (this.#opened =
      known?.key === key ? known : { key, transcript: history.transcript(row.ref, { allBranches }) });
    const matched = hit ? transcript.indexOf(hit.messageId ?? hit.position ?? -1) : -1;
    const isUnfolded = hit?.matchedIn === 'tool' || hit?.matchedIn === 'reasoning';
    const linesAt = (at: number) => linesOf(transcript, at, row, isUnfolded && at === matched);

    const start = matched < 0 ? transcript.length : matched;
    const lines = matched < 0 ? [] : linesAt(start);
    const first = bestLine(lines, terms);
    const wrapped = (line: Line) => wrap(line.text, this.width).map((text) => ({ ...line, text }));
    this.#above = (function* () {
      for (let at = start; at >= 0; at--)
        for (const line of (at === start ? lines.slice(0, first) : linesAt(at)).reverse())
          yield* wrapped(line).reverse();
    })();
    this.#below = (function* () {
      for (let at = start; at < transcript.length; at++)
        for (const line of at === start ? lines.slice(first + 1) : linesAt(at)) yield* wrapped(line);
    })();
    this.#lines.push(...lines.slice(first, first + 1).flatMap(wrapped));
    if (matched >= 0) this.#top = bestLine(this.#lines, terms) - LINES_BEFORE_MATCH;
  }

  /** An agent may rewrite or delete a session at any time. That ends the preview, not the picker. */
  #guard(read: () => void): void {
    try {
      read();
    } catch (error) {
      if (this.#history.isDamage(error)) throw error;
      this.#top = this.#lines.length;
      for (const text of wrap(plainLine(messageOf(error)), this.width))
        this.#lines.push({ text, tone: 'quiet' });
    }
  }

  scroll(lines: number): void {
    this.#top += lines;
  }

  view(height: number): Line[] {
    const lines = this.#lines;
    const reachUp = () => {
      for (let line; this.#top < 0 && !(line = this.#above.next()).done; this.#top++)
        lines.unshift(line.value);
      this.#top = Math.max(0, this.#top);
    };
    this.#guard(() => {
      reachUp();
      for (let line; lines.length < this.#top + height && !(line = this.#below.next()).done;)
        lines.push(line.value);
      this.#top = Math.min(this.#top, lines.length - height);
      reachUp();
    });
    return lines.slice(this.#top, this.#top + height);
  }
}

function linesOf(transcript: Transcript, at: number, { agent, cwd }: Row, isFull: boolean): Line[] {
  const messages = transcript.slice(Math.max(0, at - 1), at + 1);
  const [message, previous] = messages.reverse();
  if (!message) return [];
  const lines = messageLines(message, { previous, isFull, agentLabel: agentLabel(agent) });
  // The heading has the folder, and a call's line little room.
  const shortened = (line: Line) =>
    line.tone === 'call' && cwd ? { ...line, text: line.text.replaceAll(` ${cwd}/`, ' ') } : line;
  return lines
    .slice(at === 0 && !lines[0]?.text ? 1 : 0)
    .map(shortened)
    .flatMap((line) => (line.text.match(PIECE) ?? ['']).map((text) => ({ ...line, text })));
}
