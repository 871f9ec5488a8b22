import { type JsonObject, withoutNulls } from '../../core/base/json.ts';
import { type Layout, placedBeside, replaced, resized, type Side, tabsIn, without } from './layout.ts';

/** A `terminal` runs an agent's own interface. */
export const TAB_KINDS = ['chat', 'terminal', 'shell'] as const;

export type TabKind = (typeof TAB_KINDS)[number];

export interface TabFields {
  /** Given by the user. A tab that shows a session goes by the session's title. */
  readonly title?: string;
  /** The session that it shows. A new chat has none until its first message. */
  readonly ref?: string;
  /** The session that a terminal had before it fell back or moved on. */
  readonly formerRef?: string;
  /** The agent or profile that it talks to. */
  readonly profile?: string;
  /** Typed, and not yet sent. */
  readonly draft?: string;
  /** Whatever else its kind must have back after a restart. */
  readonly state?: JsonObject;
}

export interface Tab extends TabFields {
  readonly id: string;
  readonly kind: TabKind;
}

/** Changes to some fields, where `null` clears one. */
export type Clearable<Fields> = { readonly [Field in keyof Fields]?: Fields[Field] | null };

/** `state` is merged key by key. */
export type TabChanges = Clearable<TabFields>;

/** The tabs of one worktree. */
export interface Workspace {
  readonly worktree: string;
  readonly tabs: readonly Tab[];
  /** The one that has the keyboard. It is always on screen. */
  readonly activeTab: string | null;
  /** Absent while the active tab has the screen to itself. */
  readonly layout?: Layout;
  /** For reopening, the latest last. */
  readonly closed?: readonly ClosedTab[];
}

export interface ClosedTab {
  readonly tab: Tab;
  /** The tab that followed it. */
  readonly before: string | null;
}

const CLOSED_KEPT = 20;

export const layoutOf = ({ layout, activeTab }: Workspace): Layout | undefined =>
  layout ?? activeTab ?? undefined;

export function shownTabs(workspace: Workspace): string[] {
  const layout = layoutOf(workspace);
  return layout ? tabsIn(layout) : [];
}

/** `waiting`: for the user. */
export type Activity = 'running' | 'waiting' | 'failed';

export const isBusy = (activity: Activity | undefined): boolean =>
  activity === 'running' || activity === 'waiting';

/** Small, so that two windows never undo each other. One that names a closed tab does nothing. */
export type Operation =
  /** With a `side`, it goes beside the active tab. Otherwise it takes that one's place on screen. */
  | { readonly type: 'open'; readonly tab: Tab; readonly side?: Side }
  | { readonly type: 'reopen' }
  | { readonly type: 'forget-closed'; readonly ids: readonly string[] }
  | { readonly type: 'activate'; readonly id: string }
  | { readonly type: 'update'; readonly id: string; readonly changes: TabChanges }
  /** To the end, if `before` is null. */
  | { readonly type: 'move'; readonly id: string; readonly before: string | null }
  | { readonly type: 'split'; readonly id: string; readonly beside: string; readonly side: Side }
  /** Takes it off the screen. It stays open. */
  | { readonly type: 'unsplit'; readonly id: string }
  /** Moves the divider that follows this tab. */
  | { readonly type: 'resize'; readonly id: string; readonly ratio: number }
  /** Puts another tab in its place, in the strip and on screen. */
  | { readonly type: 'replace'; readonly id: string; readonly tab: Tab }
  | { readonly type: 'close'; readonly id: string };

function updated(tab: Tab, { state, ...fields }: TabChanges): Tab {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const merged = state ? withoutNulls({ ...tab.state, ...state }) : state === null ? null : tab.state;
  return {
    ...withoutNulls({ ...tab, ...Object.fromEntries(given), state: merged }),
    id: tab.id,
    kind: tab.kind,
  };
}

const arranged = (workspace: Workspace, layout: Layout | undefined, activeTab: string | null): Workspace => ({
  ...workspace,
  layout: typeof layout === 'object' ? layout : undefined,
  activeTab,
});

function activated(workspace: Workspace, id: string): Workspace {
  const { layout, activeTab } = workspace;
  const isShown = shownTabs(workspace).includes(id);
  return arranged(workspace, layout && activeTab && !isShown ? replaced(layout, activeTab, id) : layout, id);
}

function split(workspace: Workspace, id: string, beside: string | null, side?: Side): Workspace {
  const layout = layoutOf(workspace);
  if (!layout || !side || !beside || beside === id || !tabsIn(layout).includes(beside))
    return activated(workspace, id);
  return arranged(workspace, placedBeside(layout, id, beside, side), id);
}

function unsplit(workspace: Workspace, id: string): Workspace {
  const layout = workspace.layout && without(workspace.layout, id);
  if (!layout) return workspace;
  const next = tabsIn(layout)[Math.max(0, shownTabs(workspace).indexOf(id) - 1)] ?? null;
  return arranged(workspace, layout, workspace.activeTab === id ? next : workspace.activeTab);
}

function closed(workspace: Workspace, tab: Tab, at: number): Workspace {
  const rest = unsplit(workspace, tab.id);
  const tabs = workspace.tabs.toSpliced(at, 1);
  const neighbour = (tabs[at] ?? tabs.at(-1))?.id ?? null;
  // The rest of a terminal's state describes a program that has ended. A chat keeps all of its own.
  const { cwd, project, provisional, awaitsFormer, intent } = tab.state ?? {};
  const terminal = { cwd, project, provisional, awaitsFormer, intent };
  const kept = tab.kind === 'chat' ? tab : { ...tab, state: withoutNulls(terminal) };
  return {
    ...rest,
    tabs,
    activeTab: rest.activeTab === tab.id ? neighbour : rest.activeTab,
    closed: [...(workspace.closed ?? []), { tab: kept, before: tabs[at]?.id ?? null }].slice(-CLOSED_KEPT),
  };
}

function reopened(workspace: Workspace): Workspace {
  const last = workspace.closed?.at(-1);
  if (!last) return workspace;
  const opened = applyOperation(
    { ...workspace, closed: workspace.closed?.slice(0, -1) },
    { type: 'open', tab: last.tab },
  );
  return applyOperation(opened, { type: 'move', id: last.tab.id, before: last.before });
}

export function applyOperation(workspace: Workspace, operation: Operation): Workspace {
  const { tabs, activeTab, layout } = workspace;
  if (operation.type === 'open')
    return split(
      { ...workspace, tabs: [...tabs, operation.tab] },
      operation.tab.id,
      activeTab,
      operation.side,
    );
  if (operation.type === 'reopen') return reopened(workspace);
  if (operation.type === 'forget-closed')
    return { ...workspace, closed: workspace.closed?.filter(({ tab }) => !operation.ids.includes(tab.id)) };
  const at = tabs.findIndex(({ id }) => id === operation.id);
  const tab = tabs[at];
  if (!tab) return workspace;
  switch (operation.type) {
    case 'activate':
      return activated(workspace, tab.id);
    case 'update':
      return { ...workspace, tabs: tabs.with(at, updated(tab, operation.changes)) };
    case 'move': {
      const others = tabs.toSpliced(at, 1);
      const to =
        operation.before === null ? others.length : others.findIndex(({ id }) => id === operation.before);
      return to < 0 ? workspace : { ...workspace, tabs: others.toSpliced(to, 0, tab) };
    }
    case 'split':
      return split(workspace, tab.id, operation.beside, operation.side);
    case 'unsplit':
      return unsplit(workspace, tab.id);
    case 'resize':
      return arranged(workspace, layout && resized(layout, tab.id, operation.ratio), activeTab);
    case 'replace': {
      const { id } = operation.tab;
      const swapped = { ...workspace, tabs: tabs.with(at, operation.tab) };
      return arranged(swapped, layout && replaced(layout, tab.id, id), activeTab === tab.id ? id : activeTab);
    }
    case 'close':
      return closed(workspace, tab, at);
  }
}
