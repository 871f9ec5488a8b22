import { z } from 'zod';
import { follow } from '../../../live/changes.ts';
import { TAB_KINDS } from '../../../live/workspace/model.ts';
import { emptyDeleted, renameTab } from '../../../live/workspace/sessions.ts';
import { workspaceView } from '../../../live/workspace/views.ts';
import { call, stream } from '../route.ts';

const id = z.string();
const worktree = z.string().min(1);
const [text, state] = [z.string(), z.record(z.string(), z.unknown())];
const Fields = z.object({ title: text, ref: text, profile: text, draft: text, state }).partial();
const TabChanges = z.object({
  title: text.nullish(),
  profile: text.nullish(),
  draft: text.nullish(),
  state: state.nullish(),
});

export const workspaceRoutes = {
  'workspace.watch': stream(z.object({ worktree }), (input, { history, workspaces, watcher, signal }) =>
    follow(
      [workspaces.changes, watcher.changes],
      () => workspaceView(history, workspaces, input.worktree),
      signal,
    ),
  ),

  'tab.open': call(
    Fields.extend({ worktree, kind: z.enum(TAB_KINDS) }),
    ({ worktree, ...fields }, { workspaces }) => workspaces.open(worktree, fields),
  ),

  'tab.activate': call(z.object({ id }), (input, { workspaces }) => workspaces.activate(input.id)),

  'tab.update': call(TabChanges.extend({ id }), ({ id, ...changes }, { workspaces }) =>
    workspaces.update(id, changes),
  ),

  'tab.rename': call(z.object({ id, title: text }), (input, { history, workspaces }) =>
    renameTab(history, workspaces, input.id, input.title),
  ),

  'tab.move': call(z.object({ id, before: id.nullable() }), (input, { workspaces }) =>
    workspaces.move(input.id, input.before),
  ),

  /** For a client that has deleted sessions itself, and must not wait for the server to notice. */
  'tab.emptyDeleted': call(z.void(), (_, { history, workspaces }) => emptyDeleted(history, workspaces)),

  'tab.close': call(z.object({ id, stop: z.boolean().optional() }), (input, { workspaces }) =>
    workspaces.close(input.id, input),
  ),
};
