import * as z from 'zod';
import { paneOf, selectPane } from '../../../core/continuity/tmux.ts';
import { latestWork } from '../../../core/history/latest-work.ts';
import { attentionOf } from '../../../core/history/states/attention.ts';
import { follow } from '../../../live/changes.ts';
import { call, watch } from '../route.ts';

export const stateRoutes = {
  'history.attention': watch(z.void(), (_, { history, watcher, states, signal }) => {
    states.watch(signal);
    return follow([watcher.changes], () => attentionOf(history), signal);
  }),

  'history.latestWork': watch(z.void(), (_, { history, watcher, signal }) =>
    follow([watcher.changes], () => latestWork(history), signal),
  ),

  /** Whether the session is open in tmux, and a terminal now shows its pane. */
  'session.showPane': call(z.object({ ref: z.string() }), ({ ref }, { history, caller }) => {
    const pane = paneOf(history, ref);
    return pane !== undefined && selectPane(pane, { ...caller.env, TMUX: undefined, TMUX_PANE: undefined });
  }),
};
