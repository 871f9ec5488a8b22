// Rethread and the peers, each from an empty index, by the same steps.
import path from 'node:path';
import { messageOf } from '../../src/core/base/errors.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import type { Contender } from '../peers/contender.ts';
import { Home } from '../support/home.ts';
import { withPeakMemory } from '../support/processes.ts';
import { duration, medianTime, megabytes, outOf, percent, type Row, type Tool } from '../support/report.ts';
import { msToFind } from '../support/rethread.ts';
import { median, repeat, timed, until } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';

type Figure = readonly [measure: string, figure: string];

/** A slow tool gets fewer runs. */
const WITHIN_MS = { cold: 40_000, quick: 10_000 };
const NEEDLES_CHECKED = 40;
/** A peer may leave out the end of a long message, and still be worth timing. */
const LEAST_FOUND = 0.9;

async function* fromEmpty(bench: Bench, tool: Contender, home: Home): AsyncIterable<Figure> {
  const { corpus, runs } = bench;
  const firstSearch = tool.firstSearch?.bind(tool);
  const searchable =
    firstSearch &&
    (await repeat(
      runs,
      async () => msToFind(await firstSearch(home.reset(corpus), corpus.rare.query), corpus.rare.session),
      WITHIN_MS.cold,
    ));
  const complete = await repeat(
    runs,
    async () => {
      home.reset(corpus);
      return {
        ...(await withPeakMemory(async () => ({ ms: await tool.index(home) }))),
        disk: home.diskBytes(),
      };
    },
    WITHIN_MS.cold,
  );
  const times = complete.map(({ ms }) => ms);
  const disk = median(complete.map((run) => run.disk));
  yield ['Empty to conversation searchable', medianTime(searchable ?? times)];
  yield ['Empty to complete', medianTime(times)];
  yield ['Runs from empty', String(times.length)];
  yield ['Peak memory while indexing', megabytes(median(complete.map(({ peakBytes }) => peakBytes)))];
  yield ['Disk, and its share of the source', `${megabytes(disk)}, ${percent(disk / corpus.bytes)}`];
}

/** A tool's times mean nothing unless it has really read the corpus. */
async function* proofOfReading({ corpus }: Bench, tool: Contender, home: Home): AsyncIterable<Figure> {
  const words = corpus.needles.filter(({ kind, where }) => kind === 'word' && !where.startsWith('tool'));
  // They alternate between prompts and replies, so an odd step takes both.
  const step = Math.ceil(words.length / NEEDLES_CHECKED) | 1;
  const sample = words.filter((_, at) => at % step === 0);
  const sessions = await tool.countSessions(home);
  let found = 0;
  for (const { query, session } of sample)
    if ((await tool.search(home, query)).ids.includes(session)) found++;
  yield ['Sessions read', outOf(sessions, corpus.sessions.length)];
  yield ['Sampled conversation needles found', outOf(found, sample.length)];
  if (sessions !== corpus.sessions.length || found < sample.length * LEAST_FOUND)
    throw new Error('it did not read the whole corpus, so its figures cannot be compared');
}

async function* onceIndexed(
  { corpus, quickRuns }: Bench,
  tool: Contender,
  home: Home,
): AsyncIterable<Figure> {
  const { rare, largest } = corpus;
  const quickly = (work: () => Promise<number>) => repeat(quickRuns, work, WITHIN_MS.quick);
  const searches = (query: string, id?: string) =>
    quickly(async () => msToFind(await tool.search(home, query), id));
  yield ['Search for a rare word, whole process', medianTime(await searches(rare.query, rare.session))];
  yield ['Search for the commonest word, whole process', medianTime(await searches(COMMON_WORD))];

  const medians: number[] = [];
  for (const update of tool.updates ?? [undefined]) {
    const times = await quickly(() => {
      const word = appendPrompt(corpus, home.folder);
      return timed(async () => {
        await update?.(home, path.join(home.folder, largest.file));
        await until('the appended message', async () =>
          (await tool.search(home, word)).ids.includes(largest.id),
        );
      });
    });
    medians.push(median(times));
  }
  yield ['A message appended to the largest session, to found', duration(Math.min(...medians))];
}

export async function* indexing(bench: Bench): AsyncIterable<Row> {
  const rows = new Map<string, Partial<Record<Tool, string>>>();
  const faults: string[] = [];
  for (const tool of bench.contenders) {
    console.error(`Indexing with ${tool.name}…`);
    const home = new Home(bench.scratch);
    const note = async (figures: AsyncIterable<Figure>) => {
      for await (const [measure, figure] of figures)
        rows.set(measure, { ...rows.get(measure), [tool.name]: figure });
    };
    try {
      await note(fromEmpty(bench, tool, home));
      await tool.serving(home, async () => {
        await note(proofOfReading(bench, tool, home));
        await note(onceIndexed(bench, tool, home));
      });
      home.remove();
    } catch (error) {
      faults.push(`${tool.name}: ${messageOf(error)}`);
    }
  }
  yield* rows;
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
