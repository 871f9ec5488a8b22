// The ways back for a session that was deleted while its agent still has it.
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { agentOfRef, idOfRef } from '../../../core/session/refs.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty } from '../components/notices.tsx';
import { attempt, toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { agentLabel, useWorkbench } from '../shell/workbench.ts';
import { restore } from './restore.ts';

const SHOWN_SESSIONS = 200;

function ReaddButton({
  sessionRef: ref,
  onBack,
}: {
  readonly sessionRef: string;
  readonly onBack?: () => unknown;
}) {
  const [isWorking, setIsWorking] = useState(false);
  async function readd(): Promise<void> {
    setIsWorking(true);
    const { title } = await api.call('session.readd', { ref }).finally(() => setIsWorking(false));
    toast(`Back in the history: ${title}`);
    await onBack?.();
  }
  return (
    <Button disabled={isWorking} onClick={() => attempt(readd)}>
      Re-add
    </Button>
  );
}

/** In the tab that showed it. Re-adding opens the session in its place. */
export function DeletedBanner({ tab, actions }: { readonly tab: TabView; readonly actions?: ReactNode }) {
  const { id, deletedRef: ref, draft } = tab;
  if (!ref) return null;
  async function reopen(): Promise<void> {
    await restore({ ref, draft });
    await api.call('tab.close', { id });
  }
  return (
    <Banner
      actions={
        <>
          <ReaddButton sessionRef={ref} onBack={reopen} />
          {actions}
        </>
      }
    >
      This tab’s session was deleted from Rethread. It can be re-added while its agent has it.
    </Banner>
  );
}

function DeletedList() {
  const workbench = useWorkbench();
  const { value: refs, error } = useStream('history.removedRefs', undefined);
  const [text, setText] = useState('');
  if (!refs) return error && <Banner tone="danger">{error}</Banner>;
  if (refs.length === 0) return <Empty icon={Trash2} title="No deleted sessions" />;
  const shown = refs.filter((ref) => ref.includes(text.trim())).reverse();
  return (
    <>
      <p className="muted">
        Rethread has only their ids, with the last deleted first. One can be re-added while its agent has it.
      </p>
      <input
        className="input"
        aria-label="Filter by id"
        placeholder="Filter by id"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <ul className="deletion-list" aria-label="Deleted sessions">
        {shown.slice(0, SHOWN_SESSIONS).map((ref) => (
          <li key={ref}>
            <div className="row">
              <span className="agent-badge">{agentLabel(workbench, agentOfRef(ref))}</span>
              <code className="grow truncate" title={ref}>
                {idOfRef(ref)}
              </code>
              <ReaddButton sessionRef={ref} />
            </div>
          </li>
        ))}
        {shown.length > SHOWN_SESSIONS && <li className="muted">and {shown.length - SHOWN_SESSIONS} more</li>}
      </ul>
    </>
  );
}

export const showDeleted = (): Promise<unknown> =>
  ask((answer) => (
    <Dialog title="Deleted sessions" onClose={() => answer()}>
      <div className="dialog-body stack">
        <DeletedList />
      </div>
    </Dialog>
  ));
