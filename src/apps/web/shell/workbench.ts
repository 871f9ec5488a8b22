import { createContext, use } from 'react';
import { withTilde } from '../../../core/session/labels.ts';
import type { PreferenceValues } from '../../../live/workspace/preferences.ts';
import type { TabView, WorkspaceView } from '../../../live/workspace/views.ts';
import type { Output } from '../../client/client.ts';
import { Store } from '../components/store.ts';

/** What every part of the window may need. All of it is pushed by the server. */
export interface Workbench extends Output<'settings.watch'> {
  readonly caller: Omit<Output<'server.caller'>, 'place'>;
  readonly preferences: PreferenceValues;
  readonly workspace: WorkspaceView;
  /** The one that has the keyboard: the workspace's active tab, or the floating one. */
  readonly activeTab?: TabView;
}

export const WorkbenchContext = createContext<Workbench | undefined>(undefined);

export function useWorkbench(): Workbench {
  const workbench = use(WorkbenchContext);
  if (!workbench) throw new Error('There is no workbench around this component.');
  return workbench;
}

/** The worktree whose tabs this window shows. The server says where it starts. */
export const shownWorktree = new Store('');

/** This window's own, and only until it leaves the worktree. The layout that windows share keeps its place. */
export const floatingTab = new Store<string | undefined>(undefined);

export const isFloatingActive = new Store(false);

/** How many tabs of the other worktrees are waiting for the user. */
export const waitingElsewhere = new Store(0);

export interface PaneProps {
  readonly tab: TabView;
  /** It has the keyboard. */
  readonly isActive: boolean;
  /** A pane stays mounted, but hidden, while other tabs fill the screen. */
  readonly isShown: boolean;
}

export const PaneIsActive = createContext(true);

export const agentLabel = ({ labels }: Workbench, name: string): string =>
  (Object.hasOwn(labels, name) && labels[name]) || name;

export const shortPath = ({ caller }: Workbench, path: string): string => withTilde(path, caller.home);
