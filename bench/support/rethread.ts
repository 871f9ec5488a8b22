import path from 'node:path';
import { PACKAGE_ROOT } from '../../src/core/base/build.ts';
import { objects, string } from '../../src/core/base/json.ts';
import { type Command, type Home, jsonOf, type Ran } from './home.ts';
import { backgroundRefreshes, kill, withPeakMemory } from './processes.ts';
import { until } from './timing.ts';

export const rethread = (...args: string[]): Command => [
  process.execPath,
  path.join(PACKAGE_ROOT, 'bin/rethread.cjs'),
  ...args,
];

export const BARE_NODE: Command = [process.execPath, '-e', '0'];

export interface Found {
  readonly ms: number;
  /** Of sessions, best first. */
  readonly ids: readonly string[];
}

export const foundIn = (ran: Ran): Found => ({
  ms: ran.ms,
  ids: objects(jsonOf(ran).sessions).flatMap(({ id }) => string(id) ?? []),
});

const runSearch = (home: Home, query: string) => home.run(rethread('search', '--json', '--', query));

export const search = async (home: Home, query: string): Promise<Found> =>
  foundIn(await runSearch(home, query));

/** The time of a search, which counts only if it found that session, or without `id` any. */
export function msToFind({ ms, ids }: Found, id?: string): number {
  if (id ? !ids.includes(id) : ids.length === 0)
    throw new Error(`A search did not find ${id ?? 'anything'}.`);
  return ms;
}

export const untilKept = (): Promise<void> =>
  until('the background refresh', () => backgroundRefreshes().length === 0);

export function endBackgroundRefreshes(): Promise<void> {
  backgroundRefreshes().forEach(kill);
  return untilKept();
}

/** A search in a new home, without the background refresh that it leaves. */
export async function firstSearch(home: Home, query: string): Promise<Ran> {
  const ran = await runSearch(home, query);
  await endBackgroundRefreshes();
  return ran;
}

interface Indexed {
  readonly searchableMs: number;
  readonly completeMs: number;
  readonly cpuMs: number;
  readonly peakBytes: number;
}

/** Both times from one pass, for inputs too large to read twice: a first search, and a refresh for the rest. */
export async function indexInTwoSteps(home: Home, query: string, session?: string): Promise<Indexed> {
  const first = await withPeakMemory(() => firstSearch(home, query));
  const rest = await withPeakMemory(() => home.run(rethread('refresh')));
  return {
    searchableMs: msToFind(foundIn(first), session),
    completeMs: first.ms + rest.ms,
    cpuMs: first.cpuMs + rest.cpuMs,
    peakBytes: Math.max(first.peakBytes, rest.peakBytes),
  };
}

export const countSessions = async (home: Home): Promise<number> =>
  foundIn(await home.run(rethread('list', '--all', '--json'))).ids.length;
