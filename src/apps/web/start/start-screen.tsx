import './start.css';
import { Bell, BellRing, CircleCheck, Command, Folder, Search } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import type { Row } from '../../../core/history/listing.ts';
import { matchLabel, placeOf } from '../../../core/session/labels.ts';
import { COMMANDS, runCommand, useKeyLabels } from '../commands/commands.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { attempt } from '../components/toast.tsx';
import { showHistory } from '../history/history-dialog.tsx';
import { Marked } from '../history/session-list.tsx';
import { useStream } from '../server/hooks.ts';
import { KIND_ICONS } from '../shell/state-mark.tsx';
import { agentLabel, useWorkbench, type Workbench } from '../shell/workbench.ts';
import { attention, mayNotify, setNotifying } from './attention.ts';
import { SessionButton } from './session-button.tsx';
import { WeekCost } from './week-cost.tsx';

const ACTIONS = [
  ['newChat', KIND_ICONS.chat],
  ['newTerminal', KIND_ICONS.terminal],
  ['newShell', KIND_ICONS.shell],
  ['palette', Command],
] as const;
const HITS = 8;
const WAITING_SHOWN = 6;

const whereOf = (workbench: Workbench, row: Row) =>
  [agentLabel(workbench, row.agent), placeOf(row)].filter(Boolean).join(' · ');

function Hits({ query }: { readonly query: string }) {
  const workbench = useWorkbench();
  const { value, error } = useStream('history.watch', { query, shelf: 'recent', limit: HITS });
  const note = error ?? value?.note ?? (value?.rows.length === 0 && 'No match.');
  return (
    <section className="start-card" aria-label="Matches">
      <header className="row">
        <h2 className="grow">Best matches</h2>
        <Button tone="quiet" onClick={() => void showHistory(query)}>
          All, with previews <kbd>Enter</kbd>
        </Button>
      </header>
      {note && (
        <p className="start-note" role="status">
          {note}
        </p>
      )}
      <ul>
        {value?.rows.map(({ session, title, titleHighlights }) => (
          <SessionButton
            key={session.ref}
            row={session}
            title={<Marked text={title} ranges={titleHighlights} />}
          >
            {whereOf(workbench, session)}
            {'snippet' in session && session.matchedIn !== 'title' && (
              <>
                {' · '}
                {matchLabel(session) && <i>{matchLabel(session)}: </i>}
                <Marked text={session.snippet} ranges={session.highlights} />
              </>
            )}
          </SessionButton>
        ))}
      </ul>
    </section>
  );
}

function Waiting({ rows }: { readonly rows: readonly Row[] }) {
  const workbench = useWorkbench();
  const notifies = mayNotify.use() && workbench.preferences.notifies;
  const [showsAll, setShowsAll] = useState(false);
  return (
    <section className="start-card" aria-label="Waiting for you">
      <header className="row">
        <h2 className="grow">Waiting for you</h2>
        <Button
          tone="quiet"
          icon={notifies ? BellRing : Bell}
          aria-pressed={notifies}
          onClick={() => attempt(() => setNotifying(!notifies))}
        >
          Notify me
        </Button>
      </header>
      {rows.length === 0 && (
        <p className="start-note start-calm">
          <CircleCheck aria-hidden />
          No agent needs you, and none is running.
        </p>
      )}
      <ul>
        {(showsAll ? rows : rows.slice(0, WAITING_SHOWN)).map((row) => (
          <SessionButton key={row.ref} row={row}>
            {[whereOf(workbench, row), row.stateReason].filter(Boolean).join(' · ')}
          </SessionButton>
        ))}
      </ul>
      {!showsAll && rows.length > WAITING_SHOWN && (
        <Button tone="quiet" onClick={() => setShowsAll(true)}>
          {rows.length - WAITING_SHOWN} more
        </Button>
      )}
    </section>
  );
}

function LatestWork() {
  const projects = useStream('history.latestWork', undefined).value;
  if (!projects) return null;
  return (
    <section className="stack" aria-label="Latest work">
      <header className="row">
        <h2 className="grow">Latest work</h2>
        <Button tone="quiet" onClick={() => runCommand('log')}>
          Work log
        </Button>
        <Button tone="quiet" onClick={() => runCommand('history')}>
          All sessions
        </Button>
      </header>
      {projects.length === 0 && (
        <p className="start-note">Sessions of every coding agent on this machine will show here.</p>
      )}
      <div className="start-projects">
        {projects.map(({ project, sessions }) => (
          <div key={project} className="start-card">
            <h3 className="row">
              <Folder aria-hidden />
              <span className="truncate">{project || 'No folder'}</span>
            </h3>
            <ul>
              {sessions.map((row) => (
                <SessionButton key={row.ref} row={row} />
              ))}
            </ul>
          </div>
        ))}
      </div>
    </section>
  );
}

/** Up and down go through the search field and the sessions. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, .start-session')];
  const at = stops.findIndex((stop) => stop === event.target);
  if (!step || at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

/** Shown while a worktree has no tab. */
export function StartScreen() {
  const labelOf = useKeyLabels();
  const waiting = attention.use();
  const isComplete = useStream('history.overview', undefined).value?.indexing.isComplete;
  const [isIndexed, setIsIndexed] = useState(false);
  if (isComplete && !isIndexed) setIsIndexed(true);
  const [query, setQuery] = useState('');
  const isSearching = query.trim() !== '';
  function onKeyDown({ key, nativeEvent }: KeyboardEvent): void {
    if (nativeEvent.isComposing) return;
    if (key === 'Enter') void showHistory(query);
    if (key === 'Escape') setQuery('');
  }
  return (
    <div className="start" onKeyDown={moveFocus}>
      <div className="start-page">
        <label className="start-search row">
          <Search aria-hidden />
          <input
            className="grow"
            type="search"
            aria-label="Search every conversation"
            placeholder="Search every conversation"
            spellCheck={false}
            autoFocus
            data-autofocus
            value={query}
            onChange={(event) => setQuery(event.target.value)}
            onKeyDown={onKeyDown}
          />
        </label>
        <div className="start-actions">
          {ACTIONS.map(([name, icon]) => (
            <Button key={name} tone="quiet" icon={icon} onClick={() => runCommand(name)}>
              {COMMANDS[name].title}
              {labelOf(name) && <kbd>{labelOf(name)}</kbd>}
            </Button>
          ))}
        </div>
        {isSearching && <Hits query={query} />}
        {/* It stays mounted during a search, so that clearing the field brings it back at once. */}
        <div className="start-overview" hidden={isSearching || !waiting}>
          <div className="start-today">
            <Waiting rows={waiting ?? []} />
            <WeekCost isIndexed={isIndexed} />
          </div>
          <LatestWork />
        </div>
      </div>
    </div>
  );
}

/** The same over the tabs. */
export const showStart = (): Promise<unknown> =>
  ask((answer) => (
    <Dialog title="Start" size="large" onClose={() => answer()}>
      <StartScreen />
    </Dialog>
  ));
