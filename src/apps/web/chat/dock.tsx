// Everything under the transcript: what needs the user's attention, and the composer.
import { useEffect, useMemo, useRef, useState } from 'react';
import { isAgentCommand, isBusy } from '../../../live/chat/model.ts';
import type { FollowedChat } from '../../chat/followed-chat.ts';
import { Sender } from '../../chat/sender.ts';
import { SHARED_COMMANDS } from '../../slash/commands.ts';
import { textForAgent } from '../../slash/typing.ts';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { DeletedBanner } from '../history/deleted.tsx';
import { useStream } from '../server/hooks.ts';
import { useDraft } from '../shell/use-draft.ts';
import type { PaneProps } from '../shell/workbench.ts';
import { ChangedFiles } from './attachments.tsx';
import { ConsentBanner, ContinuityBanner, FailureBanner, SendingBanner } from './banners.tsx';
import { Composer } from './composer.tsx';
import { PackButton } from './context-pack.tsx';
import { Controls } from './controls.tsx';
import { MessagePicker } from './message-picker.tsx';
import { RequestCard } from './request-card.tsx';
import { slashHost } from './slash-host.tsx';

interface DockProps extends Omit<PaneProps, 'isShown'> {
  readonly chat: FollowedChat;
  readonly onSend: () => void;
}

function useSender(chat: FollowedChat, draft: string, setDraft: (text: string) => void) {
  // The sender reads the draft between renders too.
  const latest = useRef(draft);
  latest.current = draft;
  const sender = useMemo(() => {
    const set = (text: string) => setDraft((latest.current = text));
    return new Sender(chat, { get: () => latest.current, set }, SHARED_COMMANDS);
  }, [chat]);
  useEffect(() => sender.followReturns(), [sender]);
  return sender;
}

export function Dock({ tab, chat, isActive, onSend }: DockProps) {
  const { id, view, pack } = chat;
  const [draft, setDraft] = useDraft(tab);
  const sender = useSender(chat, draft, setDraft);
  const { value: agents = [] } = useStream('chat.watchAgents', isActive ? undefined : null);
  const [showsPack, setShowsPack] = useState(false);
  const packUse = !isActive ? 'none' : showsPack ? 'showing' : 'sending';
  useEffect(() => chat.wantPack(packUse), [chat, packUse]);
  const isCommand = sender.hasCommand || isAgentCommand(textForAgent(draft, SHARED_COMMANDS), view.commands);

  function retry(): Promise<void> {
    onSend();
    return sender.retry();
  }

  function submit(): Promise<void> {
    if (!sender.hasCommand) onSend();
    const showContext = () => setShowsPack(true);
    return sender.submit(slashHost({ id, view, retry, showContext, reloadPack: () => pack.reload() }));
  }

  const [request] = view.requests;
  const missing = agents.find(({ name }) => name === view.profile)?.problem;
  // The advice to install an agent holds only until it is installed.
  const problem = view.problem?.kind === 'install' ? missing : (view.problem ?? missing);
  return (
    <div className="chat-dock">
      <div className="chat-notes">
        {request && <RequestCard key={request.id} id={id} request={request} agentLabel={view.agentLabel} />}
        {view.earlierCount === 0 && <DeletedBanner tab={tab} />}
        <SendingBanner view={view} />
        <FailureBanner view={view} problem={problem} onRetry={() => attempt(retry)} />
        {view.consent && (
          <ConsentBanner id={id} consent={view.consent} onTake={(index) => sender.takeOffer(index)} />
        )}
        {view.isNew && view.notice && <Banner tone="warning">{view.notice}</Banner>}
        <ContinuityBanner id={id} view={view} />
        <ChangedFiles id={id} view={view} />
        {view.showsMessagePicker && !isBusy(view.state) && !isCommand && (
          <MessagePicker id={id} view={view} />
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
          (pack.value || showsPack) &&
          !isCommand && <PackButton chat={chat} isOpen={showsPack} setIsOpen={setShowsPack} />
        }
      >
        <Controls tab={tab} view={view} agents={agents} />
      </Composer>
    </div>
  );
}
