// Rethread and the peers, each from an empty index, by the same steps.
import path from 'node:path';
import { messageOf } from '../../src/core/base/errors.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import { partOf, warm } from '../corpus/corpus.ts';
import type { Contender } from '../peers/contender.ts';
import { RETHREAD } from '../peers/rethread.ts';
import { Home } from '../support/home.ts';
import { withinLimit, withPeakMemory } from '../support/processes.ts';
import { duration, medianTime, megabytes, outOf, percent, type Row } from '../support/report.ts';
import { msToFind } from '../support/rethread.ts';
import { median, repeat, timed, until } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';

type Figure = readonly [measure: string, figure: string];

/** A slow tool gets fewer runs. */
const WITHIN_MS = { cold: 40_000, quick: 5000 };
const NEEDLES_CHECKED = 40;
const PART_STEP = 10;
/** A peer may leave out the end of a long message, and still be worth timing. */
const LEAST_FOUND = 0.9;

const [SEARCHABLE, COMPLETE] = ['Empty to conversation searchable', 'Empty to complete'];

/** Undefined if a peer did not finish within its limit. */
async function fromEmpty(bench: Bench, tool: Contender, home: Home): Promise<Figure[] | undefined> {
  const { corpus, runs, peerLimitMs } = bench;
  const firstSearch = tool.firstSearch?.bind(tool);
  const searchable =
    firstSearch &&
    (await repeat(
      runs,
      async () => msToFind(await firstSearch(home.reset(corpus), corpus.rare.query), corpus.rare.session),
      WITHIN_MS.cold,
    ));
  const index = () => withPeakMemory(async () => ({ ms: await tool.index(home) }));
  const complete = [];
  for (
    const stopAt = performance.now() + WITHIN_MS.cold;
    complete.length < runs && performance.now() < stopAt;
  ) {
    home.reset(corpus);
    const run = await (tool === RETHREAD ? index() : withinLimit(peerLimitMs, index));
    if (!run) return undefined;
    complete.push({ ...run, disk: home.diskBytes() });
  }
  const times = complete.map(({ ms }) => ms);
  const disk = median(complete.map((run) => run.disk));
  return [
    [SEARCHABLE, medianTime(searchable ?? times)],
    [COMPLETE, medianTime(times)],
    ['Runs from empty', String(times.length)],
    ['Peak memory while indexing', megabytes(median(complete.map(({ peakBytes }) => peakBytes)))],
    ['Disk, and its share of the source', `${megabytes(disk)}, ${percent(disk / corpus.bytes)}`],
  ];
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

type Note = (figures: Iterable<Figure> | AsyncIterable<Figure>) => Promise<void>;

async function measure(whole: Bench, tool: Contender, home: Home, note: Note): Promise<void> {
  const cold = await fromEmpty(whole, tool, home);
  const over = `over ${whole.peerLimitMs / 1000} s`;
  await note(cold ?? [SEARCHABLE, COMPLETE].map((name) => [name, over]));
  // Its other figures are then taken on less, which can only flatter it.
  const bench = cold ? whole : { ...whole, corpus: partOf(whole.corpus, PART_STEP) };
  if (!cold) {
    await note([['Later figures are on a part of the corpus', megabytes(bench.corpus.bytes)]]);
    await tool.index(home.reset(bench.corpus));
  }
  await tool.serving(home, async () => {
    await note(proofOfReading(bench, tool, home));
    await note(onceIndexed(bench, tool, home));
  });
}

export async function* indexing(bench: Bench): AsyncIterable<Row> {
  const taken: (readonly [...Figure, tool: string])[][] = [];
  const faults: string[] = [];
  warm(bench.corpus.folder);
  // Rethread is last, so that later sections can use its index: linking a file again changes its ctime.
  for (const tool of bench.contenders.toReversed()) {
    console.error(`Indexing with ${tool.name}…`);
    const home = tool === RETHREAD ? bench.home() : new Home(bench.scratch);
    const own: (typeof taken)[number] = [];
    taken.unshift(own);
    try {
      await measure(bench, tool, home, async (figures) => {
        for await (const figure of figures) own.push([...figure, tool.name]);
      });
    } catch (error) {
      faults.push(`${tool.name}: ${messageOf(error)}`);
    }
    if (tool !== RETHREAD) home.remove();
  }
  const rows = new Map<string, Row[1]>();
  for (const [name, figure, tool] of taken.flat()) rows.set(name, { ...rows.get(name), [tool]: figure });
  yield* rows;
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
