// Ten machines that share a folder.
import fs from 'node:fs';
import path from 'node:path';
import { History } from '../../src/core/history/history.ts';
import { sync as syncNow } from '../../src/core/transfer/sync/sync.ts';
import type { Transport } from '../../src/core/transfer/sync/transports/transport.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import { type Corpus, warm } from '../corpus/corpus.ts';
import { Home } from '../support/home.ts';
import { withPeakMemory } from '../support/processes.ts';
import { duration, mark, megabytes, ours, type Row } from '../support/report.ts';
import { msToFind, rethread, search } from '../support/rethread.ts';
import { median, repeat } from '../support/timing.ts';

const MACHINES = 10;
const MARKS = { idleMs: 200, bytes: 400e6, uploads: 2 };

/** Runs one sync in this process, and counts what it asks of the store. */
async function requestsOf(home: Home, measure: string, mostUploads?: number): Promise<Row> {
  const counts = { list: 0, get: 0, put: 0, delete: 0 };
  let bytes = 0;
  const through = (transport: Transport): Transport => ({
    list: (folder, after) => (counts.list++, transport.list(folder, after)),
    get: (key) => (counts.get++, transport.get(key)),
    put: (key, object) => (counts.put++, (bytes += object.length), transport.put(key, object)),
    delete: (key) => (counts.delete++, transport.delete(key)),
    close: () => transport.close(),
  });
  const history = new History(home.env);
  await syncNow(history, { through }).finally(() => history.close());
  const made = Object.entries(counts).flatMap(([verb, count]) => (count > 0 ? `${count} ${verb}` : []));
  const figure = made.join(', ') + (bytes > 0 ? `; ${bytes.toLocaleString('en')} bytes up` : '');
  return ours(measure, figure, mostUploads ? mark(`${mostUploads} uploads`, counts.put <= mostUploads) : {});
}

async function* syncOf(corpus: Corpus, { scratch, quickRuns }: Bench): AsyncIterable<Row> {
  warm(corpus.folder);
  const [first, second] = [new Home(scratch).reset(corpus), new Home(scratch)];
  const folder = fs.mkdtempSync(path.join(scratch, 'sync-'));
  const [store, keyFile] = [path.join(folder, 'store'), path.join(folder, 'key')];
  const join = (home: Home, place = store) =>
    home.run(rethread('sync', 'setup', place, '--key-file', keyFile));
  const refresh = await first.run(rethread('refresh'));
  const timed = async (measure: string, home: Home, refreshes?: number) => {
    const { ms, cpuMs, peakBytes } = await withPeakMemory(() => home.run(rethread('sync')));
    const limitMs = refreshes && refreshes * refresh.ms;
    const marked = limitMs
      ? mark(`${duration(limitMs)}, ${megabytes(MARKS.bytes)}`, ms <= limitMs && peakBytes < MARKS.bytes)
      : {};
    return ours(measure, `${duration(ms)} (CPU ${duration(cpuMs)}), ${megabytes(peakBytes)}`, marked);
  };

  yield ours(
    'A first `refresh`, to compare with',
    `${duration(refresh.ms)} (CPU ${duration(refresh.cpuMs)})`,
  );
  await first.run(rethread('sync', 'setup', store));
  fs.writeFileSync(keyFile, (await first.run(rethread('sync', 'key'))).output);
  yield await timed('A first push, and its peak memory', first, 1);
  await join(second);
  yield await timed('A second machine, from empty to complete', second, 2);
  msToFind(await search(second, corpus.rare.query), corpus.rare.session);

  // The others join by way of an empty store, whose files are then added, so that they need not fetch the corpus.
  for (let count = 2; count < MACHINES; count++) {
    const [home, own] = [new Home(scratch), path.join(folder, String(count))];
    await join(home, own);
    await home.run(rethread('sync'));
    fs.cpSync(own, store, { recursive: true });
  }
  for (const home of [first, second, first]) await home.run(rethread('sync'));
  const idle = median(await repeat(quickRuns, async () => (await first.run(rethread('sync'))).ms));
  yield ours(
    `Nothing new, with ${MACHINES} machines`,
    duration(idle),
    mark(duration(MARKS.idleMs), idle < MARKS.idleMs),
  );
  yield await requestsOf(first, 'Its requests');

  appendPrompt(corpus, first.folder);
  yield await timed('Sending a message appended to the largest session', first);
  yield await timed('Receiving it', second);
  const word = appendPrompt(corpus, first.folder);
  yield await requestsOf(first, 'Requests to send one', MARKS.uploads);
  yield await requestsOf(second, 'Requests to receive it');
  msToFind(await search(second, word));
  for (const home of [first, second]) home.remove();
  fs.rmSync(folder, { recursive: true });
}

export const sync = (bench: Bench): AsyncIterable<Row> => syncOf(bench.corpus, bench);

/** Requests could grow with the number of sessions, not with their size, so these have one short turn each. */
export const manyShortSessions = ({ inputs }: Bench): Corpus => inputs.uniform(inputs.sessions * 10, 1);

export const syncAtScale = (bench: Bench): AsyncIterable<Row> => syncOf(manyShortSessions(bench), bench);
