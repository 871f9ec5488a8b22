import type { Client } from '../../src/apps/client/client.ts';
import { firstEvent, watch, withServer } from '../support/server.ts';
import { timed } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';
import { otherAgent, partOfScan, SCAN_LIMIT_MS, type Subject, type Timing } from './subject.ts';

async function scan(client: Client): Promise<Timing[1]> {
  const start = performance.now();
  const elapsed = () => performance.now() - start;
  const { done, report } = await firstEvent(
    client,
    'history.secrets',
    undefined,
    (state) => state.report !== undefined || elapsed() > SCAN_LIMIT_MS.others,
  );
  return report ? elapsed() : partOfScan(done, elapsed());
}

/** What the workbench asks of a running server, each once, without the drawing. */
export async function* asBrowserCalls({
  home,
  cwd,
  file,
  typical,
  largest,
  day,
}: Subject): AsyncIterable<Timing> {
  yield* await withServer(home, async (client) => {
    const listing = (query: string) =>
      firstEvent(client, 'history.watch', { query, shelf: 'recent', limit: 50, cwd });
    const blame = async (query: string) => {
      if ((await listing(query)).rows.length === 0) throw new Error(`${query} found no session.`);
    };
    const outline = (ref: string) =>
      firstEvent(client, 'transcript.outline', { ref, from: 0 }, ({ isLast }) => isLast);
    const handOff = (ref: string) =>
      client.call('continuity.plan', { action: 'fork', ref, to: otherAgent(ref), cwd });
    const actions: (readonly [Timing[0], () => Promise<unknown>])[] = [
      ['outline', () => outline(typical)],
      ['largestOutline', () => outline(largest)],
      ['blameFile', () => blame(`blame:${file}`)],
      ['blameLine', () => blame(`blame:${file}:2`)],
      ['blameCommit', () => blame('commit:HEAD')],
      ['waiting', () => firstEvent(client, 'history.attention', undefined)],
      ['failed', () => listing('is:failed')],
      ['log', () => firstEvent(client, 'history.log', { period: day })],
      ['cost', () => client.call('history.stats', {})],
      ['handOff', () => handOff(typical)],
      ['largestHandOff', () => handOff(largest)],
    ];
    // An open window keeps the search thread running.
    await watch(client, 'history.watch', { query: COMMON_WORD, shelf: 'recent', limit: 50 })();
    const timings: Timing[] = [];
    for (const [feature, work] of actions) timings.push([feature, await timed(work)]);
    return [...timings, ['secrets', await scan(client)] as const];
  });
}
