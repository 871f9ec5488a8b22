import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished, vi } from 'vitest';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlU: '\x15',
};

export interface TerminalOptions {
  /** The program's whole environment: nothing is inherited. */
  env: Record<string, string>;
  cwd?: string;
  columns?: number;
  rows?: number;
}

type Expected = string | RegExp | ((screen: string) => boolean);

function shows(screen: string, expected: Expected) {
  if (typeof expected === 'function') return expected(screen);
  return typeof expected === 'string' ? screen.includes(expected) : expected.test(screen);
}

/** Runs a program on a real PTY and shows its screen as a person would see it. It is killed when the test ends. */
export function openTerminal(
  [command, ...args]: string[],
  { env, cwd, columns = 80, rows = 24 }: TerminalOptions,
) {
  const display = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const child = pty.spawn(command, args, { name: 'xterm-256color', cols: columns, rows, cwd, env });
  let output = '';
  let running = true;

  child.onData((data) => {
    output += data;
    display.write(data);
  });
  // Full-screen programs ask the terminal about itself, and some wait for the answer.
  display.onData((answer) => running && child.write(answer));
  const exited = new Promise<number>((resolve) => {
    child.onExit(({ exitCode, signal }) => {
      running = false;
      display.write('', () => resolve(signal ? 128 + signal : exitCode));
    });
  });
  onTestFinished(async () => {
    if (running) process.kill(-child.pid, 'SIGKILL');
    await exited;
  });

  function screen() {
    const buffer = display.buffer.active;
    const lineAt = (row: number) =>
      buffer.getLine(buffer.baseY + row)?.translateToString(true, 0, display.cols) ?? '';
    return Array.from({ length: display.rows }, (_, row) => lineAt(row).trimEnd()).join('\n');
  }

  function until(what: string, condition: () => boolean, timeout: number) {
    const check = () => {
      if (condition()) return screen();
      throw new Error(`Expected ${what}. The program ${running ? 'shows' : 'has ended with'}:\n${screen()}`);
    };
    return vi.waitFor(check, { timeout, interval: 25 });
  }

  return {
    pid: child.pid,
    /** The emulator, for colours, the cursor and modes. */
    display,
    screen,
    /** Everything the program wrote, escape sequences included. */
    output: () => output,
    type: (text: string) => child.write(text),
    paste: (text: string) =>
      child.write(display.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text),
    press: (key: keyof typeof KEYS) => child.write(KEYS[key]),
    resize(newColumns: number, newRows: number) {
      display.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    /** Resolves with the screen once it matches; a failure shows the screen. */
    waitFor: (expected: Expected, timeout = 45_000) =>
      until(String(expected), () => shows(screen(), expected), timeout),
    /** Waits for the program to end. A signal counts as 128 plus its number, as in a shell. */
    async exitCode(timeout = 45_000) {
      await until('an exit', () => !running, timeout);
      return exited;
    },
  };
}

export type Terminal = ReturnType<typeof openTerminal>;
