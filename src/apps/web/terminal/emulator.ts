// A window's view of a terminal on the server. Loaded when the first terminal is shown.
import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/xterm';
import { Changes } from '../../../live/changes.ts';
import { type Frame, SCROLLBACK, type Size } from '../../../live/terminal/model.ts';
import { fromBase64 } from '../components/base64.ts';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { onThemeChange, themeOf } from './theme.ts';

/** A program draws itself again for each size. */
const SETTLE_MS = 50;
const QUERIES = [
  { final: 'c' },
  { prefix: '>', final: 'c' },
  { final: 'n' },
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' },
  { prefix: '?', intermediates: '$', final: 'p' },
];
const COLOUR_CODES = [4, 10, 11, 12];

/** The server answers them. */
function ignoreQueries({ parser }: Terminal): void {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  for (const code of COLOUR_CODES) parser.registerOscHandler(code, (text) => text.includes('?'));
}

/** OSC 52: the program that the user is working in may set the clipboard. A request to read it gets no answer. */
function allowCopying({ parser, textarea }: Terminal): void {
  parser.registerOscHandler(52, (text) => {
    const encoded = /^\w*;([\w+/]+=*)$/.exec(text)?.[1];
    if (encoded && document.hasFocus() && document.activeElement === textarea)
      attempt(() => navigator.clipboard.writeText(new TextDecoder().decode(fromBase64(encoded))));
    return true;
  });
}

/** When the server goes, the window says so once. */
const quietly = (call: Promise<unknown>) =>
  attempt(() => call.catch((error: unknown) => api.isClosed || Promise.reject(error)));

const USE_EVENTS = ['keydown', 'pointerdown', 'focus'] as const;

/** When the user last worked in this window. Of the windows that show a terminal, the latest sets its size. */
let usedAt = document.hasFocus() ? Date.now() : 0;
const uses = new Changes();
for (const type of USE_EVENTS)
  addEventListener(
    type,
    ({ target }) => {
      // The page also moves the focus by itself, as it follows another window.
      if (type === 'focus' && target !== window) return;
      usedAt = Date.now();
      uses.notify();
    },
    { capture: true },
  );

export class Emulator {
  /** Resolves when the last screen is drawn. */
  readonly drawn: Promise<void>;
  readonly search = new SearchAddon();
  isShown = true;
  readonly #id: string;
  readonly #element: HTMLElement;
  readonly #terminal: Terminal;
  readonly #fitter = new FitAddon();
  readonly #endings: (() => void)[];
  readonly #viewer = crypto.randomUUID();
  #wanted?: Size;
  #timer?: number;

  constructor(element: HTMLElement, id: string, isAgent: boolean) {
    this.#id = id;
    this.#element = element;
    const terminal = new Terminal({
      allowProposedApi: true,
      scrollback: SCROLLBACK,
      fontFamily: getComputedStyle(element).getPropertyValue('--font-mono'),
      fontSize: 13,
      // Programs pick colours for one kind of background, and the theme may be the other.
      minimumContrastRatio: 4.5,
      theme: themeOf(element),
      // Shift does this on other systems, while a program tracks the mouse.
      macOptionClickForcesSelection: true,
    });
    this.#terminal = terminal;
    terminal.loadAddon(this.#fitter);
    terminal.loadAddon(this.search);
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    ignoreQueries(terminal);
    terminal.open(element);
    allowCopying(terminal);
    terminal.onData((data) => quietly(api.call('terminal.input', { id, data })));
    terminal.onBinary((data) => quietly(api.call('terminal.input', { id, data, isBinary: true })));
    terminal.attachCustomKeyEventHandler((event) => this.#passesOn(event, isAgent));

    const fitSoon = () => {
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.fit(), SETTLE_MS);
    };
    const sizes = new ResizeObserver(fitSoon);
    const viewer = this.#viewer;
    let onDrawn = () => {};
    this.drawn = new Promise((resolve) => (onDrawn = resolve));
    const draw = ({ cols, rows, data, isWhole }: Frame) => {
      if (isWhole) terminal.reset();
      if (cols !== terminal.cols || rows !== terminal.rows) terminal.resize(cols, rows);
      terminal.write(data, () => {
        onDrawn();
        quietly(api.call('terminal.taken', { id, viewer }));
      });
    };
    sizes.observe(element);
    this.#endings = [
      api.subscribe('terminal.frames', { id, viewer }, draw),
      onThemeChange(() => {
        terminal.options.theme = themeOf(element);
        fitSoon();
      }),
      uses.listen(() => {
        if (this.#wanted?.cols !== terminal.cols || this.#wanted.rows !== terminal.rows) this.fit();
      }),
      () => sizes.disconnect(),
    ];
  }

  /** Whether a key is the emulator's to handle. */
  #passesOn(event: KeyboardEvent, isAgent: boolean): boolean {
    const terminal = this.#terminal;
    const isCopy = event.ctrlKey && event.shiftKey && event.code === 'KeyC';
    const isNewLine = isAgent && event.shiftKey && event.key === 'Enter';
    if (!isCopy && !isNewLine) return true;
    event.preventDefault();
    if (event.type !== 'keydown') return false;
    // Agents take Alt+Enter for a new line, and a plain terminal cannot tell Shift+Enter from Enter.
    if (isNewLine) terminal.input('\x1b\r');
    else if (terminal.hasSelection()) attempt(() => navigator.clipboard.writeText(terminal.getSelection()));
    return false;
  }

  /** Asks for the size that fits. The server's next frame has it, unless another window was used later. */
  fit(): void {
    const size = this.isShown ? this.#fitter.proposeDimensions() : undefined;
    if (!size?.cols || !size.rows) return;
    this.#wanted = size;
    const { foreground, background } = themeOf(this.#element);
    const colours = { foreground, background };
    quietly(api.call('terminal.fit', { id: this.#id, viewer: this.#viewer, usedAt, size, colours }));
  }

  focus(): void {
    this.#terminal.focus();
  }

  dispose(): void {
    clearTimeout(this.#timer);
    for (const end of this.#endings) end();
    this.isShown = false;
    // It still has timers from opening, which fail on a disposed terminal.
    setTimeout(() => this.#terminal.dispose(), SETTLE_MS);
  }
}
