// Ten times the corpus, beside the corpus itself.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Section } from '../bench.ts';
import { refOf, sizeOf, warm } from '../corpus/corpus.ts';
import { memoryOf, withBackgroundWork } from '../support/processes.ts';
import {
  despiteFailures,
  duration,
  mark,
  megabytes,
  ours,
  percent,
  type Row,
  spread,
} from '../support/report.ts';
import { countSessions, indexInTwoSteps, rethread } from '../support/rethread.ts';
import { firstEvent, watch, withServer } from '../support/server.ts';
import { timed } from '../support/timing.ts';
import { browser } from './browser.ts';
import { hardQueries, overNode, searches, setLastWrite } from './commands.ts';
import { picker } from './picker.ts';
import { queries } from './queries.ts';

const DELETE_MARK_MS = 300;
const ASKING_GAP_MS = 100;
/** How long the server is watched once every conversation is listed, while it keeps the originals. */
const KEEPING_MS = 10_000;
const GIVE_UP_MS = 900_000;
const TYPED = ['', 'th', 'the', 'connection timeout'];

/** As a window would: it follows the progress, and lists or searches ten times a second. */
export async function* whileIndexing(bench: Bench): AsyncIterable<Row> {
  const { corpus, home } = bench.tenTimes();
  warm(corpus.folder);
  const [statuses, listings]: [number[], number[]] = [[], []];
  const peakBytes = await withServer(
    home().reset(corpus),
    async (client) => {
      await watch(client, 'history.overview', undefined)();
      let [stopAt, listed] = [performance.now() + GIVE_UP_MS, 0];
      for (let turn = 0; performance.now() < stopAt; turn++) {
        await sleep(ASKING_GAP_MS);
        statuses.push(await timed(() => client.call('server.caller')));
        const request = { query: TYPED[turn % TYPED.length] ?? '', shelf: 'recent', limit: 50 } as const;
        listings.push(
          await timed(
            async () => (listed = (await firstEvent(client, 'history.watch', request)).total ?? listed),
          ),
        );
        if (listed === corpus.sessions.length) stopAt = Math.min(stopAt, performance.now() + KEEPING_MS);
      }
      if (listed !== corpus.sessions.length) throw new Error(`The server listed only ${listed} sessions.`);
      return memoryOf((await client.call('server.status')).pid, 'VmHWM');
    },
    { atRest: false },
  );
  const worst = (times: number[]) => `${spread(times)} / ${duration(Math.max(...times))}`;
  yield ours('While the server indexes: a trivial call, p50 / p95 / worst', worst(statuses));
  yield ours('While the server indexes: a list or search, p50 / p95 / worst', worst(listings));
  yield ours('While the server indexes: its peak memory', megabytes(peakBytes));
}

async function* fromEmpty({ corpus, home }: Bench): AsyncIterable<Row> {
  warm(corpus.folder);
  const run = await indexInTwoSteps(home().reset(corpus), corpus.rare.query, corpus.rare.session);
  const [read, disk] = [await countSessions(home()), home().diskBytes()];
  if (read !== corpus.sessions.length) throw new Error(`Rethread read ${read} of ${sizeOf(corpus)}.`);
  yield ours('Source', megabytes(corpus.bytes));
  yield ours('Empty to conversation searchable', duration(run.searchableMs));
  yield ours('Empty to complete', duration(run.completeMs));
  yield ours('Peak memory while indexing', megabytes(run.peakBytes));
  yield ours('Disk, and its share of the source', `${megabytes(disk)}, ${percent(disk / corpus.bytes)}`);
}

async function* searching(bench: Bench): AsyncIterable<Row> {
  await setLastWrite(bench, 'an hour ago');
  yield* overNode(bench, searches(bench.corpus));
  yield* hardQueries(bench);
}

/** The session is added again, for the sections that follow. */
async function* deleting({ corpus, indexed }: Bench): AsyncIterable<Row> {
  const [home, ref] = [await indexed(), refOf(corpus.typical)];
  const { ms, endedAfterMs } = await withBackgroundWork(() => home.run(rethread('delete', ref, '--yes')));
  yield ours('`delete` returns', duration(ms), mark(duration(DELETE_MARK_MS), ms <= DELETE_MARK_MS));
  yield ours('Its purge is done', duration(endedAfterMs));
  await home.run(rethread('re-add', ref));
}

/** The marks of searching hold for the main input, so only that of deleting is shown. The larger corpus decides it. */
async function* inColumn(bench: Bench, part: Section): AsyncIterable<Row> {
  for await (const [measure, { Rethread: figure = '', ...marked }] of part(bench))
    yield [measure, { [sizeOf(bench.corpus)]: figure, ...(part === deleting && marked) }];
}

export const scale = (bench: Bench): AsyncIterable<Row> =>
  despiteFailures(
    [bench, bench.tenTimes()].flatMap((sized) =>
      [fromEmpty, searching, queries, picker, browser, deleting].map((part) => inColumn(sized, part)),
    ),
  );
