import { useState } from 'react';
import { memoryAhead } from '../../../live/chat/boundaries.ts';
import type { Consent, Problem } from '../../../live/chat/model.ts';
import { Button } from '../components/button.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import type { ChatProps } from './use-chat.ts';

const ADVICE = {
  install: 'Install it with this command, and then send your message:',
  'sign-in': 'Run this in a terminal, and then send your message again:',
  error: '',
};

export function ProblemNote({ problem: { kind, message, command } }: { readonly problem: Problem }) {
  return (
    <Banner tone={kind === 'error' ? 'danger' : 'warning'}>
      <p className="chat-lines">
        {message} {command && ADVICE[kind]}
      </p>
      {command && (
        <div className="chat-command row">
          <code className="grow">{command}</code>
          <CopyButton text={command} label="Copy the command" />
        </div>
      )}
    </Banner>
  );
}

interface ConsentProps extends Pick<ChatProps, 'id'> {
  readonly consent: Consent;
  /** The message that waited can be sent now. */
  readonly onReady: () => void;
}

export function ConsentNote({ id, consent: { reason, offers }, onReady }: ConsentProps) {
  const [isWorking, setIsWorking] = useState(false);
  async function take(index: number): Promise<void> {
    setIsWorking(true);
    if (await api.call('chat.takeOffer', { id, index }).finally(() => setIsWorking(false))) onReady();
  }
  return (
    <Banner tone="warning">
      <p>
        <strong>Your message was not sent.</strong> {reason}
      </p>
      <div className="chat-buttons">
        {offers.map((label, index) => (
          <Button
            key={label}
            className="wrapping"
            tone={index === 0 ? 'primary' : 'normal'}
            disabled={isWorking}
            onClick={() => attempt(() => take(index))}
          >
            {label}
          </Button>
        ))}
        <Button
          className="wrapping"
          disabled={isWorking}
          onClick={() => attempt(() => api.call('chat.startOver', { id }))}
        >
          Start over without it
        </Button>
      </div>
    </Banner>
  );
}

export function MemoryNote({ id, view }: ChatProps) {
  const ahead = memoryAhead(view);
  if (!ahead || view.state === 'preparing' || view.consent) return null;
  const goBack = () => attempt(() => api.call('chat.startOver', { id, startsOver: false }));
  return <Banner actions={view.canGoBack && <Button onClick={goBack}>Go back</Button>}>{ahead}</Banner>;
}
