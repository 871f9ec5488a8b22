import type { Transcript } from '../../../core/history/transcript.ts';
import { readTurn, type Turn, type TurnRange, turnRanges } from '../../../core/session/progress/outline.ts';
import { maskShortened } from '../../../core/session/secrets/mask.ts';
import {
  type OutlineLayout,
  type OutlineLine,
  promptLines,
  turnLines,
} from '../../terminal/outline-lines.ts';

/** A line of the outline. */
interface Position {
  readonly turn: number;
  readonly line: number;
}

/**
 * The part of an outline that is in sight. A turn shows only its prompt, which the index has, until `readOn` has read
 * it. The window is laid out around a cursor, so that stays in place as the turns around it grow.
 */
export class OutlineWindow {
  readonly #transcript: Transcript;
  readonly #layout: OutlineLayout;
  readonly #ranges: readonly TurnRange[];
  readonly #read = new Map<number, readonly OutlineLine[]>();
  #reading?: { readonly turn: number; readonly steps: Generator<void, Turn> };
  #cursor: Position;
  /** The cursor's row on the screen. */
  #row = Infinity;

  /** It starts at the end. */
  constructor(transcript: Transcript, layout: Omit<OutlineLayout, 'length'>) {
    this.#transcript = transcript;
    this.#layout = { ...layout, length: transcript.length };
    this.#ranges = turnRanges(transcript);
    this.#cursor = { turn: this.#ranges.length - 1, line: Infinity };
  }

  get isEmpty(): boolean {
    return this.#ranges.length === 0;
  }

  /** The index of the message that the cursor's line leads to. */
  get selected(): number {
    const { turn, line } = this.#settled;
    return (this.#linesOf(turn)[line]?.number ?? 1) - 1;
  }

  get #settled(): Position {
    const { turn, line } = this.#cursor;
    return { turn, line: Math.min(line, this.#linesOf(turn).length - 1) };
  }

  #linesOf(turn: number): readonly OutlineLine[] {
    const [known, start] = [this.#read.get(turn), this.#ranges[turn]?.[0]];
    if (known || start === undefined) return known ?? [];
    const { prompt = '', time } = this.#transcript.items[start]!;
    const when = time === undefined ? null : new Date(time).toISOString();
    return promptLines({ number: start + 1, time: when, prompt: maskShortened(prompt) || '…' }, this.#layout);
  }

  /** The positions after the cursor, or before it, nearest first. */
  #neighbours(direction: 1 | -1, count: number): Position[] {
    const found: Position[] = [];
    let { turn, line } = this.#settled;
    while (found.length < count) {
      line += direction;
      if (line < 0 || line >= this.#linesOf(turn).length) {
        if (!this.#ranges[(turn += direction)]) break;
        line = direction > 0 ? 0 : this.#linesOf(turn).length - 1;
      }
      found.push({ turn, line });
    }
    return found;
  }

  #inSight(height: number): Position[] {
    if (this.isEmpty || height === 0) return [];
    const [above, below] = [this.#neighbours(-1, height - 1), this.#neighbours(1, height - 1)];
    const row = Math.min(above.length, Math.max(this.#row, height - 1 - below.length));
    return [...above.slice(0, row).reverse(), this.#settled, ...below.slice(0, height - 1 - row)];
  }

  #cursorRow(inSight: readonly Position[]): number {
    const cursor = this.#settled;
    return inSight.findIndex(({ turn, line }) => turn === cursor.turn && line === cursor.line);
  }

  /** Moves the cursor, and the window only as far as that needs. */
  move(lines: number, height: number): void {
    const passed = this.#neighbours(lines < 0 ? -1 : 1, Math.abs(lines));
    this.#row = Math.max(0, this.#cursorRow(this.#inSight(height)) + Math.sign(lines) * passed.length);
    this.#cursor = passed.at(-1) ?? this.#cursor;
  }

  /** Moves the window, where no cursor is shown. */
  scroll(lines: number, height: number): void {
    const edge = this.#inSight(height).at(lines < 0 ? 0 : -1);
    if (!edge) return;
    [this.#cursor, this.#row] = [edge, lines < 0 ? 0 : height - 1];
    this.move(lines, height);
  }

  /** Puts the cursor on the prompt that a message belongs to. */
  goToMessage(index: number, height: number): void {
    const turn = this.#ranges.findLastIndex(([start]) => start <= index);
    [this.#cursor, this.#row] = [{ turn: Math.max(0, turn), line: 0 }, height >> 1];
  }

  /** To the next prompt, or the one before. */
  stepPrompt(direction: 1 | -1, height: number): void {
    const { turn, line } = this.#settled;
    const range = this.#ranges[direction < 0 && line > 0 ? turn : turn + direction];
    if (range) this.goToMessage(range[0], height);
  }

  /** Reads the turns in sight for about so long, nearest the cursor first. Returns whether any is left. */
  readOn(height: number, budgetMs: number): boolean {
    const deadline = performance.now() + budgetMs;
    const distance = (turn: number) => Math.abs(turn - this.#cursor.turn);
    for (;;) {
      const [turn] = this.#inSight(height)
        .flatMap((position) => (this.#read.has(position.turn) ? [] : position.turn))
        .sort((a, b) => distance(a) - distance(b));
      if (turn === undefined || performance.now() > deadline) return turn !== undefined;
      if (this.#reading?.turn !== turn)
        this.#reading = { turn, steps: readTurn(this.#transcript, this.#ranges[turn]!) };
      const step = this.#reading.steps.next();
      if (step.done) this.#read.set(turn, turnLines(step.value, this.#layout));
    }
  }

  view(height: number): { lines: OutlineLine[]; cursorRow: number } {
    const inSight = this.#inSight(height);
    return {
      lines: inSight.map(({ turn, line }) => this.#linesOf(turn)[line]!),
      cursorRow: this.#cursorRow(inSight),
    };
  }
}
