// Everything under the transcript: what needs the user's attention, and the composer.
import { useEffect, useState } from 'react';
import type { AttachSelection } from '../../../core/continuity/attach.ts';
import { type ChatView, commandIn, isBusy } from '../../../live/chat/model.ts';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useCall } from '../server/hooks.ts';
import { useDraft } from '../shell/use-draft.ts';
import type { PaneProps } from '../shell/workbench.ts';
import { ChangedFiles } from './attachments.tsx';
import { Composer } from './composer.tsx';
import { PackButton, usePack } from './context-pack.tsx';
import { Controls } from './controls.tsx';
import { MemoryPicker } from './memory-picker.tsx';
import { ConsentNote, MemoryNote, ProblemNote } from './notes.tsx';
import { RequestCard } from './request-card.tsx';

interface DockProps extends PaneProps {
  readonly view: ChatView;
  readonly onSend: () => void;
}

export function Dock({ tab, view, isActive, onSend }: DockProps) {
  const { id } = tab;
  const [draft, setDraft] = useDraft(tab);
  const [memory, setMemory] = useState<AttachSelection>('none');
  const [isWanted, setIsWanted] = useState(false);
  const { value: agents = [] } = useCall(
    'chat.agents',
    isActive && view.state !== 'preparing' ? undefined : null,
  );
  const { pack, isLoaded } = usePack(id, isActive && !isBusy(view.state));
  const isCommand = commandIn(draft) !== undefined;

  async function send(): Promise<void> {
    onSend();
    const items = pack?.items.filter(({ isOn }) => isOn).map(({ label, text }) => ({ label, text }));
    const outgoing = { id, text: draft, memory: view.showsMemoryPicker ? memory : 'none', pack: items };
    if (!(await api.call('chat.send', outgoing))) return;
    setDraft('');
    setMemory('none');
  }

  // A message waits for the pack, so that one sent quickly carries it too.
  useEffect(() => {
    if (!isWanted || !isLoaded) return;
    setIsWanted(false);
    attempt(send);
  }, [isWanted, isLoaded]);

  const [request] = view.requests;
  const problem = view.problem ?? agents.find(({ name }) => name === view.profile)?.problem;
  return (
    <div className="chat-dock">
      <div className="chat-notes">
        {request && <RequestCard key={request.id} id={id} request={request} agentLabel={view.agentLabel} />}
        {problem && <ProblemNote problem={problem} />}
        {view.consent && (
          <ConsentNote id={id} consent={view.consent} onReady={() => setIsWanted(draft.trim() !== '')} />
        )}
        {view.isNew && view.notice && <Banner tone="warning">{view.notice}</Banner>}
        <MemoryNote id={id} view={view} />
        <ChangedFiles id={id} view={view} />
        {view.showsMemoryPicker && !isBusy(view.state) && !isCommand && (
          <MemoryPicker id={id} selection={memory} onChange={setMemory} />
        )}
      </div>
      <Composer
        id={id}
        view={view}
        isActive={isActive}
        draft={draft}
        onDraft={setDraft}
        onSend={() => setIsWanted(true)}
        extra={pack && !isCommand && <PackButton id={id} pack={pack} />}
      >
        <Controls tab={tab} view={view} agents={agents} />
      </Composer>
    </div>
  );
}
