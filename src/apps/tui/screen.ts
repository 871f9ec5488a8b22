import { exitBy, exitsOnSignals } from '../terminal/signals.ts';
import { type Key, keyDecoder } from './input/keys.ts';

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

export interface Frame {
  /** Styled, and none wider than the screen. */
  readonly lines: readonly string[];
  /** Hidden if absent. */
  readonly cursor?: { readonly row: number; readonly column: number };
}

// The other screen, bracketed paste, and no wrapping: a terminal may take a character for wider than we do.
const ENTER = '\x1b[?1049h\x1b[?2004h\x1b[?7l';
const LEAVE = '\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?25h\x1b[?1049l';

const moveTo = (row: number, column: number) => `\x1b[${row + 1};${column + 1}H`;

/** The whole terminal, until `close`. It is given back as it was, however the process ends. */
export class Screen {
  /** Pressed and not yet handled, oldest first. */
  readonly keys: Key[] = [];
  readonly #wasRaw = process.stdin.isRaw;
  readonly #listeners: (readonly [NodeJS.EventEmitter, string, (bytes: Buffer) => void])[];
  #shown: readonly string[] = [];
  #shownCursor = '';
  #wake?: () => void;

  constructor() {
    const onKey = (key: Key) => {
      this.keys.push(key);
      this.wake();
    };
    this.#listeners = [
      [process.stdin, 'data', keyDecoder(onKey)],
      [process.stdin, 'end', exitBy('SIGHUP')],
      [process.stdin, 'error', exitBy('SIGHUP')],
      [process.stdout, 'resize', () => this.repaint()],
      [process, 'exit', () => this.close()],
      ...exitsOnSignals().map((listener) => [process, ...listener] as const),
    ];
    for (const [emitter, event, listener] of this.#listeners) emitter.on(event, listener);
    this.#enter();
  }

  #enter(): void {
    process.stdin.setRawMode(true).resume();
    process.stdout.write(ENTER);
  }

  #leave(): void {
    process.stdout.write(LEAVE);
    process.stdin.setRawMode(this.#wasRaw).pause();
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** Resolves on a key, a resize or `wake`, or after this long. Keys that arrive together are all in by then. */
  async idle(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
    await new Promise(setImmediate);
  }

  wake(): void {
    this.#wake?.();
  }

  /** Makes the next `draw` write every line. */
  repaint(): void {
    this.#shown = [];
    this.wake();
  }

  /** Writes only the lines that changed, as one update. */
  draw({ lines, cursor }: Frame): void {
    const changes = lines
      .map((line, row) => (line === this.#shown[row] ? '' : `${moveTo(row, 0)}\x1b[2K${line}`))
      .join('');
    const placed = cursor ? `${moveTo(cursor.row, cursor.column)}\x1b[?25h` : '';
    if (changes || placed !== this.#shownCursor)
      process.stdout.write(`\x1b[?2026h\x1b[?25l${changes}${placed}\x1b[?2026l`);
    [this.#shown, this.#shownCursor] = [lines, placed];
  }

  /** Asks the terminal to set the clipboard (OSC 52), which also works over SSH. */
  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  /** Ctrl+Z: returns when the shell brings the job back. */
  suspend(): void {
    if (process.platform === 'win32') return;
    this.#leave();
    // The whole job, as the terminal would do it: a shell waits for `npm start` too.
    process.kill(0, 'SIGTSTP');
    this.#enter();
    this.repaint();
  }

  close(): void {
    this.#leave();
    for (const [emitter, event, listener] of this.#listeners) emitter.off(event, listener);
  }
}
