import { SerializeAddon } from '@xterm/addon-serialize';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/headless';
import { type Colours, type Frame, SCROLLBACK, type Size } from './model.ts';
import { UnsavedModes } from './unsaved-modes.ts';
import { Viewer } from './viewer.ts';

const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|[\]P^_X][^\x07\x1b]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 1 << 16;
const COLOUR_QUERIES = { 10: 'foreground', 11: 'background' } as const;
/** The notifications of iTerm2, kitty and rxvt. `9;4` is a progress bar. */
const NOTIFICATIONS = [9, 99, 777];

export interface ScreenListener {
  /** The terminal's answer to a program's question. */
  answer(data: string): void;
  ring(): void;
}

/** What a terminal shows, kept on the server so that a window can join at any moment. */
export class Screen {
  title = '';
  colours?: Colours;
  readonly #terminal = new Terminal({ scrollback: SCROLLBACK, allowProposedApi: true, logLevel: 'off' });
  readonly #serializer = new SerializeAddon();
  readonly #modes = new UnsavedModes(this.#terminal);
  readonly #viewers = new Map<string, Viewer>();
  #unfinished = '';

  constructor(listener: ScreenListener) {
    const terminal = this.#terminal;
    terminal.loadAddon(this.#serializer);
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    terminal.onTitleChange((title) => (this.title = title));
    // Questions are answered here and by no window, so that there is one answer however many are open.
    terminal.onData((data) => listener.answer(data));
    terminal.onBell(() => listener.ring());
    for (const code of NOTIFICATIONS)
      terminal.parser.registerOscHandler(code, (text) => {
        if (!/^4;|p=\?/.test(text)) listener.ring();
        return true;
      });
    for (const [code, name] of Object.entries(COLOUR_QUERIES))
      terminal.parser.registerOscHandler(Number(code), (text) => {
        const channels = this.colours?.[name].match(/\w\w/g)?.map((hex) => hex + hex);
        if (text === '?' && channels) listener.answer(`\x1b]${code};rgb:${channels.join('/')}\x1b\\`);
        return true;
      });
  }

  get size(): Size {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  /** Resolves once it is shown. The start of an escape sequence waits for its end, so no snapshot falls inside one. */
  write(output: string): Promise<void> {
    const text = this.#unfinished + output;
    const tail = UNFINISHED_SEQUENCE.exec(text)?.[0] ?? '';
    this.#unfinished = tail.length < LONGEST_SEQUENCE ? tail : '';
    const data = text.slice(0, text.length - this.#unfinished.length);
    return new Promise((resolve) =>
      this.#terminal.write(data, () => {
        for (const viewer of this.#viewers.values()) viewer.add(data);
        resolve();
      }),
    );
  }

  /** Undoes the last program's modes, and either erases what it wrote or goes below that. */
  handOver({ keepsText }: { keepsText: boolean }): void {
    this.#unfinished = '';
    const toNormal = this.#terminal.buffer.active.type === 'alternate' ? '\x1b[?1049l' : '';
    void this.write(keepsText ? `${toNormal}\x1b[!p\x1b[?1000;1006l\r\n\x1b[J` : '\x1bc');
  }

  resize({ cols, rows }: Size): void {
    if (cols === this.#terminal.cols && rows === this.#terminal.rows) return;
    this.#terminal.resize(cols, rows);
    this.#modes.resized();
    for (const viewer of this.#viewers.values()) viewer.resized();
  }

  /** What makes a new terminal of this size the same as this one. */
  snapshot(): string {
    return this.#serializer.serialize() + this.#modes.serialize();
  }

  /** What is shown, with this many lines above it, and without the modes of a program that will be gone. */
  picture(scrollback: number): string {
    return this.#serializer.serialize({ scrollback, excludeModes: true });
  }

  /** The visible text. */
  get lines(): string[] {
    const buffer = this.#terminal.buffer.active;
    const lineAt = (row: number) => buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? '';
    return Array.from({ length: this.#terminal.rows }, (_, row) => lineAt(row));
  }

  /** The whole screen, and then what is written to it. Each frame waits until the last has been `taken`. */
  async *frames(name: string, signal: AbortSignal): AsyncGenerator<Frame> {
    const viewer = new Viewer(signal);
    this.#viewers.set(name, viewer);
    try {
      while (await viewer.isDue()) {
        const data = viewer.next();
        yield { ...this.size, data: data ?? this.snapshot(), isWhole: data === undefined };
      }
    } finally {
      if (this.#viewers.get(name) === viewer) this.#viewers.delete(name);
    }
  }

  taken(name: string): void {
    this.#viewers.get(name)?.taken();
  }
}
