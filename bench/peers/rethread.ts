import { countSessions, firstSearch, foundIn, rethread, search, untilKept } from '../support/rethread.ts';
import type { Contender } from './contender.ts';

export const RETHREAD: Contender = {
  name: 'Rethread',
  index: async (home) => (await home.run(rethread('refresh'))).ms,
  firstSearch: async (home, query) => foundIn(await firstSearch(home, query)),
  serving: (_, work) => work().finally(untilKept),
  countSessions,
  search,
};
