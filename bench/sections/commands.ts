import type { Bench } from '../bench.ts';
import { type Corpus, refOf } from '../corpus/corpus.ts';
import { installStandIns } from '../support/project.ts';
import { duration, medianTime, ours, type Row } from '../support/report.ts';
import { BARE_NODE, rethread } from '../support/rethread.ts';
import { median, repeat } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';

const WITHIN_MS = 3000;

export const searches = ({ rare }: Corpus) => ({
  '`search`, a rare word': ['search', rare.query],
  '`search`, the commonest word': ['search', COMMON_WORD],
  '`refresh`, nothing changed': ['refresh'],
  '`list`': ['list'],
});

/** Whole processes, in the indexed home. */
export async function* overNode(bench: Bench, measured: Record<string, string[]>): AsyncIterable<Row> {
  const home = bench.home();
  const bare: number[] = [];
  for (const [measure, args] of Object.entries(measured)) {
    // In turns, so that a change in the machine's speed reaches both.
    const both = async () => ({
      node: (await home.run(BARE_NODE)).ms,
      own: (await home.run(rethread(...args), { keepsOnlyEnd: true })).ms,
    });
    const runs = await repeat(bench.quickRuns, both, WITHIN_MS);
    const [node, own] = [runs.map((run) => run.node), median(runs.map((run) => run.own))];
    bare.push(...node);
    yield ours(measure, `${duration(own)}, ${duration(own - median(node))} over Node.js`);
  }
  yield ours('`node -e 0`', medianTime(bare));
}

export async function* commands(bench: Bench): AsyncIterable<Row> {
  const { corpus } = bench;
  const home = await bench.indexed();
  const [typical, largest] = [refOf(corpus.typical), refOf(corpus.largest)];
  installStandIns(home);

  const measured: Record<string, string[]> = {
    ...searches(corpus),
    '`show`, a typical session': ['show', typical],
    '`show`, the largest session': ['show', largest],
    '`export`, a typical session': ['export', typical],
    '`export`, the largest session': ['export', largest],
    '`resume --dry-run`': ['resume', typical, '--dry-run'],
    '`doctor`': ['doctor'],
  };
  yield* overNode(bench, measured);
}
