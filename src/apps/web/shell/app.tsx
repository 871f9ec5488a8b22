import './shell.css';
import { useEffect, useLayoutEffect, useMemo, useState } from 'react';
import type { Output } from '../../client/client.ts';
import { DialogStack } from '../components/dialog-stack.tsx';
import { Banner } from '../components/notices.tsx';
import { Toasts } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { Sidebar } from '../sidebar/sidebar.tsx';
import { useAttention } from '../start/attention.ts';
import { Panes } from './panes.tsx';
import { TabStrip } from './tab-strip.tsx';
import { SidebarToggle, Toolbar } from './toolbar.tsx';
import { useEditor } from './use-editor.ts';
import { shownWorktree, WorkbenchContext } from './workbench.ts';

export function App({ caller }: { readonly caller: Output<'server.caller'> }) {
  const worktree = shownWorktree.use();
  const { value: workspace } = useStream('workspace.watch', { worktree });
  const { value: setup } = useStream('settings.watch', undefined);
  const { value: preferences } = useStream('preferences.watch', undefined);
  const workbench = useMemo(() => {
    if (!workspace || !setup || !preferences) return undefined;
    return {
      ...setup,
      caller,
      preferences,
      workspace,
      activeTab: workspace.tabs.find(({ id }) => id === workspace.activeTab),
    };
  }, [caller, workspace, setup, preferences]);

  const [isOffline, setIsOffline] = useState(false);
  useEffect(() => void api.closed.then(() => setIsOffline(true)), []);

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
            {isOffline && (
              <Banner tone="danger">
                The server has stopped. Run <code>rethread ui</code> to carry on; your tabs are kept.
              </Banner>
            )}
            {workbench.problem && <Banner tone="warning">{workbench.problem}</Banner>}
            <Panes />
          </main>
        </div>
      </div>
      <DialogStack isRoot />
      <Toasts />
    </WorkbenchContext>
  );
}
