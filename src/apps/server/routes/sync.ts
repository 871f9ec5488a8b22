import * as z from 'zod';
import { renewServiceScript } from '../../../core/service/service.ts';
import { readConfig } from '../../../core/transfer/sync/config.ts';
import {
  renameMachine,
  retireMachine,
  setUpSync,
  syncStatus,
  turnSyncOff,
} from '../../../core/transfer/sync/manage.ts';
import { follow, poll } from '../../../live/changes.ts';
import { call, watch } from '../route.ts';

const machine = z.string();

export const syncRoutes = {
  'sync.watch': watch(z.void(), (_, { history, backgroundSync: { changes }, signal }) => {
    // A command or the hourly service may sync too.
    poll(() => changes.notify(), signal);
    return follow([changes], () => syncStatus(history), signal);
  }),

  /** A relative place starts in the home folder. The first sync is left to `sync.run`. */
  'sync.setUp': call(
    z.object({ place: z.string(), key: z.string().optional() }),
    async (request, { history, backgroundSync, caller: { env } }) => {
      const outcome = await setUpSync(history.seenBy({ env, cwd: history.places.home }), request);
      if (!outcome.needsKey) renewServiceScript(env);
      backgroundSync.changes.notify();
      return outcome;
    },
  ),

  'sync.run': call(z.void(), (_, { backgroundSync, caller }) => backgroundSync.run(caller.env)),

  'sync.key': call(z.void(), (_, { history }) => readConfig(history.places).key),

  'sync.rename': call(z.object({ machine, name: z.string() }), (input, { history, backgroundSync }) => {
    renameMachine(history, input.machine, input.name);
    backgroundSync.changes.notify();
  }),

  'sync.retire': call(z.object({ machine }), (input, { history, backgroundSync }) => {
    retireMachine(history, input.machine);
    backgroundSync.changes.notify();
  }),

  'sync.turnOff': call(z.void(), async (_, { history, backgroundSync }) => {
    await backgroundSync.interrupt();
    await turnSyncOff(history);
    backgroundSync.changes.notify();
  }),
};
