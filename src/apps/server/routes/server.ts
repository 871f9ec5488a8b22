import * as z from 'zod';
import { VERSION } from '../../../core/base/build.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { tabView } from '../../../live/workspace/views.ts';
import { bundlePages } from '../pages.ts';
import { call } from '../route.ts';

// Clients of every later version use `server.status` and `server.stop` to replace this server: only add to them.
export const serverRoutes = {
  'server.status': call(z.void(), (_, { access, history, workspaces, terminals }) => {
    const tabs = workspaces.tabs().map(({ worktree, tab }) => {
      const { id, kind, label, ref = null, activity = null } = tabView(history, workspaces, tab);
      const pid = terminals.find(id)?.run?.program.pid ?? null;
      return { id, kind, title: label, ref, activity, worktree, pid };
    });
    return {
      version: VERSION,
      pid: process.pid,
      origin: access.origin,
      library: history.folder,
      isBusy: workspaces.isBusy,
      tabs,
    };
  }),

  'server.stop': call(z.void(), (_, { shutDown }) => shutDown()),

  /** A one-use link to the page, which will act with the caller's folder and environment. */
  'server.link': call(z.object({ framed: z.boolean().optional() }), async (options, { access, caller }) => {
    await bundlePages();
    return access.link(caller, options);
  }),

  'server.caller': call(z.void(), (_, { caller, history }) => ({
    cwd: caller.cwd,
    worktree: worktreeOf(caller.cwd),
    home: history.places.home,
  })),
};
