import type { Bench } from '../bench.ts';
import { refOf } from '../corpus/corpus.ts';
import { QUOTED, withMcp } from '../support/mcp.ts';
import { medianTime, type Row } from '../support/report.ts';
import { repeat, timed } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';

export async function* mcp(bench: Bench): AsyncIterable<Row> {
  const { rare, largest } = bench.corpus;
  const home = await bench.indexed();
  const calls = [
    ['a rare word', 'find_thread', { query: rare.query }, rare.session],
    ['the commonest word', 'find_thread', { query: COMMON_WORD }, QUOTED],
    ['a query in the largest session', 'read_thread', { ref: refOf(largest), query: COMMON_WORD }, QUOTED],
    ['the end of the largest session', 'read_thread', { ref: refOf(largest), page: -1 }, QUOTED],
  ] as const;

  for (const [what, name, input, expected] of calls) {
    const runs = await repeat(bench.runs, () => {
      const start = performance.now();
      return withMcp(home, home.folder, async (call) => {
        await call(name, input, expected);
        return { first: performance.now() - start, next: await timed(() => call(name, input, expected)) };
      });
    });
    const [first, next] = [runs.map((run) => run.first), runs.map((run) => run.next)];
    yield [`\`${name}\`, ${what}`, { 'From launch': medianTime(first), Again: medianTime(next) }];
  }
}
