import { number, objects, string } from '../../src/core/base/json.ts';
import { jsonOf } from '../support/home.ts';
import { untilQuiet } from '../support/processes.ts';
import type { Contender } from './contender.ts';

const EVERY_SESSION = ['--include-automated', '--include-children', '--include-one-shot'];

/** It searches only through its daemon, and its hits are messages. */
export const agentsview = (program: string): Contender => ({
  name: 'agentsview',
  isSlow: true,
  index: async (home) => (await home.run([program, 'sync'], { env: { AGENTSVIEW_NO_DAEMON: '1' } })).ms,
  async serving(home, work) {
    try {
      await home.run([program, 'daemon', 'start']);
      await untilQuiet();
      return await work();
    } finally {
      await home.run([program, 'daemon', 'stop']);
    }
  },
  async countSessions(home) {
    const ran = await home.run([program, 'session', 'list', '--json', '--limit', '1', ...EVERY_SESSION]);
    return number(jsonOf(ran).total) ?? 0;
  },
  async search(home, query) {
    const flags = ['--fts', '--json', '--limit', '20', ...EVERY_SESSION];
    const ran = await home.run([program, 'session', 'search', ...flags, '--', query]);
    const ids = objects(jsonOf(ran).matches).flatMap(
      (match) => string(match.session_id)?.replace(/^\w+:/, '') ?? [],
    );
    return { ms: ran.ms, ids: [...new Set(ids)] };
  },
  updates: [
    (home) => home.run([program, 'sync']),
    (home, file) => home.run([program, 'session', 'sync', file]),
  ],
});
