import { agentLabel } from '../../../core/agents/agents.ts';
import type { Row } from '../../../core/history/listing.ts';
import type { Transcript } from '../../../core/history/transcript.ts';
import { type Canvas, type Line, messageLines, piecesOf, wrapped } from '../../terminal/message-lines.ts';

/** A line of a message, before it is wrapped. */
export interface Spot {
  readonly index: number;
  readonly line: number;
}

type PlacedLine = Line & Spot;

/** Rates a line as the one that is sought. 0: it is not. */
export type Rating = (line: Line) => number;

const LINES_BEFORE_MATCH = 3;

export function bestLine(lines: readonly Line[], rate: Rating): number {
  let best = { at: 0, rating: 0 };
  for (const [at, line] of lines.entries()) {
    const rating = line.tone === 'speaker' ? 0 : rate(line);
    if (rating > best.rating) best = { at, rating };
  }
  return best.at;
}

/** The messages of a session that are in sight. Others are read and wrapped as they scroll into view. */
export class TranscriptWindow {
  readonly #transcript: Transcript;
  readonly #row: Row;
  readonly #canvas: Canvas;
  /** The wrapped lines that have been reached, and the window's place in them. */
  #lines: PlacedLine[] = [];
  #top = 0;
  #above: Iterator<PlacedLine, unknown> = [].values();
  #below: Iterator<PlacedLine, unknown> = [].values();
  /** Where it was last sent, until it is scrolled. Near the end, that is not the top line. */
  #target?: Spot;

  /** It starts at the end. */
  constructor(transcript: Transcript, row: Row, canvas: Canvas) {
    [this.#transcript, this.#row, this.#canvas] = [transcript, row, canvas];
    this.goTo({ index: transcript.length, line: 0 });
  }

  /** What "next" and "previous" start from. */
  get spot(): Spot {
    return this.#target ?? this.#lines[Math.max(0, this.#top)] ?? { index: this.#transcript.length, line: 0 };
  }

  linesOf(index: number, isUnfolded = false): Line[] {
    if (index >= this.#transcript.length) return [];
    const { agent, cwd } = this.#row;
    const [message, previous] = this.#transcript.slice(Math.max(0, index - 1), index + 1).reverse();
    if (!message) return [];
    const layout = { previous, isFull: isUnfolded, agentLabel: agentLabel(agent), canvas: this.#canvas };
    const lines = messageLines(message, layout);
    // The heading has the folder, and a call's line little room.
    const shortened = (line: Line) =>
      line.tone === 'call' && cwd ? { ...line, text: line.text.replaceAll(` ${cwd}/`, ' ') } : line;
    return lines
      .slice(index === 0 && !lines[0]?.text ? 1 : 0)
      .map(shortened)
      .flatMap(piecesOf);
  }

  /** Shows a spot at the top or, if `rate` picks a match out of its line, a little below. `own` are its message's lines. */
  goTo(spot: Spot, own = this.linesOf(spot.index), rate?: Rating): void {
    const { length } = this.#transcript;
    const linesAt = (index: number) => (index === spot.index ? own : this.linesOf(index));
    const rowsOf = (text: Line, index: number, line: number) =>
      wrapped(text, this.#canvas.width).map((row) => ({ ...row, index, line }));
    this.#above = (function* () {
      for (let index = spot.index; index >= 0; index--) {
        const lines = linesAt(index);
        for (let line = (index === spot.index ? spot.line : lines.length) - 1; line >= 0; line--)
          yield* rowsOf(lines[line]!, index, line).reverse();
      }
    })();
    this.#below = (function* () {
      for (let index = spot.index; index < length; index++) {
        const lines = linesAt(index);
        for (let line = index === spot.index ? spot.line + 1 : 0; line < lines.length; line++)
          yield* rowsOf(lines[line]!, index, line);
      }
    })();
    const first = own[spot.line];
    this.#lines = first ? rowsOf(first, spot.index, spot.line) : [];
    this.#top = rate ? bestLine(this.#lines, rate) - LINES_BEFORE_MATCH : 0;
    this.#target = spot;
  }

  goToMessage(index: number): void {
    const lines = this.linesOf(index);
    this.goTo({ index, line: lines[0]?.text === '' ? 1 : 0 }, lines);
  }

  scroll(lines: number): void {
    this.#top += lines;
    this.#target = undefined;
  }

  view(height: number): Line[] {
    const lines = this.#lines;
    const reachUp = () => {
      for (let line; this.#top < 0 && !(line = this.#above.next()).done; this.#top++)
        lines.unshift(line.value);
      this.#top = Math.max(0, this.#top);
    };
    reachUp();
    for (let line; lines.length < this.#top + height && !(line = this.#below.next()).done;)
      lines.push(line.value);
    this.#top = Math.min(this.#top, lines.length - height);
    reachUp();
    return lines.slice(this.#top, this.#top + height);
  }
}
