import { QUOTED, withMcp } from '../support/mcp.ts';
import { timed } from '../support/timing.ts';
import type { Subject, Timing } from './subject.ts';

/** In one running server, each asked once. */
export async function* overMcp({ home, cwd, file, typical, largest, day }: Subject): AsyncIterable<Timing> {
  const calls = [
    ['outline', 'read_thread', { ref: typical }, QUOTED],
    ['largestOutline', 'read_thread', { ref: largest }, QUOTED],
    ['blameFile', 'blame_thread', { file }, QUOTED],
    ['blameLine', 'blame_thread', { file: `${file}:2` }, QUOTED],
    ['blameCommit', 'blame_thread', { commit: 'HEAD' }, QUOTED],
    ['waiting', 'find_thread', { query: 'is:waiting' }, ''],
    ['failed', 'find_thread', { query: 'is:failed' }, ''],
    ['log', 'list_work', { period: day }, QUOTED],
  ] as const;
  yield* await withMcp(home, cwd, async (call) => {
    await call('find_thread', {}, QUOTED);
    const timings: Timing[] = [];
    for (const [feature, name, input, expected] of calls)
      timings.push([feature, await timed(() => call(name, input, expected))]);
    return timings;
  });
}
