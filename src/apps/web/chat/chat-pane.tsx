import './chat.css';
import { GitFork, MessagesSquare } from 'lucide-react';
import { useCallback, useEffect, useState } from 'react';
import { quotePattern } from '../../../core/session/find.ts';
import type { Message } from '../../../core/session/model.ts';
import { agentOfRef } from '../../../core/session/refs.ts';
import { boundaryAt, speakerAt } from '../../../live/chat/boundaries.ts';
import { type ChatView, isBusy } from '../../../live/chat/model.ts';
import { Banner, Empty, Spinner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { carryOn } from '../history/carry-on.tsx';
import { wantedSpot } from '../history/restore.ts';
import { viewSession, viewSpot } from '../history/session-view.tsx';
import { api } from '../server/connection.ts';
import { type PaneProps, shortPath, useWorkbench } from '../shell/workbench.ts';
import type { Found } from '../transcript/find-bar.tsx';
import { saveAsNote } from '../transcript/save-as-note.ts';
import { Transcript } from '../transcript/transcript.tsx';
import type { MessageSource } from '../transcript/use-pages.ts';
import { ChatHeader } from './chat-header.tsx';
import { Dock } from './dock.tsx';
import { useChat } from './use-chat.ts';

const PROGRESS = { preparing: 'Preparing agent...', running: 'Working...', waiting: 'Waiting for you' };

function Progress({ state }: Pick<ChatView, 'state'>) {
  const text = state === 'idle' || state === 'failed' ? undefined : PROGRESS[state];
  return (
    <p className="chat-progress row muted" role="status">
      {text && state !== 'waiting' && <Spinner />}
      {text}
    </p>
  );
}

function Start({ view: { agentLabel, kind, cwd, ref, state } }: { readonly view: ChatView }) {
  const folder = shortPath(useWorkbench(), cwd);
  const rights =
    kind === 'chat' ? 'It can read, but cannot edit or run anything,' : 'It can edit files and run commands';
  return (
    <Empty
      icon={MessagesSquare}
      title={ref ? `Carry on with ${agentLabel}` : `New session with ${agentLabel}`}
    >
      <p>
        {ref
          ? 'Rethread has no transcript of this session. The agent restores it when you send.'
          : `${rights} in ${folder}.`}
      </p>
      <Progress state={state} />
    </Empty>
  );
}

/** Says which messages the agent can see. */
function Boundaries({ view, index }: { readonly view: ChatView; readonly index: number }) {
  const { agentLabel, notice, earlierCount, isGone } = view;
  const { reason, ending } = boundaryAt(view, index);
  return (
    <>
      {index === 0 && isGone && (
        <Banner>
          <strong>Local history.</strong> {agentLabel} no longer has this session, and cannot see these
          messages.
        </Banner>
      )}
      {reason && !isGone && (
        <Banner>
          <strong>Local history.</strong> {reason}
        </Banner>
      )}
      {ending && <p className="chat-divider">{ending}</p>}
      {notice && !view.isNew && index === earlierCount + 1 && <Banner tone="warning">{notice}</Banner>}
    </>
  );
}

/** The search hit that the tab was opened for, until a message is sent. One on another branch is shown over the tab. */
function useHit({ id, ref }: PaneProps['tab'], sent: number): Found | undefined {
  const wanted = wantedSpot.use();
  const [found, setFound] = useState<Found & { readonly ref: string; readonly sent: number }>();
  useEffect(() => {
    if (!wanted || wanted.ref !== ref) return;
    wantedSpot.value = undefined;
    const { messageId, quote } = wanted.spot;
    attempt(async () => {
      const place = await api.call('chat.locate', { id, messageId, quote });
      if (place) setFound({ ...place, ref, sent, pattern: quote && quotePattern(quote) });
      else viewSpot(ref, wanted.spot);
    });
  }, [wanted, ref]);
  return found?.ref === ref && found?.sent === sent ? found : undefined;
}

export function ChatPane({ tab, isActive }: PaneProps) {
  const { id } = tab;
  const { chat, error } = useChat(id);
  const [sent, setSent] = useState(0);
  const hit = useHit(tab, sent);
  const actionsOf = useCallback(
    (_message: Message, index: number) => {
      const run = async () => carryOn({ action: 'fork', ...(await api.call('chat.placeOf', { id, index })) });
      return [
        { label: 'Fork from here', icon: GitFork, run },
        saveAsNote(() => api.call('memory.saveFromChat', { id, index })),
      ];
    },
    [id],
  );
  const agent = agentOfRef(tab.ref ?? '');
  const onOpenSubagent = useCallback((subagent: string) => viewSession(`${agent}:${subagent}`), [agent]);
  if (!chat) return error ? <Banner tone="danger">{error}</Banner> : null;
  const { view, live } = chat;

  const source: MessageSource = {
    length: view.earlierCount,
    stamp: view.stamp,
    load: (start, end) => api.call('chat.page', { id, start, end }),
    runs: async () => {
      const edges = view.gaps.flatMap(({ start, end }) => [start, end]);
      const runs = await api.call('chat.runs', { id });
      // Where local history starts or ends must stay in sight.
      return runs.filter(({ start, end }) => !edges.some((edge) => edge > start && edge < end));
    },
    find: (text, onFound) => api.subscribe('chat.find', { id, text }, onFound),
  };
  return (
    <div className="chat">
      <ChatHeader tab={tab} view={view} />
      {error && <Banner tone="danger">{error}</Banner>}
      {view.earlierCount + live.length === 0 ? (
        <Start view={view} />
      ) : (
        <Transcript
          name={tab.id}
          source={source}
          live={live}
          isWriting={isBusy(view.state)}
          startAt={hit}
          followKey={sent}
          agentLabel={view.agentLabel}
          cwd={view.cwd}
          labelAt={(index) => speakerAt(view, index)}
          actionsOf={actionsOf}
          onOpenSubagent={onOpenSubagent}
          before={(index) => <Boundaries view={view} index={index} />}
        >
          <Progress state={view.state} />
        </Transcript>
      )}
      <Dock tab={tab} chat={chat} isActive={isActive} onSend={() => setSent(sent + 1)} />
    </div>
  );
}
