import { styleFor } from '../../terminal/style.ts';
import type { Dialog } from '../dialog.ts';
import type { Key } from '../input/keys.ts';
import { type Frame, Screen } from '../screen.ts';
import { dialogBox } from '../view/dialog.ts';
import { type Dock, dockFrame } from './dock.ts';
import type { PagedChat } from './paged-chat.ts';
import { type Output, transcriptOf } from './transcript.ts';
import { Viewport } from './viewport.ts';

/** The chat's screen: the transcript, over either the dock or a dialog. */
export class Display {
  screen = new Screen();
  readonly #style = styleFor(process.stdout, process.env);
  readonly #viewport = new Viewport();
  #output?: Output;
  #isFull = false;
  #rows = 0;

  /** Lends the terminal to something else. */
  async without<T>(work: () => Promise<T>): Promise<T> {
    this.screen.close();
    try {
      return await work();
    } finally {
      this.screen = new Screen();
    }
  }

  /** Shows it from its start, under the messages. Without one, goes to their end. */
  show(chat: PagedChat, output?: Output): void {
    this.#output = output;
    this.#viewport.jumpTo(output && chat.length);
  }

  #blocks(chat: PagedChat) {
    const look = { width: this.screen.size.columns, style: this.#style, isFull: this.#isFull };
    return transcriptOf(chat, this.#output, look);
  }

  /** Handles the keys that only change what is seen. False for any other. */
  press(chat: PagedChat, { name }: Key): boolean {
    const page = Math.max(1, this.#rows - 1);
    const lines = { pageup: -page, pagedown: page, 'shift+up': -1, 'shift+down': 1 }[name];
    if (lines) this.#viewport.scroll(this.#blocks(chat), this.#rows, lines);
    else if (name === 'ctrl+home') this.#viewport.jumpTo(0);
    else if (name === 'ctrl+end') this.#viewport.jumpTo();
    else if (name === 'ctrl+o') this.#isFull = !this.#isFull;
    else if (name === 'ctrl+l') this.screen.repaint();
    else if (name === 'ctrl+z') this.screen.suspend();
    else return false;
    return true;
  }

  draw(dock: Omit<Dock, 'isAtEnd'>, dialog?: Dialog): void {
    const { size } = this.screen;
    const lower = (): Frame =>
      dialog
        ? dialogBox(dialog, { ...size, rows: Math.ceil(size.rows * 0.6) }, this.#style)
        : dockFrame({ ...dock, isAtEnd: this.#viewport.isAtEnd }, size, this.#style);
    this.#rows = Math.max(0, size.rows - lower().lines.length);
    const upper = this.#viewport.view(this.#blocks(dock.chat), this.#rows);
    // Only now is it known whether the end is in sight.
    const { lines, cursor } = lower();
    this.screen.draw({
      lines: [...upper, ...lines].slice(0, size.rows),
      cursor: cursor && { ...cursor, row: cursor.row + this.#rows },
    });
  }
}
