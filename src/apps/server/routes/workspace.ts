import * as z from 'zod';
import { follow } from '../../../live/changes.ts';
import { SIDES } from '../../../live/workspace/layout.ts';
import { TAB_KINDS } from '../../../live/workspace/model.ts';
import { draftKey, recoverDraft } from '../../../live/workspace/offline-drafts.ts';
import { closeTab, emptyDeleted, renameTab } from '../../../live/workspace/sessions.ts';
import { workspaceView } from '../../../live/workspace/views.ts';
import { call, watch } from '../route.ts';

const id = z.string();
const worktree = z.string().min(1);
const [text, state] = [z.string(), z.record(z.string(), z.unknown())];
const [kind, side, stop] = [z.enum(TAB_KINDS), z.enum(SIDES), z.boolean().optional()];
const Fields = z.object({ title: text, ref: text, profile: text, draft: text, state }).partial();
const TabChanges = z.object({
  title: text.nullish(),
  profile: text.nullish(),
  draft: text.nullish(),
  state: state.nullish(),
});

export const workspaceRoutes = {
  'workspace.watch': watch(z.object({ worktree }), (input, { history, workspaces, watcher, signal }) =>
    follow(
      [workspaces.changes, watcher.changes],
      () => workspaceView(history, workspaces, input.worktree),
      signal,
    ),
  ),

  'tab.open': call(
    Fields.extend({ worktree, kind, side: side.optional() }),
    ({ worktree, side, ...fields }, { workspaces }) => workspaces.open(worktree, fields, side),
  ),

  'tab.activate': call(z.object({ id }), (input, { workspaces }) => workspaces.activate(input.id)),

  'tab.update': call(TabChanges.extend({ id }), ({ id, ...changes }, { workspaces }) =>
    workspaces.update(id, changes),
  ),

  'tab.draftKey': call(z.void(), (_, { history }) => draftKey(history.places)),

  'tab.recoverDraft': call(z.object({ id, text }), (input, { workspaces }) =>
    recoverDraft(workspaces, input.id, input.text),
  ),

  'tab.rename': call(z.object({ id, title: text }), (input, { history, workspaces }) =>
    renameTab(history, workspaces, input.id, input.title),
  ),

  'tab.move': call(z.object({ id, before: id.nullable() }), (input, { workspaces }) =>
    workspaces.move(input.id, input.before),
  ),

  /** For a client that has deleted sessions itself, and must not wait for the server to notice. */
  'tab.emptyDeleted': call(z.void(), (_, { history, workspaces }) => emptyDeleted(history, workspaces)),

  'tab.split': call(z.object({ id, beside: id, side }), (input, { workspaces }) =>
    workspaces.arrange({ type: 'split', ...input }),
  ),

  'tab.unsplit': call(z.object({ id }), (input, { workspaces }) =>
    workspaces.arrange({ type: 'unsplit', ...input }),
  ),

  'tab.resize': call(z.object({ id, ratio: z.number() }), (input, { workspaces }) =>
    workspaces.arrange({ type: 'resize', ...input }),
  ),

  'tab.convert': call(z.object({ id, kind: kind.exclude(['shell']), stop }), (input, { workspaces }) =>
    workspaces.convert(input.id, input.kind, input),
  ),

  'tab.close': call(z.object({ id, stop }), async (input, { history, workspaces, watcher }) => {
    await closeTab(history, workspaces, input.id, input);
    watcher.changes.notify();
  }),

  'tab.reopen': call(z.object({ worktree }), (input, { workspaces }) => workspaces.reopen(input.worktree)),
};
