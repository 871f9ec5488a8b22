import path from 'node:path';
import { PACKAGE_ROOT } from '../../src/core/base/build.ts';
import { objects, string } from '../../src/core/base/json.ts';
import { type Command, type Home, jsonOf, type Ran } from './home.ts';
import { backgroundRefreshes } from './processes.ts';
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

export const search = async (home: Home, query: string): Promise<Found> =>
  foundIn(await home.run(rethread('search', '--json', '--', query)));

/** The time of a search, which counts only if it found that session, or without `id` any. */
export function msToFind({ ms, ids }: Found, id?: string): number {
  if (id ? !ids.includes(id) : ids.length === 0)
    throw new Error(`A search did not find ${id ?? 'anything'}.`);
  return ms;
}

export const untilKept = (): Promise<void> =>
  until('the background refresh', () => backgroundRefreshes().length === 0);
