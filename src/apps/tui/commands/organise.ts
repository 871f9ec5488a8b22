import { deleteSessions, matchingRefs, recentRefs } from '../../../core/history/organise/delete.ts';
import {
  type DeletionItem,
  type DeletionPlan,
  planDeletion,
  sparingLastCopies,
} from '../../../core/history/organise/deletion-plan.ts';
import { renameSession, setArchived, setFavorite } from '../../../core/history/organise/marks.ts';
import { counted, displayTitle } from '../../../core/session/labels.ts';
import { choose, confirm, type Context, enter, type Handler } from './context.ts';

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

const linesOf = ({ day, title, warnings, file }: DeletionItem) => [
  `${day}  ${title}`,
  ...[...warnings, ...(file ? [`The agent's file: ${file}`] : [])].map((line) => `  ${line}`),
];

function listOf(items: readonly DeletionItem[]): string[] {
  const rest = items.length - NAMED_SESSIONS;
  return [...items.slice(0, NAMED_SESSIONS).flatMap(linesOf), ...(rest > 0 ? [`and ${rest} more`] : [])];
}

export const deleteOne: Handler = async (row, context) => {
  const plan = planDeletion(context.history, [row.ref]);
  if (!(await confirm(context, 'Delete from Rethread?', [...listOf(plan.items), '', ...plan.notes])))
    return undefined;
  await deleteSessions(context.history, plan, context);
  return `Deleted: ${displayTitle(row)}`;
};

/** The second question of a bulk deletion. Undefined: the user cancelled. */
async function askAboutLastCopies(context: Context, plan: DeletionPlan): Promise<DeletionPlan | undefined> {
  const lost = plan.items.filter(({ hasLastCopy }) => hasLastCopy);
  if (lost.length === 0) return plan;
  const rest = sparingLastCopies(context.history, plan);
  const options = [
    { label: 'Cancel', plan: undefined },
    ...(rest.sessions.length > 0
      ? [{ label: `Keep these, and delete the other ${rest.sessions.length}`, plan: rest }]
      : []),
    { label: 'Delete these for good', plan },
  ];
  const title = `All or part of ${counted(lost.length, 'session')} exists nowhere else`;
  return (await choose(context, title, options, listOf(lost)))?.plan;
}

/** Enter alone cancels: it is too easily pressed for so much. */
export const deleteListed: Handler = async (_row, context) => {
  const { history, query, cwd, within } = context;
  const refs = query.trim() ? await matchingRefs(history, query, cwd, within) : recentRefs(history, within);
  if (refs.length === 0) return 'Nothing to delete: favorites and inexact matches stay.';
  const proposed = planDeletion(history, refs);
  const count = counted(refs.length, 'session');
  const options = [{ label: 'Cancel' }, { label: `Delete ${count}`, deletes: true }];
  const lines = [...proposed.notes, '', ...listOf(proposed.items)];
  if (!(await choose(context, `Delete ${count} from Rethread?`, options, lines))?.deletes) return undefined;
  const plan = await askAboutLastCopies(context, proposed);
  if (!plan) return undefined;
  await deleteSessions(history, plan, context);
  return `Deleted ${counted(plan.sessions.length, 'session')}.`;
};
