import { ageOf, displayTitle } from '../../../core/session/labels.ts';
import type { WorkspaceView } from '../../../live/workspace/views.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { restore } from '../history/restore.ts';
import { api } from '../server/connection.ts';
import { StateBadge } from './state-mark.tsx';

const RECENT = 30;

/** The open tabs, and then this worktree's latest sessions. */
export async function showSessionMenu({ tabs, worktree }: WorkspaceView): Promise<void> {
  const recent = await api.call('history.list', { limit: RECENT, within: worktree });
  const go = await quickPick({
    title: 'Sessions',
    placeholder: 'Go to a session',
    choices: [
      ...tabs.map(({ id, label, activity }) => ({
        label,
        detail: <StateBadge state={activity ?? 'active'} />,
        value: () => api.call('tab.activate', { id }),
      })),
      ...recent
        .filter(({ ref }) => !tabs.some((tab) => tab.ref === ref))
        .map((session) => ({
          label: displayTitle(session),
          detail: <span className="muted">{ageOf(session.updatedAt)}</span>,
          value: () => restore({ ref: session.ref }),
        })),
    ],
  });
  await go?.();
}
