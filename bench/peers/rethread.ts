import { backgroundRefreshes } from '../support/processes.ts';
import { foundIn, rethread, search, untilKept } from '../support/rethread.ts';
import type { Contender } from './contender.ts';

export const RETHREAD: Contender = {
  name: 'Rethread',
  index: async (home) => (await home.run(rethread('refresh'))).ms,
  async firstSearch(home, query) {
    const found = await search(home, query);
    // The home is about to be removed, so the rest of its indexing is of no use.
    for (const pid of backgroundRefreshes()) process.kill(pid, 'SIGKILL');
    await untilKept();
    return found;
  },
  serving: (_, work) => work().finally(untilKept),
  countSessions: async (home) => foundIn(await home.run(rethread('list', '--all', '--json'))).ids.length,
  search,
};
