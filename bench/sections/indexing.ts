// Rethread and the peers, each from an empty index, by the same steps.
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../src/core/base/errors.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import { partOf, warm } from '../corpus/corpus.ts';
import type { Contender } from '../peers/contender.ts';
import { RETHREAD } from '../peers/rethread.ts';
import { Home } from '../support/home.ts';
import { withinLimit, withPeakMemory } from '../support/processes.ts';
import {
  duration,
  mark,
  medianTime,
  megabytes,
  outOf,
  percent,
  type Row,
  type Tool,
} from '../support/report.ts';
import { msToFind } from '../support/rethread.ts';
import { median, repeat, timed, until } from '../support/timing.ts';
import { COMMON_WORD, QUESTION } from '../support/typing.ts';

/** `value` is the figure as a number, where a mark needs it. */
type Figure = readonly [measure: string, figure: string, value?: number];

const time = (measure: string, ms: number): Figure => [measure, duration(ms), ms];

/** A slow tool gets fewer runs. */
const WITHIN_MS = { cold: 40_000, quick: 3000 };
const NEEDLES_CHECKED = 20;
const PART_STEP = 10;
/** A peer may leave out the end of a long message, and still be worth timing. */
const LEAST_FOUND = 0.9;

const [SEARCHABLE, COMPLETE] = ['Empty to conversation searchable', 'Empty to complete'];
const [MEMORY, APPENDED] = [
  'Peak memory while indexing',
  'A message appended to the largest session, to found',
];

/** Rethread's time is to be at most this share of a peer's. */
const MARKS = [
  [SEARCHABLE, 0.8, 'fast-resume'],
  [COMPLETE, 0.2, 'agentsview'],
  [APPENDED, 0.5, 'fast-resume'],
] as const;
const MEMORY_MARK = 400e6 + 60e6 * Math.max(0, os.availableParallelism() - 2);

/** Undefined if a peer did not finish within its limit. */
async function fromEmpty(bench: Bench, tool: Contender, home: Home): Promise<Figure[] | undefined> {
  const { corpus, peerLimitMs } = bench;
  const runs = tool.isSlow ? 1 : bench.runs;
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
  const peakBytes = median(complete.map((run) => run.peakBytes));
  return [
    time(SEARCHABLE, median(searchable ?? times)),
    time(COMPLETE, median(times)),
    ['Runs from empty', String(times.length)],
    [MEMORY, megabytes(peakBytes), peakBytes],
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
  // The tools differ on what counts as a session in real history.
  const hasAll = corpus.isReal
    ? sessions >= corpus.sessions.length * LEAST_FOUND
    : sessions === corpus.sessions.length;
  if (!hasAll || found < sample.length * LEAST_FOUND)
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
  // A tool that needs every word may find nothing.
  const questions = await quickly(async () => (await tool.search(home, QUESTION)).ms);
  yield ['Search for a nine-word question, whole process', medianTime(questions)];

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
  yield time(APPENDED, Math.min(...medians));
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

function* marksOf(valueOf: (tool: Tool, measure: string) => number | undefined): Iterable<Row> {
  for (const [name, limit, peer] of MARKS) {
    const share = (valueOf('Rethread', name) ?? NaN) / (valueOf(peer, name) ?? NaN);
    if (share > 0) yield [name, mark(`${limit} of ${peer}, is ${share.toFixed(2)}`, share <= limit)];
  }
  const peakBytes = valueOf('Rethread', MEMORY);
  if (peakBytes) yield [MEMORY, mark(megabytes(MEMORY_MARK), peakBytes <= MEMORY_MARK)];
}

export async function* indexing(bench: Bench): AsyncIterable<Row> {
  const taken = new Map(bench.contenders.map(({ name }) => [name, [] as Figure[]]));
  const faults: string[] = [];
  warm(bench.corpus.folder);
  // Rethread is last, so that later sections can use its index: linking a file again changes its ctime.
  for (const tool of bench.contenders.toReversed()) {
    console.error(`Indexing with ${tool.name}…`);
    const home = tool === RETHREAD ? bench.home() : new Home(bench.scratch);
    try {
      await measure(bench, tool, home, async (figures) => {
        for await (const figure of figures) taken.get(tool.name)?.push(figure);
      });
    } catch (error) {
      faults.push(`${tool.name}: ${messageOf(error)}`);
    }
    if (tool !== RETHREAD) home.remove();
  }
  for (const [tool, figures] of taken) for (const [name, figure] of figures) yield [name, { [tool]: figure }];
  yield* marksOf((tool, name) => taken.get(tool)?.find((figure) => figure[0] === name)?.[2]);
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
