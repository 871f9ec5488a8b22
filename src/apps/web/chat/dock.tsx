// Everything under the transcript: what needs the user's attention, and the composer.
import { useEffect, useState } from 'react';
import type { AttachSelection } from '../../../core/continuity/attach.ts';
import { type ChatView, commandIn, draftWithUnsent, isBusy, isTurnedBack } from '../../../live/chat/model.ts';
import { SHARED_COMMANDS } from '../../slash/commands.ts';
import { carriedOf } from '../../slash/context.ts';
import { commandFor, textForAgent } from '../../slash/typing.ts';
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
import { slashHost } from './slash-host.tsx';

interface DockProps extends Omit<PaneProps, 'isShown'> {
  readonly view: ChatView;
  readonly onSend: () => void;
}

export function Dock({ tab, view, isActive, onSend }: DockProps) {
  const { id } = tab;
  const [draft, setDraft] = useDraft(tab);
  const [memory, setMemory] = useState<AttachSelection>('none');
  const [sent, setSent] = useState<string>();
  const [isWanted, setIsWanted] = useState(false);
  const { value: agents = [] } = useCall(
    'chat.agents',
    isActive && view.state !== 'preparing' ? undefined : null,
  );
  const [showsPack, setShowsPack] = useState(false);
  const followed = usePack(id, isActive && (showsPack || !isBusy(view.state)));
  const { pack, isLoaded, reload: reloadPack } = followed;
  const text = textForAgent(draft, SHARED_COMMANDS);
  const isCommand = commandIn(text) !== undefined;
  const attached = view.showsMemoryPicker ? memory : 'none';

  async function submit(): Promise<void> {
    const command = commandFor(draft, SHARED_COMMANDS);
    if (!command) return setIsWanted(true);
    setDraft('');
    await command(slashHost({ id, view, reloadPack, showContext: () => setShowsPack(true) })).catch(
      (error: unknown) => {
        setDraft(draft);
        throw error;
      },
    );
  }

  async function send(): Promise<void> {
    onSend();
    setSent(undefined);
    const outgoing = { id, text, memory: attached, pack: carriedOf(pack) };
    if (!(await api.call('chat.send', outgoing))) return;
    setDraft('');
    setMemory('none');
    setSent(draft);
  }

  // The server gives the draft back too, but this window's clearing of it may reach the server later.
  const unsent = sent && isTurnedBack(view, textForAgent(sent, SHARED_COMMANDS)) ? sent : undefined;
  useEffect(() => {
    if (unsent === undefined) return;
    setDraft(draftWithUnsent(unsent, draft));
    setSent(undefined);
  }, [unsent]);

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
        onSend={() => attempt(submit)}
        extra={
          (pack || showsPack) &&
          !isCommand && (
            <PackButton
              id={id}
              view={view}
              followed={followed}
              memory={attached}
              forgetEarlier={() => setMemory('none')}
              isOpen={showsPack}
              setIsOpen={setShowsPack}
            />
          )
        }
      >
        <Controls tab={tab} view={view} agents={agents} />
      </Composer>
    </div>
  );
}
