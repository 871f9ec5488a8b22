/** A window that is further behind than this many characters gets the screen anew, and misses what scrolled past. */
const MOST_BEHIND = 1 << 20;

/** The output that one window has yet to get. A slow window holds up neither the program nor another window. */
export class Viewer {
  readonly #signal: AbortSignal;
  /** Undefined when it needs the whole screen. */
  #backlog?: string;
  #hasNews = true;
  #isBusy = false;
  #wake = () => {};

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#wake(), { once: true });
  }

  add(data: string): void {
    const backlog = this.#backlog === undefined ? undefined : this.#backlog + data;
    this.#backlog = backlog !== undefined && backlog.length <= MOST_BEHIND ? backlog : undefined;
    this.#hasNews = true;
    this.#wake();
  }

  /** Output that was written for the old size would be drawn wrongly at the new one. */
  resized(): void {
    if (this.#backlog) this.#backlog = undefined;
    this.add('');
  }

  taken(): void {
    this.#isBusy = false;
    this.#wake();
  }

  /** Waits until there is something to send and the window is ready. False once it has gone. */
  async isDue(): Promise<boolean> {
    while (!this.#signal.aborted && (this.#isBusy || !this.#hasNews))
      await new Promise<void>((resolve) => (this.#wake = resolve));
    return !this.#signal.aborted;
  }

  /** Undefined for the whole screen. */
  next(): string | undefined {
    const backlog = this.#backlog;
    [this.#backlog, this.#hasNews, this.#isBusy] = ['', false, true];
    return backlog;
  }
}
