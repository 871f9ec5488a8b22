import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import type { Command, Home } from './home.ts';
import { patiently } from './timing.ts';

const SIZE = { cols: 120, rows: 40 };

export interface Screen {
  readonly lines: readonly string[];
  /** The cursor's line, up to the cursor. */
  readonly typed: string;
}

/** A program on a real PTY. Times are those at which its bytes arrived, so they leave out the emulator. */
export function openTerminal([program, ...args]: Command, home: Home, cwd = home.folder) {
  const display = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  const startedAt = performance.now();
  const child = pty.spawn(program, args, {
    ...SIZE,
    name: 'xterm-256color',
    cwd,
    env: home.env,
  });
  const exited = new Promise((resolve) => child.onExit(resolve));
  let onFrame: ((arrivedAt: number) => void) | undefined;

  child.onData((data) => {
    const arrivedAt = performance.now();
    display.write(data, () => display.modes.synchronizedOutputMode || onFrame?.(arrivedAt));
  });

  function screen(): Screen {
    const buffer = display.buffer.active;
    return {
      lines: Array.from(
        { length: SIZE.rows },
        (_, row) => buffer.getLine(row)?.translateToString(true) ?? '',
      ),
      typed: buffer.getLine(buffer.cursorY)?.translateToString(false, 0, buffer.cursorX) ?? '',
    };
  }

  return {
    startedAt,
    exited,
    end: () => child.kill(),
    type: (text: string) => child.write(text),
    /** When the next whole frame that passes the test arrived. */
    frame: (test: (screen: Screen) => boolean) =>
      patiently(
        () => `a frame. The screen shows:\n${screen().lines.join('\n')}`,
        new Promise<number>((resolve) => (onFrame = (arrivedAt) => test(screen()) && resolve(arrivedAt))),
      ),
  };
}

export type Terminal = ReturnType<typeof openTerminal>;
