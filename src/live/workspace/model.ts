import type { JsonObject } from '../../core/base/json.ts';

export const TAB_KINDS = ['chat'] as const;

export type TabKind = (typeof TAB_KINDS)[number];

export interface TabFields {
  /** Given by the user. A tab that shows a session goes by the session's title. */
  readonly title?: string;
  /** The session that it shows. A new chat has none until its first message. */
  readonly ref?: string;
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

/** `null` clears a field. `state` is merged key by key. */
export type TabChanges = { readonly [Field in keyof TabFields]?: TabFields[Field] | null };

/** The tabs of one worktree. */
export interface Workspace {
  readonly worktree: string;
  readonly tabs: readonly Tab[];
  readonly activeTab: string | null;
}

/** `waiting`: for the user. */
export type Activity = 'running' | 'waiting' | 'failed';

export const isBusy = (activity: Activity | undefined): boolean =>
  activity === 'running' || activity === 'waiting';

/** Small, so that two windows never undo each other. One that names a closed tab does nothing. */
export type Operation =
  | { readonly type: 'open'; readonly tab: Tab }
  | { readonly type: 'activate'; readonly id: string }
  | { readonly type: 'update'; readonly id: string; readonly changes: TabChanges }
  /** To the end, if `before` is null. */
  | { readonly type: 'move'; readonly id: string; readonly before: string | null }
  | { readonly type: 'close'; readonly id: string };

const withoutNulls = <T extends object>(fields: T) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));

function updated(tab: Tab, { state, ...fields }: TabChanges): Tab {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const merged = state ? withoutNulls({ ...tab.state, ...state }) : state === null ? null : tab.state;
  return {
    ...withoutNulls({ ...tab, ...Object.fromEntries(given), state: merged }),
    id: tab.id,
    kind: tab.kind,
  };
}

export function applyOperation(workspace: Workspace, operation: Operation): Workspace {
  const { tabs, activeTab } = workspace;
  if (operation.type === 'open')
    return { ...workspace, tabs: [...tabs, operation.tab], activeTab: operation.tab.id };
  const at = tabs.findIndex(({ id }) => id === operation.id);
  const tab = tabs[at];
  if (!tab) return workspace;
  const others = tabs.toSpliced(at, 1);
  switch (operation.type) {
    case 'activate':
      return { ...workspace, activeTab: tab.id };
    case 'update':
      return { ...workspace, tabs: tabs.with(at, updated(tab, operation.changes)) };
    case 'move': {
      const to =
        operation.before === null ? others.length : others.findIndex(({ id }) => id === operation.before);
      return to < 0 ? workspace : { ...workspace, tabs: others.toSpliced(to, 0, tab) };
    }
    case 'close': {
      const neighbour = (others[at] ?? others.at(-1))?.id ?? null;
      return { ...workspace, tabs: others, activeTab: activeTab === tab.id ? neighbour : activeTab };
    }
  }
}
