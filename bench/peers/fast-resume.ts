import { number, object } from '../../src/core/base/json.ts';
import { type Home, jsonOf } from '../support/home.ts';
import { foundIn } from '../support/rethread.ts';
import type { Contender } from './contender.ts';

/** Every call refreshes first. It is asked for as many results as Rethread gives. */
export function fastResume(program: string): Contender {
  const listOne = (home: Home) => home.run([program, '--json', '--limit', '1']);
  return {
    name: 'fast-resume',
    index: async (home) => (await listOne(home)).ms,
    serving: (_, work) => work(),
    countSessions: async (home) => number(object(jsonOf(await listOne(home)).meta).total) ?? 0,
    search: async (home, query) => foundIn(await home.run([program, '--json', '--limit', '20', '--', query])),
  };
}
