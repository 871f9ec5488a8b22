import type { TabFields } from '../../../live/workspace/model.ts';
import { dismissDialogs } from '../components/ask.tsx';
import { Store } from '../components/store.ts';
import { api } from '../server/connection.ts';
import { openTab } from '../shell/tab-actions.tsx';
import { shownWorktree } from '../shell/workbench.ts';
import { carryOn } from './carry-on.tsx';
import type { Spot } from './spot.ts';

/** The message that the tab of this session is to show. That tab takes it. */
export const wantedSpot = new Store<{ readonly ref: string; readonly spot: Spot } | undefined>(undefined);

/** An editor's chat cannot be restored, so the ways on are shown instead. True if they were. */
async function offeredHandoff(ref: string | null | undefined, open: 'chat' | 'terminal'): Promise<boolean> {
  if (!ref || !(await api.call('continuity.needsHandoff', { ref }))) return false;
  await carryOn({ action: 'resume', ref, open });
  return true;
}

/** In a new tab, or the one that has it already. No agent starts until a message is sent. */
export async function restore(fields: TabFields, spot?: Spot): Promise<void> {
  if (await offeredHandoff(fields.ref, 'chat')) return;
  await openTab(shownWorktree.value, { kind: 'chat', ...fields });
  dismissDialogs();
  wantedSpot.value = spot && fields.ref ? { ref: fields.ref, spot } : undefined;
}

/** The same in the agent's own interface, which starts at once. A chat that has the session gives way. */
export async function restoreInTerminal(ref: string): Promise<void> {
  if (await offeredHandoff(ref, 'terminal')) return;
  const { worktree, tab } = await api.call('tab.open', {
    worktree: shownWorktree.value,
    kind: 'terminal',
    ref,
  });
  shownWorktree.value = worktree;
  dismissDialogs();
  if (tab.kind === 'chat') await api.call('tab.convert', { id: tab.id, kind: 'terminal' });
}
