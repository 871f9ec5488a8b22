// Tabs and sessions as a window shows them: what is stored, with what is going on.
import { findProfile, profileLabel } from '../../core/agents/profiles.ts';
import { object, string } from '../../core/base/json.ts';
import type { History } from '../../core/history/history.ts';
import { asTitle } from '../../core/session/model.ts';
import type { Activity, Tab, Workspace } from './model.ts';
import type { Workspaces } from './workspaces.ts';

export interface TabView extends Tab {
  readonly label: string;
  readonly activity?: Activity;
  /** Why it is not in its own session. */
  readonly fallback?: string;
  /** The session that it showed until that was deleted. */
  readonly deletedRef?: string;
}

export interface WorkspaceView extends Omit<Workspace, 'closed'> {
  readonly canReopen: boolean;
  readonly tabs: readonly TabView[];
}

/** `active`: open in a tab, with nothing going on. */
export type TabStatus = Activity | 'active';

function defaultLabel(history: History, { kind, profile: name }: Tab): string {
  if (kind !== 'terminal') return kind === 'chat' ? 'New chat' : 'Shell';
  const profile = findProfile(history, name);
  return profile ? profileLabel(profile) : 'Terminal';
}

/** The session whose title a tab has. One that has fallen back has its former session's until the fresh one is used. */
export const titledRef = ({ ref, state, formerRef }: Tab): string | undefined =>
  ref ?? (state?.awaitsFormer ? formerRef : undefined);

export function tabView(history: History, workspaces: Workspaces, tab: Tab): TabView {
  const ref = titledRef(tab);
  // It counts only until the tab is used again, or the session is back.
  const deletedRef = tab.ref || tab.state?.hasRun ? undefined : string(tab.state?.deletedRef);
  const title = ref === undefined ? undefined : history.catalog.find(ref)?.title;
  return {
    ...tab,
    label: asTitle(title ?? tab.title ?? defaultLabel(history, tab)),
    fallback: string(object(tab.state?.fallback).reason),
    deletedRef: deletedRef && history.marks.get(deletedRef).deleted ? deletedRef : undefined,
    activity: workspaces.activityOf(tab.id),
  };
}

export function workspaceView(history: History, workspaces: Workspaces, worktree: string): WorkspaceView {
  const { closed = [], ...workspace } = workspaces.get(worktree);
  return {
    ...workspace,
    canReopen: closed.length > 0,
    tabs: workspace.tabs.map((tab) => tabView(history, workspaces, tab)),
  };
}

/** By ref, for the sessions that are open. */
export const sessionStates = (history: History, workspaces: Workspaces): Map<string, TabStatus> =>
  new Map(
    workspaces
      .tabs()
      .flatMap(({ tab }) =>
        tab.ref ? [[history.currentRef(tab.ref), workspaces.activityOf(tab.id) ?? 'active'] as const] : [],
      ),
  );

/** Also for the sessions that were closed after a failed run. */
export function rowStates(history: History, workspaces: Workspaces): Record<string, TabStatus> {
  const failed = [...history.marks.all()].flatMap(([ref, { chat }]) =>
    chat?.hasFailed ? [[ref, 'failed'] as const] : [],
  );
  return Object.fromEntries<TabStatus>([...failed, ...sessionStates(history, workspaces)]);
}
