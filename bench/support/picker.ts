import type { Home } from './home.ts';
import { rethread, untilKept } from './rethread.ts';
import { openTerminal, type Screen, type Terminal } from './terminal.ts';

const CTRL_C = '\x03';

/** The rows under a query are its own, unless the picker says that it is still searching. */
export const hasSearched =
  (query: string) =>
  ({ typed, lines }: Screen): boolean =>
    typed === `› ${query}` && !lines.some((line) => line.includes('searching…'));

export const hasFound =
  (query: string) =>
  (screen: Screen): boolean =>
    hasSearched(query)(screen) && screen.lines.some((line) => line.startsWith('▌'));

export async function withPicker<T>(
  home: Home,
  work: (terminal: Terminal, firstFrameMs: number) => T | Promise<T>,
  cwd?: string,
): Promise<T> {
  const terminal = openTerminal(rethread(), home, cwd);
  try {
    return await work(terminal, (await terminal.frame(hasFound(''))) - terminal.startedAt);
  } finally {
    terminal.type(CTRL_C);
    await terminal.exited;
    await untilKept();
  }
}
