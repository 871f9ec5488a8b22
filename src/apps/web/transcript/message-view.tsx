import { memo } from 'react';
import './message.css';
import { BRANCH_LABELS } from '../../../core/session/labels.ts';
import { type Message, textOf } from '../../../core/session/model.ts';
import { UNRECORDED } from '../../../live/chat/boundaries.ts';
import { Boundary } from '../components/boundary.tsx';
import { IconButton } from '../components/button.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import type { Action } from '../components/menu.tsx';
import { Badge } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { PartView } from './parts.tsx';

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export interface MessageOptions {
  readonly agentLabel: string;
  /** The session's folder. Paths in it are shown without it. */
  readonly cwd?: string | null;
  /** Buttons beside a message that has text, such as "Fork from here". */
  readonly actionsOf?: (
    message: Message,
    index: number,
  ) => readonly (Action & Required<Pick<Action, 'icon'>>)[];
  /** Takes the subagent's id. */
  readonly onOpenSubagent?: (id: string) => void;
}

interface MessageProps extends MessageOptions {
  readonly message: Message;
  readonly index: number;
  /** Whoever spoke last is not named again. */
  readonly previous?: Message;
}

export const MessageView = memo(
  ({ message, index, previous, agentLabel, cwd, actionsOf, onOpenSubagent }: MessageProps) => {
    const { role, parts, time, branch } = message;
    const text = textOf(parts);
    const speaker = { user: 'You', assistant: message.author ?? agentLabel, system: 'Note' }[role];
    const isNamed =
      previous?.branch !== branch ||
      (role === 'user'
        ? text !== '' || parts[0]?.type === 'plan'
        : role === 'assistant' && previous?.role !== role);
    return (
      <article
        className="message"
        data-role={role}
        data-branch={branch}
        data-has-text={text !== ''}
        aria-label={speaker}
      >
        {isNamed && (
          <div className="message-heading row">
            <strong>{speaker}</strong>
            {time && <time dateTime={time}>{TIME.format(new Date(time))}</time>}
            {branch && <Badge tone="warning">{BRANCH_LABELS[branch]}</Badge>}
          </div>
        )}
        {message.localOnly && !previous?.localOnly && text !== '' && <p className="aside">{UNRECORDED}</p>}
        <div className="message-body">
          <Boundary>
            {parts.map((part, at) => (
              <PartView
                key={at}
                part={part}
                cwd={cwd}
                isTyped={role === 'user'}
                onOpenSubagent={onOpenSubagent}
              />
            ))}
          </Boundary>
          {text && (
            <div className="message-actions">
              <CopyButton text={text} label="Copy message" />
              {actionsOf?.(message, index).map(({ label, icon, run }) => (
                <IconButton key={label} icon={icon} label={label} onClick={() => attempt(run)} />
              ))}
            </div>
          )}
        </div>
      </article>
    );
  },
);
