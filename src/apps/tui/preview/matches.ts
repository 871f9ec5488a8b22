import { findPattern } from '../../../core/session/find.ts';
import type { Line } from '../../terminal/message-lines.ts';
import type { TranscriptWindow } from './transcript-window.ts';

/** The places in a session that have a text, to step through. */
export class Matches {
  readonly text: string;
  readonly pattern: RegExp;
  /** Of the messages that have it. */
  readonly #indexes: readonly number[];

  constructor(text: string, indexes: readonly number[]) {
    [this.text, this.pattern, this.#indexes] = [text, findPattern(text), indexes];
  }

  /** A message is unfolded if that shows more of its matches. One that still shows none counts with its first line. */
  #linesOf(window: TranscriptWindow, index: number): { lines: Line[]; matching: number[] } {
    const read = (isUnfolded: boolean) => {
      const lines = window.linesOf(index, isUnfolded);
      const has = ({ text, tone }: Line) => tone !== 'speaker' && this.pattern.test(text);
      return { lines, matching: lines.flatMap((line, at) => (has(line) ? at : [])) };
    };
    const [folded, unfolded] = [read(false), read(true)];
    const best = unfolded.matching.length > folded.matching.length ? unfolded : folded;
    return best.matching.length > 0 ? best : { ...unfolded, matching: [0] };
  }

  /** Goes to the next line that has the text, or the one before, and round at either end. Says where that is. */
  step(window: TranscriptWindow, direction: 1 | -1): string {
    const { spot } = window;
    const inOrder = (all: readonly number[]) => (direction > 0 ? all : all.toReversed());
    const beyond = (all: readonly number[], from: number) =>
      inOrder(all).find((one) => (one - from) * direction > 0);
    const own = this.#indexes.includes(spot.index) ? this.#linesOf(window, spot.index) : undefined;
    const nearby = own && beyond(own.matching, spot.line);
    const index =
      nearby === undefined ? (beyond(this.#indexes, spot.index) ?? inOrder(this.#indexes)[0]) : spot.index;
    if (index === undefined) return `No match for "${this.text}"`;
    const { lines, matching } = own && index === spot.index ? own : this.#linesOf(window, index);
    const line = nearby ?? inOrder(matching)[0]!;
    window.goTo({ index, line }, lines, ({ text }) => Number(this.pattern.test(text)));
    return `Message ${this.#indexes.indexOf(index) + 1} of ${this.#indexes.length} with "${this.text}"`;
  }
}
