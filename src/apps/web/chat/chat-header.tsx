import { Ellipsis, ListOrdered, RotateCcw } from 'lucide-react';
import { type ChatView, isBusy } from '../../../live/chat/model.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { IconButton } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { sessionEntries } from '../history/actions.ts';
import { FindButton, SessionLinks, viewOutline } from '../history/session-view.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { mayStop } from '../shell/tab-actions.tsx';
import { shortPath, useWorkbench } from '../shell/workbench.ts';

/** Whether the session may be replaced. A run is stopped for that only if the user agrees. */
export async function stopFirst({ id, label }: TabView, { state }: ChatView, goOn: string): Promise<boolean> {
  if (!isBusy(state)) return true;
  if (!(await mayStop(label, goOn))) return false;
  await api.call('chat.stop', { id });
  return true;
}

/** Shown once the tab has a session. */
export function ChatHeader({ tab, view }: { readonly tab: TabView; readonly view: ChatView }) {
  const workbench = useWorkbench();
  const { value: kin } = useStream('session.watch', tab.ref ? { ref: tab.ref } : null);
  if (!tab.ref) return null;
  const startOver = {
    label: 'Start over in this tab',
    icon: RotateCcw,
    isDisabled: view.isNew,
    run: async () => (await stopFirst(tab, view, 'start over')) && api.call('chat.startOver', { id: tab.id }),
  };
  return (
    <div className="chat-header row">
      <span className="truncate muted" title={view.cwd}>
        {shortPath(workbench, view.cwd)}
      </span>
      <div className="grow">{kin && <SessionLinks {...kin} />}</div>
      <div className="session-buttons">
        {kin && (
          <IconButton icon={ListOrdered} label="Outline" onClick={() => viewOutline(kin.session.ref)} />
        )}
        <FindButton />
        <Menu
          entries={[startOver, ...(kin ? (['separator', ...sessionEntries(kin.session)] as const) : [])]}
          trigger={<IconButton icon={Ellipsis} label="Session actions" />}
        />
      </div>
    </div>
  );
}
