import * as z from 'zod';
import { BLOCKING_GIT_MS, promptLine } from '../../../core/history/blame/query.ts';
import { filterChoices } from '../../../core/history/filter-choices.ts';
import { SHELVES, varietyOf } from '../../../core/history/listing.ts';
import { matchingRefs, recentRefs } from '../../../core/history/organise/delete.ts';
import { planDeletion, sparingLastCopies } from '../../../core/history/organise/deletion-plan.ts';
import { renameSession, setArchived, setFavorite } from '../../../core/history/organise/marks.ts';
import { readdSession, removedRefs } from '../../../core/history/organise/readd.ts';
import { removedTitles } from '../../../core/history/organise/removed-titles.ts';
import { statsOf } from '../../../core/history/stats/stats.ts';
import { follow } from '../../../live/changes.ts';
import { highlighted } from '../../../live/watch/listing.ts';
import { isBusy } from '../../../live/workspace/model.ts';
import { deleteAndEmpty, tabsShowing } from '../../../live/workspace/sessions.ts';
import { rowStates } from '../../../live/workspace/views.ts';
import { call, watch } from '../route.ts';

const ref = z.string();
const limit = z.int().min(1);
const within = z.string().optional();
const refs = z.array(ref);

export const historyRoutes = {
  'history.watch': watch(
    z.object({ query: z.string(), shelf: z.enum(SHELVES), limit, within, cwd: z.string().optional() }),
    (input, { searches, watcher, caller, signal }) => {
      searches.hold(signal);
      const read = async () =>
        highlighted(await searches.listing({ ...input, cwd: input.cwd ?? caller.cwd }, signal));
      return follow([watcher.changes], read, signal);
    },
  ),

  'history.overview': watch(z.void(), (_, { history, watcher, workspaces, signal }) =>
    follow(
      [watcher.changes, workspaces.changes],
      () => ({
        ...varietyOf(history),
        indexing: watcher.indexing,
        states: rowStates(history, workspaces),
      }),
      signal,
    ),
  ),

  'history.filterChoices': call(z.void(), (_, { history }) => filterChoices(history)),

  'history.list': call(z.object({ limit, within }), (options, { history }) => history.list(options)),

  /** `text` is what an editor has not saved yet. */
  'history.blame': call(
    z.object({ file: z.string(), from: limit, to: limit, text: z.string().optional() }),
    async (target, { history, watcher, caller }) => {
      await watcher.catchUp();
      const { sessions } = history.blame(target, { cwd: caller.cwd, timeout: BLOCKING_GIT_MS });
      return {
        sessions: sessions.map((session) => ({ ...session, promptLine: promptLine(session) })),
        complete: history.refresher.isComplete,
      };
    },
  ),

  'history.stats': call(
    z.object({ after: z.string().optional(), before: z.string().optional(), within }),
    (scope, { history }) => statsOf(history, { ...scope, sessionLimit: 100 }),
  ),

  /** What a search selects for deletion or, without one, what "Clear Recent" does. */
  'history.refsToClear': call(
    z.object({ query: z.string(), within, cwd: z.string() }),
    ({ query, within, cwd }, { history }) =>
      query.trim() ? matchingRefs(history, query, cwd, within) : recentRefs(history, within),
  ),

  'history.removedRefs': watch(z.void(), (_, { history, watcher, signal }) =>
    follow([watcher.changes], () => removedRefs(history), signal),
  ),

  'history.removedTitles': call(z.object({ refs: z.array(ref) }), ({ refs }, { history }) =>
    removedTitles(history, refs),
  ),

  'session.readd': call(z.object({ ref }), (input, { history, watcher }) =>
    readdSession(history, input.ref).finally(() => watcher.changes.notify()),
  ),

  'session.get': call(z.object({ ref }), (input, { history }) => history.session(input.ref)),

  /** Each given field is set. */
  'session.mark': call(
    z.object({
      ref,
      title: z.string().optional(),
      favorite: z.boolean().optional(),
      archived: z.boolean().optional(),
    }),
    async ({ ref, title, favorite, archived }, { history, watcher }) => {
      await history.refresher.despiteRebuild(async () => {
        if (title !== undefined) renameSession(history, ref, title);
        if (archived !== undefined) setArchived(history, ref, archived);
        if (favorite !== undefined) await setFavorite(history, ref, favorite);
      });
      watcher.changes.notify();
    },
  ),

  'session.planDeletion': call(z.object({ refs }), async (input, { history, watcher, workspaces }) => {
    // A chat that has only just begun may not be listed yet.
    if (input.refs.length === 1 && !input.refs.every((one) => history.catalog.find(one)))
      await watcher.catchUp();
    const plan = planDeletion(history, input.refs);
    const isRunning = tabsShowing(history, workspaces, plan).some(({ tab }) =>
      isBusy(workspaces.activityOf(tab.id)),
    );
    return { items: plan.items, notes: plan.notes, isRunning };
  }),

  /** Of several sessions, those with content that exists nowhere else stay unless `lastCopies` is set. */
  'session.delete': call(
    z.object({ refs, stop: z.boolean().optional(), lastCopies: z.boolean().optional() }),
    async (input, { history, watcher, workspaces }) => {
      const plan = planDeletion(history, input.refs);
      const takesAll = input.lastCopies ?? plan.sessions.length === 1;
      await deleteAndEmpty(history, workspaces, takesAll ? plan : sparingLastCopies(history, plan), input);
      watcher.changes.notify();
    },
  ),
};
