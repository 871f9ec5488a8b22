import { FileClock, Pencil, Trash2, X } from 'lucide-react';
import type { TabView } from '../../../live/workspace/views.ts';
import { useKeyLabels } from '../commands/commands.ts';
import type { MenuEntry } from '../components/menu.tsx';
import { outgoingEntries } from '../history/actions.ts';
import { deleteSessions } from '../history/organise.tsx';
import { viewSession } from '../history/session-view.tsx';
import { arrangingEntries } from './arranging.tsx';
import { KIND_ICONS } from './state-mark.tsx';
import { closeTab, convertTab } from './tab-actions.tsx';
import { useWorkbench } from './workbench.ts';

export function useTabMenu(tab: TabView | undefined, rename: () => void): MenuEntry[] {
  const workbench = useWorkbench();
  const labelOf = useKeyLabels();
  if (!tab) return [];
  const { formerRef } = tab;
  return [
    // After the menu has handed the focus back.
    {
      label: 'Rename',
      icon: Pencil,
      hint: labelOf('renameTab'),
      run: () => setTimeout(rename, 50),
    },
    ...arrangingEntries(workbench, tab),
    (!!tab.ref || !!formerRef) && 'separator',
    !!tab.ref &&
      (tab.kind === 'chat'
        ? { label: 'Carry on in a terminal', icon: KIND_ICONS.terminal, run: () => convertTab(tab) }
        : { label: 'Carry on in a chat', icon: KIND_ICONS.chat, run: () => convertTab(tab) }),
    !!formerRef && {
      label: 'View the earlier session',
      icon: FileClock,
      run: () => viewSession(formerRef),
    },
    ...(tab.ref ? outgoingEntries(tab.ref) : []),
    'separator',
    { label: 'Close tab', icon: X, hint: labelOf('closeTab'), run: () => closeTab(tab) },
    // A tab without a session has nothing else to delete.
    {
      label: 'Delete…',
      icon: Trash2,
      isDangerous: true,
      run: () => (tab.ref ? deleteSessions([tab.ref]) : closeTab(tab)),
    },
  ];
}
