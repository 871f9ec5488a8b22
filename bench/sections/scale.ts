// Ten times the corpus, beside the corpus itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Bench, createBench } from '../bench.ts';
import { warm } from '../corpus/corpus.ts';
import { memoryOf } from '../support/processes.ts';
import { duration, megabytes, ours, outOf, percent, type Row, spread } from '../support/report.ts';
import { countSessions, indexInTwoSteps } from '../support/rethread.ts';
import { firstEvent, watch, withServer } from '../support/server.ts';
import { median, repeat, timed } from '../support/timing.ts';
import { blameRows } from './blame.ts';
import { browser } from './browser.ts';
import { overNode, reviews, searches } from './commands.ts';
import { picker } from './picker.ts';
import { queries } from './queries.ts';

const BASE_WITHIN_MS = 25_000;
const ASKING_GAP_MS = 100;
/** How long the server is watched once every conversation is listed, while it keeps the originals. */
const KEEPING_MS = 10_000;
const GIVE_UP_MS = 900_000;
const TYPED = ['', 'th', 'the', 'connection timeout'];

function fromEmpty(bench: Bench) {
  return indexInTwoSteps(
    bench.home().reset(bench.corpus),
    bench.corpus.rare.query,
    bench.corpus.rare.session,
  );
}

/** As a window would: it follows the progress, and lists or searches ten times a second. */
async function* whileIndexing({ corpus, home }: Bench): AsyncIterable<Row> {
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

export async function* scale(bench: Bench): AsyncIterable<Row> {
  const large = createBench({ ...bench, runs: 1, corpus: bench.inputs.tenTimes(bench.corpus) });
  const { sessions, bytes } = large.corpus;
  yield ours(
    'Corpus',
    `${sessions.length} sessions, ${megabytes(bytes)}, ${(bytes / bench.corpus.bytes).toFixed(1)} times`,
  );
  warm(bench.corpus.folder);
  const base = await repeat(bench.runs, () => fromEmpty(bench), BASE_WITHIN_MS);
  warm(large.corpus.folder);
  yield* whileIndexing(large);
  const run = await fromEmpty(large);
  const growth = (figure: 'searchableMs' | 'completeMs') => {
    const before = median(base.map((one) => one[figure]));
    return `${duration(run[figure])}, ${(run[figure] / before).toFixed(1)} times ${duration(before)}`;
  };
  const [read, disk] = [await countSessions(large.home()), large.home().diskBytes()];
  yield ours('Empty to conversation searchable', growth('searchableMs'));
  yield ours('Empty to complete', growth('completeMs'));
  yield ours('Peak memory while indexing', megabytes(run.peakBytes));
  yield ours('Disk, and its share of the source', `${megabytes(disk)}, ${percent(disk / bytes)}`);
  yield ours('Sessions read', outOf(read, sessions.length));
  if (read !== sessions.length) throw new Error('Rethread did not read the whole corpus.');
  yield* overNode(large, { ...searches(large.corpus), ...(await reviews(large)) });
  yield* blameRows(large.home(), large.quickRuns);
  yield* picker(large);
  yield* browser(large);
  yield* queries(large);
  large.home().remove();
}
