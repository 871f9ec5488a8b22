import './review.css';
import { CalendarDays } from 'lucide-react';
import { Fragment, useState } from 'react';
import type { LogEntry } from '../../../core/history/log/log.ts';
import {
  dayLabel,
  entryFacts,
  linesOfEntry,
  logMarkdown,
  nothingLogged,
  PERIODS,
  unreadableNote,
} from '../../../core/history/log/wording.ts';
import { displayTitle } from '../../../core/session/labels.ts';
import { ask } from '../components/ask.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty, Spinner } from '../components/notices.tsx';
import { Segments } from '../components/segments.tsx';
import { viewSession } from '../history/session-view.tsx';
import { useStream } from '../server/hooks.ts';

function Entry({ entry }: { readonly entry: LogEntry }) {
  return (
    <div className="review-item">
      <button
        type="button"
        className="link"
        onClick={() => viewSession(entry.ref, entry.prompts[0]?.messageId)}
      >
        {displayTitle(entry)}
      </button>
      <p className="muted">{entryFacts(entry)}</p>
      <dl>
        {linesOfEntry(entry).map(({ label, text, messageId }, at) => (
          <Fragment key={at}>
            <dt>{label}</dt>
            <dd>
              {messageId ? (
                <button
                  type="button"
                  className="truncate"
                  title={text}
                  onClick={() => viewSession(entry.ref, messageId)}
                >
                  {text}
                </button>
              ) : (
                text
              )}
            </dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}

function LogDialog({ onClose }: { readonly onClose: () => void }) {
  const [period, setPeriod] = useState<string>('yesterday');
  const { value, error, isCurrent } = useStream('history.log', { period });
  const work = isCurrent ? value : undefined;
  const previousDay = work?.previousDay;
  const warning = work && unreadableNote(work);
  return (
    <Dialog title="Work log" size="medium" onClose={onClose}>
      <div className="review" aria-busy={!isCurrent}>
        <div className="row">
          <Segments label="Period" value={period} segments={PERIODS} onChange={setPeriod} />
          {!isCurrent && <Spinner />}
          {previousDay && (
            <button type="button" className="link" onClick={() => setPeriod(previousDay)}>
              Earlier: {dayLabel(previousDay)}
            </button>
          )}
          {work && work.days.length > 0 && <CopyButton text={logMarkdown(work)} label="Copy as Markdown" />}
        </div>
        {error && <Banner tone="danger">{error}</Banner>}
        {warning && <Banner tone="warning">{warning}</Banner>}
        {work?.days.length === 0 && <Empty icon={CalendarDays} title={nothingLogged(work)} />}
        {work?.days.map(({ day, projects }) => (
          <section key={day}>
            <h3>{dayLabel(day)}</h3>
            {projects.map(({ name, sessions }, at) => (
              <Fragment key={at}>
                <h4>{name}</h4>
                {sessions.map((entry) => (
                  <Entry key={entry.ref} entry={entry} />
                ))}
              </Fragment>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}

export const showLog = (): Promise<unknown> => ask((answer) => <LogDialog onClose={() => answer()} />);
