import type { Side } from '../../../live/workspace/layout.ts';
import { isBusy, type TabFields, type TabKind } from '../../../live/workspace/model.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { confirm } from '../components/ask.tsx';
import { api } from '../server/connection.ts';
import { shownWorktree } from './workbench.ts';

/** Opens a tab, or goes to the one that has the session already. */
export async function openTab(
  worktree: string,
  fields: TabFields & { kind: TabKind; side?: Side },
): Promise<void> {
  shownWorktree.value = (await api.call('tab.open', { worktree, ...fields })).worktree;
}

/** Asks before a running session is closed, replaced or deleted. `goOn` ends "Stop and …". */
export const mayStop = (title: string, goOn: string): Promise<boolean> =>
  confirm({
    title: 'This session is still running',
    body: <p>The agent has not finished with “{title}”. What it has written so far is kept.</p>,
    cancel: 'Stay',
    action: `Stop and ${goOn}`,
    tone: 'danger',
  });

export async function closeTab({ id, label, activity }: TabView): Promise<void> {
  const stop = isBusy(activity);
  if (!stop || (await mayStop(label, 'close'))) await api.call('tab.close', { id, stop });
}

/** Carries on with its session in the other kind of tab. */
export async function convertTab({ id, kind, label, activity }: TabView): Promise<void> {
  const stop = isBusy(activity);
  if (!stop || (await mayStop(label, 'switch')))
    await api.call('tab.convert', { id, kind: kind === 'chat' ? 'terminal' : 'chat', stop });
}

export async function renameTab({ id }: TabView, title: string): Promise<void> {
  await api.call('tab.rename', { id, title });
}
