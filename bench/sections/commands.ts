import fs from 'node:fs';
import path from 'node:path';
import type { Bench } from '../bench.ts';
import { type Corpus, refOf } from '../corpus/corpus.ts';
import { installStandIns } from '../support/project.ts';
import { duration, mark, medianTime, ours, type Row } from '../support/report.ts';
import { BARE_NODE, rethread, search } from '../support/rethread.ts';
import { median, repeat } from '../support/timing.ts';
import { COMMON_WORD, HARD_QUERIES, QUESTION } from '../support/typing.ts';

const WITHIN_MS = 2000;
const HOUR_MS = 3_600_000;
const HARD = { runs: 3, withinMs: 1000, markMs: 250 };

const [RARE, NINE_WORDS] = ['`search`, a rare word', '`search`, a nine-word question'];
const MARKS_OVER_NODE: Partial<Record<string, number>> = { [RARE]: 40, [NINE_WORDS]: 70 };

export const searches = ({ rare }: Corpus) => ({
  [RARE]: ['search', rare.query],
  '`search`, the commonest word': ['search', COMMON_WORD],
  [NINE_WORDS]: ['search', QUESTION],
  '`refresh`, nothing changed': ['refresh'],
  '`list`': ['list'],
  '`list`, with a filter': ['list', 'agent:claude'],
});

/** Whole processes, in the indexed home. */
export async function* overNode(bench: Bench, measured: Record<string, string[]>): AsyncIterable<Row> {
  const home = bench.home();
  for (const [measure, args] of Object.entries(measured)) {
    // In turns, so that a change in the machine's speed reaches both.
    const both = async () => ({
      node: (await home.run(BARE_NODE)).ms,
      own: (await home.run(rethread(...args), { keepsOnlyEnd: true })).ms,
    });
    const runs = await repeat(bench.quickRuns, both, WITHIN_MS);
    const own = median(runs.map((run) => run.own));
    const [over, limit] = [own - median(runs.map((run) => run.node)), MARKS_OVER_NODE[measure]];
    const marked = limit ? mark(`${duration(limit)} over`, over <= limit) : {};
    yield ours(measure, `${duration(own)}, ${duration(over)} over Node.js`, marked);
  }
}

export async function* hardQueries({ home }: Bench): AsyncIterable<Row> {
  let slowest = { query: '', ms: 0 };
  for (const query of HARD_QUERIES) {
    const ms = median(await repeat(HARD.runs, async () => (await search(home(), query)).ms, HARD.withinMs));
    if (ms > slowest.ms) slowest = { query, ms };
  }
  yield ours(
    `\`search\`, the slowest of ${HARD_QUERIES.length} hard queries`,
    `${duration(slowest.ms)}, \`${slowest.query.slice(0, 24)}\``,
    mark(duration(HARD.markMs), slowest.ms <= HARD.markMs),
  );
}

/** A store is checked more quickly when it is at rest, so that must not depend on the section before. */
export async function setLastWrite(bench: Bench, when: 'an hour ago' | 'now'): Promise<void> {
  const at = new Date(Date.now() - (when === 'now' ? 0 : HOUR_MS));
  fs.utimesSync(path.join(bench.home().folder, bench.corpus.largest.file), at, at);
  await bench.indexed();
}

export async function* commands(bench: Bench): AsyncIterable<Row> {
  const { corpus } = bench;
  const home = bench.home();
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
  await setLastWrite(bench, 'an hour ago');
  yield* overNode(bench, measured);
  yield* hardQueries(bench);
  await setLastWrite(bench, 'now');
  yield* overNode(bench, {
    '`search`, a rare word, within a minute of a write': ['search', corpus.rare.query],
    '`search`, the commonest word, within a minute of a write': ['search', COMMON_WORD],
  });
  yield ours(
    '`node -e 0`',
    medianTime(await repeat(bench.quickRuns, async () => (await home.run(BARE_NODE)).ms)),
  );
}
