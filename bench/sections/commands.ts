import fs from 'node:fs';
import path from 'node:path';
import { objects, string } from '../../src/core/base/json.ts';
import { localDay } from '../../src/core/search/query/dates.ts';
import type { Bench } from '../bench.ts';
import { type Corpus, refOf } from '../corpus/corpus.ts';
import { jsonOf } from '../support/home.ts';
import { installStandIns } from '../support/project.ts';
import { duration, medianTime, ours, type Row } from '../support/report.ts';
import { BARE_NODE, rethread } from '../support/rethread.ts';
import { median, repeat } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';
import { blameRows } from './blame.ts';

const WITHIN_MS = 3000;
const HOUR_MS = 3_600_000;

export const searches = ({ rare }: Corpus) => ({
  '`search`, a rare word': ['search', rare.query],
  '`search`, the commonest word': ['search', COMMON_WORD],
  '`refresh`, nothing changed': ['refresh'],
  '`list`': ['list'],
});

/** The commands that say what happened, in a home that is indexed. */
export async function reviews({ corpus, home }: Bench): Promise<Record<string, string[]>> {
  const [latest] = objects(jsonOf(await home().run(rethread('list', '--limit', '1', '--json'))).sessions);
  const day = localDay(Date.parse(string(latest?.updatedAt) ?? ''));
  return {
    '`list`, with filters': ['list', 'agent:codex', `before:${day}`],
    '`list is:failed`': ['list', 'is:failed'],
    '`status`': ['status'],
    '`show --outline`, a typical session': ['show', refOf(corpus.typical), '--outline'],
    '`show --outline`, the largest session': ['show', refOf(corpus.largest), '--outline'],
    '`log`, the latest day': ['log', day],
    '`stats`': ['stats'],
    '`secrets`, the latest day': ['secrets', `after:${day}`],
  };
}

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
    const [node, own] = [runs.map((run) => run.node), median(runs.map((run) => run.own))];
    yield ours(measure, `${duration(own)}, ${duration(own - median(node))} over Node.js`);
  }
}

export async function* commands(bench: Bench): AsyncIterable<Row> {
  const { corpus } = bench;
  const home = bench.home();
  // A store is checked more quickly when it is at rest, so that must not depend on the section before.
  const lastWritten = async (at: number) => {
    fs.utimesSync(path.join(home.folder, corpus.largest.file), new Date(at), new Date(at));
    await bench.indexed();
  };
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
  await lastWritten(Date.now() - HOUR_MS);
  yield* overNode(bench, { ...measured, ...(await reviews(bench)) });
  yield* blameRows(home, bench.quickRuns);
  await lastWritten(Date.now());
  yield* overNode(bench, {
    '`search`, a rare word, within a minute of a write': ['search', corpus.rare.query],
    '`search`, the commonest word, within a minute of a write': ['search', COMMON_WORD],
  });
  yield ours(
    '`node -e 0`',
    medianTime(await repeat(bench.quickRuns, async () => (await home.run(BARE_NODE)).ms)),
  );
}
