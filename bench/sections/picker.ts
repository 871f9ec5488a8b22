import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from '../bench.ts';
import { hasFound, withPicker } from '../support/picker.ts';
import { untilQuiet } from '../support/processes.ts';
import { duration, ours, type Row, spread } from '../support/report.ts';
import { BARE_NODE } from '../support/rethread.ts';
import type { Terminal } from '../support/terminal.ts';
import { median, repeat } from '../support/timing.ts';
import { KEY_GAP_MS, typedQueries } from '../support/typing.ts';

const CTRL_U = '\x15';

async function typeAll(terminal: Terminal, queries: readonly string[]): Promise<number[]> {
  async function press(key: string, query: string): Promise<number> {
    await sleep(KEY_GAP_MS);
    const pressedAt = performance.now();
    terminal.type(key);
    return (await terminal.frame(hasFound(query))) - pressedAt;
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
