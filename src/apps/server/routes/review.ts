import * as z from 'zod';
import { findLeaks, type LeakReport } from '../../../core/history/leaks/scan.ts';
import { logOf } from '../../../core/history/log/log.ts';
import { Changes, follow } from '../../../live/changes.ts';
import { stream } from '../route.ts';

/** Streams, so that closing their dialogs ends the work. */
export const reviewRoutes = {
  'history.log': stream(
    z.object({ period: z.string() }),
    async function* ({ period }, { history, caller, signal }) {
      yield await logOf(history, { period, cwd: caller.cwd, signal });
    },
  ),

  /** How far the scan has come, and last its report. */
  'history.secrets': stream(z.void(), (_, { history, caller, signal }) => {
    const changes = new Changes();
    let state: { done: number; total: number; report?: LeakReport; error?: unknown } = { done: 0, total: 0 };
    const update = (change: Partial<typeof state>) => {
      state = { ...state, ...change };
      changes.notify();
    };
    findLeaks(history, {
      cwd: caller.cwd,
      signal,
      onProgress: (done, total) => update({ done, total }),
    }).then(
      (report) => update({ report }),
      (error: unknown) => update({ error }),
    );
    const read = () => {
      if (state.error) throw state.error;
      return state;
    };
    return follow([changes], read, signal);
  }),
};
