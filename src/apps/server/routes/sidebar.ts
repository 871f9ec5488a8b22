import * as z from 'zod';
import { follow } from '../../../live/changes.ts';
import { call, watch } from '../route.ts';

const folder = z.string().min(1);

export const sidebarRoutes = {
  /** Git's files are not watched: a window asks again, with a new `visit`, when the user comes back to it. */
  'projects.watch': watch(z.object({ visit: z.number().optional() }), (_, context) => {
    const { projects, workspaces, preferences, watcher, signal } = context;
    return follow([workspaces.changes, preferences.changes, watcher.changes], () => projects.list(), signal);
  }),

  /** The worktree that a page starts in. */
  'projects.enter': call(z.object({ staysHere: z.boolean().optional() }), (options, { projects, caller }) =>
    projects.enter(caller, options),
  ),

  'projects.select': call(z.object({ worktree: folder }), ({ worktree }, { projects, caller }) =>
    projects.select(caller, worktree),
  ),

  'projects.add': call(z.object({ folder }), (input, { projects }) => projects.add(input.folder)),

  'projects.remove': call(z.object({ root: folder }), ({ root }, { projects }) => projects.remove(root)),

  'projects.group': call(
    z.object({ roots: z.array(folder), name: z.string().max(100) }),
    ({ roots, name }, { projects }) => projects.group(roots, name),
  ),
};
