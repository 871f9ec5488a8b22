import {
  deleteSessions,
  matchingRefs,
  planDeletion,
  recentRefs,
} from '../../../core/history/organise/delete.ts';
import { renameSession, setArchived, setFavorite } from '../../../core/history/organise/marks.ts';
import { counted, displayTitle } from '../../../core/session/labels.ts';
import { choose, confirm, enter, type Handler } from './context.ts';

const NAMED_SESSIONS = 5;

export const toggleFavorite: Handler = async ({ ref, favorite }, { history }) => {
  await history.refresher.despiteRebuild(() => setFavorite(history, ref, !favorite));
  return favorite ? 'No longer a favorite.' : 'Added to Favorites.';
};

export const toggleArchived: Handler = async ({ ref, archived }, { history }) => {
  await history.refresher.despiteRebuild(() => setArchived(history, ref, !archived));
  return archived ? 'No longer archived.' : 'Archived. Search for is:archived to see it again.';
};

export const rename: Handler = async (row, context) => {
  const title = await enter(context, 'Rename', row.title, ["An empty title brings back the session's own."]);
  if (title === undefined || title === row.title) return undefined;
  const { history } = context;
  const renamed = await history.refresher.despiteRebuild(() => renameSession(history, row.ref, title));
  return `Renamed: ${renamed.title}`;
};

export const deleteOne: Handler = async (row, context) => {
  const plan = planDeletion(context.history, [row.ref]);
  if (!(await confirm(context, 'Delete from Rethread?', [displayTitle(row), '', ...plan.notes])))
    return undefined;
  await deleteSessions(context.history, plan, context);
  return `Deleted: ${displayTitle(row)}`;
};

/** Enter alone cancels: it is too easily pressed for so much. */
export const deleteListed: Handler = async (_row, context) => {
  const { history, query, cwd, within } = context;
  const refs = query.trim() ? matchingRefs(history, query, cwd, within) : recentRefs(history, within);
  if (refs.length === 0) return 'Nothing to delete: favorites and inexact matches stay.';
  const plan = planDeletion(history, refs);
  const count = counted(refs.length, 'session');
  const named = plan.sessions.slice(0, NAMED_SESSIONS).map((session) => `- ${displayTitle(session)}`);
  const more = refs.length > named.length ? [`- and ${refs.length - named.length} more`] : [];
  const options = [{ label: 'Cancel' }, { label: `Delete ${count}`, deletes: true }];
  const chosen = await choose(context, `Delete ${count} from Rethread?`, options, [
    ...plan.notes,
    '',
    ...named,
    ...more,
  ]);
  if (!chosen?.deletes) return undefined;
  await deleteSessions(history, plan, context);
  return `Deleted ${count}.`;
};
