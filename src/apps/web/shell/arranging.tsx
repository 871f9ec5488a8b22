// Splits and picture-in-picture: the commands, and the entries of a tab's menu.
import { Columns2, Minimize2, PictureInPicture2, Rows2 } from 'lucide-react';
import type { Side } from '../../../live/workspace/layout.ts';
import { shownTabs } from '../../../live/workspace/model.ts';
import type { TabView, WorkspaceView } from '../../../live/workspace/views.ts';
import { useCommand } from '../commands/commands.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import type { MenuEntry } from '../components/menu.tsx';
import { Store } from '../components/store.ts';
import { api } from '../server/connection.ts';
import { newTerminals } from './new-tab.tsx';
import { openTab } from './tab-actions.tsx';
import { floatingTab, isFloatingActive, useWorkbench, type Workbench } from './workbench.ts';

export const TAB_DRAG_TYPE = 'application/x-rethread-tab';

export const isDraggingTab = new Store(false);

export async function showTab(id: string): Promise<void> {
  isFloatingActive.value = false;
  if (floatingTab.value === id) floatingTab.value = undefined;
  await api.call('tab.activate', { id });
}

/** Gives the keyboard to a tab that is on screen, and leaves it where it is. */
export async function activatePane(id: string): Promise<void> {
  if (floatingTab.value === id) isFloatingActive.value = true;
  else await showTab(id);
}

/** Its neighbour in the split, or else in the strip, becomes the active tab. */
async function float(workspace: WorkspaceView, id: string): Promise<void> {
  const ids = workspace.layout ? shownTabs(workspace) : workspace.tabs.map((tab) => tab.id);
  const neighbour = ids[ids.indexOf(id) + 1] ?? ids[ids.indexOf(id) - 1];
  floatingTab.value = id;
  if (workspace.activeTab === id && neighbour) await showTab(neighbour);
}

export async function placeTab(id: string, beside: string, side: Side): Promise<void> {
  if (floatingTab.value === id) floatingTab.value = undefined;
  await api.call('tab.split', { id, beside, side });
}

/** Asks what is to go beside a tab that is on screen. */
async function splitFrom(workbench: Workbench, beside: string, side: Side): Promise<void> {
  const { workspace } = workbench;
  const shown = shownTabs(workspace);
  const fresh = [
    { label: 'Shell', run: () => openTab(workspace.worktree, { kind: 'shell', side }) },
    { label: 'Chat', run: () => openTab(workspace.worktree, { kind: 'chat', side }) },
    ...newTerminals(workbench, side),
  ];
  const show = await quickPick({
    title: `Split ${side}`,
    placeholder: side === 'right' ? 'Show what on the right?' : 'Show what below?',
    choices: [
      ...workspace.tabs
        .filter(({ id }) => !shown.includes(id))
        .map(({ id, label }) => ({ label, value: () => placeTab(id, beside, side) })),
      ...fresh.map(({ label, run }) => ({ label, detail: <span className="muted">new</span>, value: run })),
    ],
  });
  if (!show) return;
  await api.call('tab.activate', { id: beside });
  await show();
}

export function arrangingEntries(workbench: Workbench, { id }: TabView): MenuEntry[] {
  const { workspace } = workbench;
  const isShown = shownTabs(workspace).includes(id);
  const split = (side: Side) => () =>
    isShown ? splitFrom(workbench, id, side) : placeTab(id, workspace.activeTab ?? id, side);
  return [
    { label: 'Split right', icon: Columns2, run: split('right') },
    { label: 'Split down', icon: Rows2, run: split('down') },
    isShown &&
      !!workspace.layout && {
        label: 'Remove from split',
        icon: Minimize2,
        run: () => api.call('tab.unsplit', { id }),
      },
    { label: 'Picture-in-picture', icon: PictureInPicture2, run: () => float(workspace, id) },
  ];
}

export function useArrangingCommands(): void {
  const workbench = useWorkbench();
  const { workspace } = workbench;
  const id = workspace.activeTab ?? '';
  const shown = shownTabs(workspace);
  const panes = [...new Set([...shown, floatingTab.use() ?? id])];
  const next = panes[(panes.indexOf(workbench.activeTab?.id ?? id) + 1) % panes.length] ?? id;
  useCommand('splitRight', () => splitFrom(workbench, id, 'right'), id !== '');
  useCommand('splitDown', () => splitFrom(workbench, id, 'down'), id !== '');
  useCommand('nextSplit', () => activatePane(next), panes.length > 1);
  useCommand(
    'unsplit',
    () => api.call('tab.unsplit', { id: workbench.activeTab?.id ?? id }),
    shown.length > 1,
  );
  useCommand(
    'float',
    () => (floatingTab.value ? showTab(floatingTab.value) : float(workspace, id)),
    id !== '',
  );
}
