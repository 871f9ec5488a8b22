import type { WorkspaceView } from '../../../live/workspace/views.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { api } from '../server/connection.ts';
import { StateBadge } from './state-mark.tsx';

export async function showSessionMenu({ tabs }: WorkspaceView): Promise<void> {
  const go = await quickPick({
    title: 'Sessions',
    placeholder: 'Go to a session',
    choices: tabs.map(({ id, label, activity }) => ({
      label,
      detail: <StateBadge state={activity ?? 'active'} />,
      value: () => api.call('tab.activate', { id }),
    })),
  });
  await go?.();
}
