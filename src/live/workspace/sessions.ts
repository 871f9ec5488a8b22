// What is done to sessions also concerns the tabs that show them.
import { hideIfUnused } from '../../core/continuity/unused.ts';
import type { History } from '../../core/history/history.ts';
import { deleteSessions } from '../../core/history/organise/delete.ts';
import type { DeletionPlan } from '../../core/history/organise/deletion-plan.ts';
import { asTitle } from '../../core/session/model.ts';
import type { Tab } from './model.ts';
import { titledRef } from './views.ts';
import type { PlacedTab, StopConsent, Workspaces } from './workspaces.ts';

/** A tab with a session has no title of its own: the session is renamed. */
export function renameTab(history: History, workspaces: Workspaces, id: string, text: string): void {
  const title = asTitle(text) || undefined;
  const ref = titledRef(workspaces.placed(id).tab);
  if (ref) history.marks.set(ref, { title });
  workspaces.update(id, { title: title ?? null });
}

/** A fork that was opened in the tab and never used leaves the lists with it. */
export async function closeTab(
  history: History,
  workspaces: Workspaces,
  id: string,
  consent: StopConsent,
): Promise<void> {
  const { ref, draft } = workspaces.find(id)?.tab ?? {};
  await workspaces.close(id, consent);
  if (!ref || draft || history.marks.get(ref).openedAt === undefined) return;
  await history.refresher.catchUp();
  if (hideIfUnused(history, ref)) workspaces.forgetClosed((tab) => tab.ref === ref);
}

export function tabsShowing(
  history: History,
  workspaces: Workspaces,
  { families }: DeletionPlan,
): PlacedTab[] {
  const refs = new Set(families.flat());
  return workspaces.tabs().filter(({ tab }) => tab.ref && refs.has(history.currentRef(tab.ref)));
}

/** The tab keeps the ref, so that it can say what happened and offer to re-add the session. */
async function emptyTab(workspaces: Workspaces, { id, ref }: Tab, consent: StopConsent): Promise<void> {
  await workspaces.empty(id, consent);
  workspaces.update(id, { state: { deletedRef: ref } });
}

/** Their tabs stay, empty. */
export async function deleteAndEmpty(
  history: History,
  workspaces: Workspaces,
  plan: DeletionPlan,
  consent: StopConsent,
): Promise<void> {
  for (const { tab } of tabsShowing(history, workspaces, plan)) await emptyTab(workspaces, tab, consent);
  workspaces.forgetClosed(({ ref = '' }) => plan.families.flat().includes(ref));
  await deleteSessions(history, plan, { inBackground: true });
}

/** For sessions that another command deleted. */
export async function emptyDeleted({ marks }: History, workspaces: Workspaces): Promise<void> {
  const isDeleted = ({ ref }: Tab) => ref !== undefined && marks.get(ref).deleted === true;
  workspaces.forgetClosed(isDeleted);
  for (const { tab } of workspaces.tabs())
    if (isDeleted(tab)) await emptyTab(workspaces, tab, { stop: true });
}
