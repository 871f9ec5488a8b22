/** Enough for the fields that stand before a record's content, and for those after it. */
const [OPENING_LENGTH, ENDING_LENGTH] = [1024, 600];

/** From one offset in a line up to another. */
export type Span = readonly [start: number, end: number];

/** A line of a log that has not been decoded. Offsets count its bytes. */
export class RawLine {
  readonly length: number;
  /** Its first bytes, as `peek` gives them. */
  readonly opening: string;
  readonly #data: Buffer;
  readonly #start: number;

  constructor(data: Buffer, start: number, end: number) {
    this.#data = data;
    this.#start = start;
    this.length = end - start;
    this.opening = data.toString('latin1', start, Math.min(end, start + OPENING_LENGTH));
  }

  /** Its last bytes, as `peek` gives them. */
  get ending(): string {
    return this.peek(Math.max(0, this.length - ENDING_LENGTH), this.length);
  }

  /** One character for each byte, so that offsets carry over. */
  peek(start: number, end: number): string {
    if (end <= this.opening.length) return this.opening.slice(start, end);
    return this.#data.toString('latin1', this.#start + start, this.#start + Math.min(end, this.length));
  }

  decode(start: number, end = this.length): string {
    return this.#data.toString('utf8', this.#start + start, this.#start + end);
  }

  /** Takes ASCII text. A long line is searched without being copied. */
  indexOf(text: string, from = 0): number {
    if (this.length === this.opening.length) return this.opening.indexOf(text, from);
    return this.#data.subarray(this.#start, this.#start + this.length).indexOf(text, from, 'latin1');
  }
}
