// The ways back for a session that was deleted while its agent still has it.
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { agoOf } from '../../../core/session/labels.ts';
import { agentOfRef, idOfRef } from '../../../core/session/refs.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty } from '../components/notices.tsx';
import { attempt, toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useCall, useStream } from '../server/hooks.ts';
import { agentLabel, shortPath, useWorkbench } from '../shell/workbench.ts';
import { restore } from './restore.ts';

const SHOWN_SESSIONS = 200;
/** Each title costs a read of the agent's file. */
const TITLED_SESSIONS = 500;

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
  const { value: titles } = useCall(
    'history.removedTitles',
    refs ? { refs: refs.slice(-TITLED_SESSIONS) } : null,
  );
  const [text, setText] = useState('');
  if (!refs) return error && <Banner tone="danger">{error}</Banner>;
  if (refs.length === 0) return <Empty icon={Trash2} title="No deleted sessions" />;
  const shown = refs
    .map((ref) => ({ ref, ...titles?.[ref] }))
    .filter(({ ref, title = '', cwd = '' }) =>
      `${ref} ${title} ${cwd}`.toLowerCase().includes(text.trim().toLowerCase()),
    )
    .sort((one, other) => (other.updatedAt ?? '').localeCompare(one.updatedAt ?? ''));
  return (
    <>
      <p className="muted">A session has a title here, and can be re-added, while its agent has it.</p>
      <input
        className="input"
        aria-label="Filter"
        placeholder="Filter by title, folder or id"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <ul className="deletion-list" aria-label="Deleted sessions">
        {shown.slice(0, SHOWN_SESSIONS).map(({ ref, title, cwd, updatedAt }) => (
          <li key={ref}>
            <div className="row">
              <span className="agent-badge">{agentLabel(workbench, agentOfRef(ref))}</span>
              <div className="grow" title={ref}>
                <p className="session-title">{title ?? <code>{idOfRef(ref)}</code>}</p>
                {updatedAt && (
                  <p className="muted truncate">
                    {agoOf(updatedAt)}
                    {cwd && ` · ${shortPath(workbench, cwd)}`}
                  </p>
                )}
              </div>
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
