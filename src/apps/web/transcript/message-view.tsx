import { memo, type ReactElement, type ReactNode } from 'react';
import './message.css';
import { BRANCH_LABELS } from '../../../core/session/labels.ts';
import { type Message, type Part, textOf } from '../../../core/session/model.ts';
import { toolRuns } from '../../../core/session/tool-runs.ts';
import { UNRECORDED } from '../../../live/chat/boundaries.ts';
import { Boundary } from '../components/boundary.tsx';
import { IconButton } from '../components/button.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import type { Action } from '../components/menu.tsx';
import { Badge } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { Sought } from './clipped.tsx';
import type { Found } from './find-bar.tsx';
import { RunLine, useFold } from './fold.tsx';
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

interface HeadingProps extends Pick<MessageOptions, 'agentLabel'> {
  readonly message: Message;
  /** Whoever spoke last is not named again. */
  readonly previous?: Message;
}

interface MessageProps extends MessageOptions, HeadingProps {
  readonly index: number;
  /** Set if the match is in this message. */
  readonly found?: Found;
  /** It is in a run of tool calls, which has the heading and is the fold. */
  readonly isInRun?: boolean;
}

const speakerOf = ({ role, author }: Message, agentLabel: string) =>
  ({ user: 'You', assistant: author ?? agentLabel, system: 'Note' })[role];

export function MessageHeading({ message, previous, agentLabel }: HeadingProps) {
  const { role, parts, time, branch } = message;
  const isNamed =
    previous?.branch !== branch ||
    (role === 'user'
      ? textOf(parts) !== '' || parts[0]?.type === 'plan'
      : role === 'assistant' && previous?.role !== role);
  if (!isNamed) return null;
  return (
    <div className="message-heading row">
      <strong>{speakerOf(message, agentLabel)}</strong>
      {time && <time dateTime={time}>{TIME.format(new Date(time))}</time>}
      {branch && <Badge tone="warning">{BRANCH_LABELS[branch]}</Badge>}
    </div>
  );
}

interface PartRunProps {
  readonly calls: number;
  readonly parts: readonly Part[];
  readonly found?: Found;
  readonly children: ReactNode;
}

function PartRun({ found, children, ...run }: PartRunProps) {
  const [isOpen, toggle] = useFold(found);
  return (
    <>
      <RunLine {...run} isOpen={isOpen} onToggle={toggle} />
      {isOpen && <div className="in-run message-body">{children}</div>}
    </>
  );
}

const callsOf = ({ type }: Part) => (type === 'tool' ? 1 : type === 'reasoning' ? 0 : undefined);

/** Some agents record a whole turn as one message, so its parts can have runs of their own. */
function withRunsFolded(
  views: readonly ReactElement[],
  parts: readonly Part[],
  found?: Found,
): ReactElement[] {
  const folded = [...views];
  for (const { start, end, calls } of toolRuns(parts, callsOf).reverse()) {
    const isInside = found?.part !== undefined && found.part >= start && found.part < end;
    folded.splice(
      start,
      end - start,
      <PartRun
        key={`run ${start}`}
        calls={calls}
        parts={parts.slice(start, end)}
        found={isInside ? found : undefined}
      >
        {views.slice(start, end)}
      </PartRun>,
    );
  }
  return folded;
}

export const MessageView = memo(
  ({
    message,
    index,
    previous,
    found,
    isInRun,
    agentLabel,
    cwd,
    actionsOf,
    onOpenSubagent,
  }: MessageProps) => {
    const { role, parts, branch } = message;
    const text = textOf(parts);
    const views = parts.map((part, at) => (
      <div key={at} className="part" data-is-sought={found?.part === at}>
        <Sought value={found?.part === at ? found : undefined}>
          <PartView part={part} cwd={cwd} isTyped={role === 'user'} onOpenSubagent={onOpenSubagent} />
        </Sought>
      </div>
    ));
    return (
      <article
        className={isInRun ? 'message in-run' : 'message'}
        data-role={role}
        data-branch={branch}
        data-has-text={text !== ''}
        aria-label={speakerOf(message, agentLabel)}
      >
        {!isInRun && <MessageHeading message={message} previous={previous} agentLabel={agentLabel} />}
        {message.localOnly && !previous?.localOnly && text !== '' && <p className="aside">{UNRECORDED}</p>}
        <div className="message-body">
          <Boundary>{isInRun ? views : withRunsFolded(views, parts, found)}</Boundary>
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
