import { useState } from 'react';
import { continuityAhead } from '../../../live/chat/boundaries.ts';
import { type Consent, isBusy, type Problem } from '../../../live/chat/model.ts';
import { Button } from '../components/button.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import type { ChatProps } from './use-chat.ts';

const SHOWN_LENGTH = 300;
const ADVICE = {
  install: 'Install it with this command, and then send your message:',
  'sign-in': 'Run this in a terminal, and then send your message again:',
  error: '',
};

/** The message that has left the composer, while the agent starts. */
export function SendingBanner({ view: { sending } }: Pick<ChatProps, 'view'>) {
  return sending === undefined ? null : (
    <p className="chat-sending muted truncate">Sending: {sending.slice(0, SHOWN_LENGTH)}</p>
  );
}

interface FailureProps extends Pick<ChatProps, 'view'> {
  /** Absent where the transcript gives the cause. */
  readonly problem?: Problem;
  readonly onRetry: () => void;
}

export function FailureBanner({ view: { failedText, state, consent }, problem, onRetry }: FailureProps) {
  const canRetry = failedText !== undefined && !isBusy(state) && !consent;
  if (!problem && !canRetry) return null;
  const { kind, message, command } = problem ?? { kind: 'error', message: 'The last message failed.' };
  return (
    <Banner
      tone={kind === 'error' ? 'danger' : 'warning'}
      actions={canRetry && <Button onClick={onRetry}>Retry</Button>}
    >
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
  readonly onTake: (index: number) => Promise<void>;
}

export function ConsentBanner({ id, consent: { reason, offers }, onTake }: ConsentProps) {
  const [isWorking, setIsWorking] = useState(false);
  async function take(index: number): Promise<void> {
    setIsWorking(true);
    await onTake(index).finally(() => setIsWorking(false));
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

export function ContinuityBanner({ id, view }: ChatProps) {
  const ahead = continuityAhead(view);
  if (!ahead || view.state === 'preparing' || view.consent) return null;
  const goBack = () => attempt(() => api.call('chat.startOver', { id, startsOver: false }));
  return <Banner actions={view.canGoBack && <Button onClick={goBack}>Go back</Button>}>{ahead}</Banner>;
}
