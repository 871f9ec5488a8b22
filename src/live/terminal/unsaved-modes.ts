import type { Terminal } from '@xterm/headless';

const CURSOR_SHOWN = 25;
const SGR_MOUSE = 1006;

/** Follows what the serializer leaves out: a hidden cursor, its shape, the mouse encoding and the scroll region. */
export class UnsavedModes {
  readonly #terminal: Terminal;
  readonly #sequences = new Map<number | 'shape' | 'region', string>();

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
    const sequences = this.#sequences;
    const { parser } = terminal;
    // Returning false lets the terminal act on the sequence too.
    const follow = (id: Parameters<typeof parser.registerCsiHandler>[0], note: (values: number[]) => void) =>
      parser.registerCsiHandler(id, (values) => (note(values.flat()), false));
    for (const final of ['h', 'l'])
      follow({ prefix: '?', final }, (modes) => {
        for (const mode of modes)
          if (mode === CURSOR_SHOWN || mode === SGR_MOUSE) sequences.set(mode, `\x1b[?${mode}${final}`);
      });
    follow({ intermediates: ' ', final: 'q' }, ([shape = 0]) => sequences.set('shape', `\x1b[${shape} q`));
    follow({ final: 'r' }, (rows) => sequences.set('region', `\x1b[${rows.join(';')}r`));
    follow({ intermediates: '!', final: 'p' }, () => {
      sequences.delete(CURSOR_SHOWN);
      sequences.delete('region');
    });
    parser.registerEscHandler({ final: 'c' }, () => (sequences.clear(), false));
    terminal.buffer.onBufferChange(() => sequences.delete('region'));
  }

  resized(): void {
    this.#sequences.delete('region');
  }

  serialize(): string {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    // Setting a region sends the cursor home.
    const back = this.#sequences.has('region') ? `\x1b[${cursorY + 1};${cursorX + 1}H` : '';
    return [...this.#sequences.values(), back].join('');
  }
}
