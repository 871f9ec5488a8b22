import './shell.css';
import { useEffect, useLayoutEffect, useMemo } from 'react';
import { DialogStack } from '../components/dialog-stack.tsx';
import { OfflineNotice } from '../components/offline-notice.tsx';
import { Toasts } from '../components/toast.tsx';
import { useStream } from '../server/hooks.ts';
import { SettingsProblems } from '../settings/hotkeys.tsx';
import { Sidebar } from '../sidebar/sidebar.tsx';
import { useAttention } from '../start/attention.ts';
import { Panes } from './panes.tsx';
import { TabStrip } from './tab-strip.tsx';
import { SidebarToggle, Toolbar } from './toolbar.tsx';
import { useEditor } from './use-editor.ts';
import {
  floatingTab,
  isFloatingActive,
  shownWorktree,
  type Workbench,
  WorkbenchContext,
} from './workbench.ts';

export function App({ caller }: Pick<Workbench, 'caller'>) {
  const worktree = shownWorktree.use();
  const { value: workspace } = useStream('workspace.watch', { worktree }, { keepsLast: true });
  const { value: setup } = useStream('settings.watch', undefined);
  const { value: preferences } = useStream('preferences.watch', undefined);
  const floating = floatingTab.use();
  const activeId = (isFloatingActive.use() && floating) || workspace?.activeTab;
  const workbench = useMemo(() => {
    if (!workspace || !setup || !preferences) return undefined;
    return {
      ...setup,
      caller,
      preferences,
      workspace,
      activeTab: workspace.tabs.find(({ id }) => id === activeId),
    };
  }, [caller, workspace, setup, preferences, activeId]);

  const theme = useEditor(workbench?.workspace.worktree) ?? preferences?.theme;
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme ?? 'system'), [theme]);

  const sessions = useAttention(preferences?.notifies === true, workbench?.activeTab?.ref);
  // A tab can be waiting before its session is listed.
  const waiting = new Set([
    ...(workspace?.tabs ?? []).flatMap(({ activity, ref, id }) =>
      activity === 'waiting' ? (ref ?? id) : [],
    ),
    ...(sessions ?? []).flatMap(({ state, ref }) => (state === 'waiting' ? ref : [])),
  ]).size;
  const title = [workbench?.activeTab?.label, 'Rethread'].filter(Boolean).join(' – ');
  useEffect(() => void (document.title = waiting ? `(${waiting}) ${title}` : title), [title, waiting]);

  if (!workbench) return null;
  return (
    <WorkbenchContext value={workbench}>
      <div className="window">
        <Sidebar />
        <div className="shell">
          <header className="top-bar">
            <h1 className="visually-hidden">Rethread</h1>
            <SidebarToggle />
            <TabStrip />
            <Toolbar />
          </header>
          <main className="shell-main">
            <OfflineNotice />
            <SettingsProblems />
            <Panes />
          </main>
        </div>
      </div>
      <DialogStack isRoot />
      <Toasts />
    </WorkbenchContext>
  );
}
