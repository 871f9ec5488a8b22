import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from '../bench.ts';
import type { Home } from '../support/home.ts';
import { untilQuiet } from '../support/processes.ts';
import { duration, ours, type Row, spread } from '../support/report.ts';
import { BARE_NODE, rethread, untilKept } from '../support/rethread.ts';
import { openTerminal, type Screen, type Terminal } from '../support/terminal.ts';
import { median, repeat } from '../support/timing.ts';
import { KEY_GAP_MS, typedQueries } from '../support/typing.ts';

const [CTRL_C, CTRL_U] = ['\x03', '\x15'];

/** The rows under a query are its own, unless the picker says that it is still searching. */
const answers =
  (query: string) =>
  ({ typed, lines }: Screen) =>
    typed === `› ${query}` &&
    !lines.some((line) => line.includes('searching…')) &&
    lines.some((line) => line.startsWith('▌'));

async function withPicker<T>(
  home: Home,
  work: (terminal: Terminal, firstFrameMs: number) => T | Promise<T>,
): Promise<T> {
  const terminal = openTerminal(rethread(), home);
  try {
    return await work(terminal, (await terminal.frame(answers(''))) - terminal.startedAt);
  } finally {
    terminal.type(CTRL_C);
    await terminal.exited;
    await untilKept();
  }
}

async function typeAll(terminal: Terminal, queries: readonly string[]): Promise<number[]> {
  async function press(key: string, query: string): Promise<number> {
    await sleep(KEY_GAP_MS);
    const pressedAt = performance.now();
    terminal.type(key);
    return (await terminal.frame(answers(query))) - pressedAt;
  }
  await untilQuiet();
  const times: number[] = [];
  for (const query of queries) {
    let typed = '';
    for (const key of query) times.push(await press(key, (typed += key)));
    await press(CTRL_U, '');
  }
  return times;
}

export async function* picker(bench: Bench): AsyncIterable<Row> {
  const home = await bench.indexed();
  const starts = await repeat(bench.quickRuns, async () => {
    const node = (await home.run(BARE_NODE)).ms;
    return { node, own: await withPicker(home, (_, ms) => ms) };
  });
  const [node, own] = [median(starts.map((run) => run.node)), median(starts.map((run) => run.own))];
  yield ours("Picker's first usable frame", `${duration(own)}, ${duration(own - node)} over Node.js`);

  const times = await withPicker(home, (terminal) => typeAll(terminal, typedQueries(bench.corpus)));
  yield ours('Keystroke to results in the picker, p50 / p95', spread(times));
}
