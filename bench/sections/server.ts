// The calls that the workbench makes, without a browser.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../src/apps/client/client.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import { refOf } from '../corpus/corpus.ts';
import { cpuMsOf, memoryOf, untilQuiet } from '../support/processes.ts';
import { medianTime, megabytes, ours, percent, type Row } from '../support/report.ts';
import { watch, withServer } from '../support/server.ts';
import { repeat, timed } from '../support/timing.ts';

const PAGE_SIZE = 30;
/** The server collects its garbage once, some seconds after its last work. */
const SETTLE_MS = 5000;
const IDLE_MS = 30_000;

/** Gives the page with the message `at`, or the last one. `show` does so again at the next change. */
function reader(client: Client, ref: string, at?: string) {
  const next = watch(client, 'transcript.watch', { ref, at });
  return async function show() {
    const state = await next();
    if (!state || (at && !state.place)) throw new Error(`The server did not find ${at ?? ref}.`);
    const end = state.place ? Math.min(state.length, state.place.index + PAGE_SIZE) : state.length;
    const messages = await client.call('transcript.page', { ref, start: Math.max(0, end - PAGE_SIZE), end });
    return { length: state.length, messages };
  };
}

async function middleMessage(client: Client, ref: string): Promise<string> {
  const start = (await reader(client, ref)()).length >> 1;
  const [message] = await client.call('transcript.page', { ref, start, end: start + 1 });
  if (!message) throw new Error(`${ref} has no messages.`);
  return message.id;
}

export async function* server(bench: Bench): AsyncIterable<Row> {
  const { corpus, runs, quickRuns } = bench;
  const home = await bench.indexed();
  const ref = refOf(corpus.largest);
  // A new server for each run, since it keeps what it has opened.
  const opening = (at?: string) =>
    repeat(runs, () => withServer(home, (client) => timed(() => reader(client, ref, at)())));
  yield ours('Open the end of the largest session', medianTime(await opening()));
  const match = await withServer(home, (client) => middleMessage(client, ref));
  yield ours('Open a match in the middle of it', medianTime(await opening(match)));

  yield* await withServer(home, async (client) => {
    const { pid } = await client.call('server.status');
    const memoryAtStart = memoryOf(pid, 'VmRSS');
    await watch(client, 'history.overview', undefined)();
    const show = reader(client, ref);
    await show();
    const writes = await repeat(quickRuns, async () => {
      await untilQuiet();
      const word = appendPrompt(corpus, home.folder);
      return timed(async () => {
        for (let shown = ''; !shown.includes(word);) shown = JSON.stringify((await show()).messages.at(-1));
      });
    });
    const cpuAfterWrites = cpuMsOf(pid);
    await sleep(SETTLE_MS);
    const cpuBefore = cpuMsOf(pid);
    await sleep(IDLE_MS);
    const share = (cpuMsOf(pid) - cpuBefore) / IDLE_MS;
    return [
      ours('An agent writes to the largest session, to visible', medianTime(writes)),
      ours('Server coming to rest after those writes: CPU time', medianTime([cpuBefore - cpuAfterWrites])),
      ours('Idle server: share of a core', percent(share, 2)),
      ours('Idle server: memory when just started', megabytes(memoryAtStart)),
      ours('Idle server: memory after those writes', megabytes(memoryOf(pid, 'VmRSS'))),
    ];
  });
}
