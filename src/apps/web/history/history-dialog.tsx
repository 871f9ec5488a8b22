import './history.css';
import { Search } from 'lucide-react';
import { type KeyboardEvent, useCallback, useEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { withFilter } from '../../../core/search/query/parse.ts';
import { ask } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { type HistoryPlace, useOpenView } from '../components/open-views.ts';
import { Segments } from '../components/segments.tsx';
import { movedSelection } from '../components/selection.ts';
import { attempt } from '../components/toast.tsx';
import { shortPath, useWorkbench } from '../shell/workbench.ts';
import { carryOn } from './carry-on.tsx';
import { FetchListButton } from './fetch-list-button.tsx';
import { FilterMenus } from './filter-menus.tsx';
import { HistoryHeader } from './history-header.tsx';
import { IndexingStatus } from './indexing-status.tsx';
import { ListDivider } from './list-divider.tsx';
import { NoRows } from './no-rows.tsx';
import { clearListed, rename } from './organise.tsx';
import { Preview } from './preview.tsx';
import { restore } from './restore.ts';
import { optionId, type Row, SessionList } from './session-list.tsx';
import { spotOf } from './spot.ts';
import { chooseView, useRows } from './use-rows.ts';

const FIRST_ROWS = 30;
/** About as many as are in sight, since each costs every key more. */
const FIRST_HITS = 10;
const SHELVES = [
  { value: 'recent', label: 'Recent' },
  { value: 'favorites', label: 'Favorites' },
  { value: 'archived', label: 'Archived' },
] as const;

interface Opening {
  readonly start: HistoryPlace;
}

function Finder({ start, header }: Opening & { readonly header: HTMLElement | null }) {
  const workbench = useWorkbench();
  const { worktree } = workbench.workspace;
  const field = useRef<HTMLInputElement>(null);
  const [filter, setFilter] = useState<Omit<HistoryPlace, 'chosen'>>(start);
  const [chosen, setChosen] = useState(start.chosen);
  const [isPreviewing, setIsPreviewing] = useState(false);
  const [isEntered, setIsEntered] = useState(false);
  useOpenView('history', { ...filter, chosen });
  const within = filter.isHere ? worktree : undefined;
  const found = useRows({
    query: filter.query,
    shelf: filter.shelf,
    limit: filter.limit,
    within,
    cwd: worktree,
  });
  const { rows, view, agent, overview, isCurrent } = found;

  // The selection stays on its session as rows come and go, and in its place if that session goes.
  const place = rows.findIndex(({ ref }) => ref === chosen?.ref);
  const index = place >= 0 ? place : Math.max(0, Math.min(chosen?.index ?? 0, rows.length - 1));
  const row = rows[index];
  // Until a search has ended, it follows the best row.
  if (found.isCurrent && row && (row.ref !== chosen?.ref || index !== chosen.index))
    setChosen({ ref: row.ref, index });

  // What the list and the header are given stays the same from key to key, which spares rendering them.
  const refine = useCallback((changes: Partial<typeof filter>) => {
    setFilter((last) => {
      const next = { ...last, ...changes };
      return { ...next, limit: next.query.trim() ? FIRST_HITS : FIRST_ROWS };
    });
    setChosen(undefined);
  }, []);

  const onView = useCallback((next: typeof view) => {
    refine({});
    chooseView(next);
  }, []);

  const listed = useRef({ query: filter.query, within, cwd: worktree });
  listed.current = { query: filter.query, within, cwd: worktree };
  const onClear = useCallback(() => clearListed(listed.current), []);
  const onChoose = useCallback((names: readonly string[], chosenFilter?: string) => {
    refine({ query: withFilter(listed.current.query, names, chosenFilter) });
  }, []);

  const open = useCallback(
    ({ ref, title, cwd, session, unavailable }: Row) => {
      if (unavailable) return setIsPreviewing(true);
      attempt(() =>
        restore(
          session ? { ref } : { ref, title, profile: agent?.profile, state: { cwd, workingTitle: title } },
          spotOf(session),
        ),
      );
    },
    [agent?.profile],
  );

  const onSelect = useCallback(({ ref }: Row, at: number, isClick: boolean) => {
    setChosen({ ref, index: at });
    setIsPreviewing(isClick);
  }, []);

  const onMore = useCallback(() => {
    if (found.hasMore)
      setFilter((last) => (last.limit <= rows.length ? { ...last, limit: last.limit * 2 } : last));
  }, [found.hasMore, rows.length]);

  // Enter may come before the results of what was typed.
  useEffect(() => {
    if (!isEntered || !isCurrent) return;
    setIsEntered(false);
    if (row) open(row);
  }, [isEntered, isCurrent]);

  function onKeyDown(event: KeyboardEvent): void {
    const moved = movedSelection(event, index, rows.length);
    const next = moved === undefined ? undefined : rows[moved];
    if (next) setChosen({ ref: next.ref, index: moved ?? 0 });
    const session = row?.session;
    if (event.key === 'F2' && session) attempt(() => rename(session));
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) setIsEntered(true);
    else if (session) attempt(() => carryOn({ action: 'fork', ref: session.ref }));
  }

  const onBack = useCallback(() => {
    setIsPreviewing(false);
    setTimeout(() => field.current?.focus());
  }, []);

  return (
    <>
      {header &&
        createPortal(
          <HistoryHeader
            view={view}
            agent={agent}
            isSearching={filter.query.trim() !== ''}
            onClear={view === 'local' && filter.shelf === 'recent' ? onClear : undefined}
            onView={onView}
          />,
          header,
        )}
      <div className="history" aria-busy={!isCurrent} data-shows={isPreviewing && row ? 'preview' : 'list'}>
        <div className="history-side">
          <div className="history-filters">
            <div className="search-field">
              <Search aria-hidden />
              <input
                ref={field}
                className="input"
                role="combobox"
                aria-label="Search sessions"
                aria-expanded={row !== undefined}
                aria-controls="history-rows"
                aria-activedescendant={row && optionId(index)}
                placeholder="Search titles and conversations"
                spellCheck={false}
                data-autofocus
                value={filter.query}
                onChange={(event) => refine({ query: event.target.value })}
                onKeyDown={onKeyDown}
              />
            </div>
            {view === 'local' && (
              <Segments
                label="Show"
                value={filter.shelf}
                segments={SHELVES}
                onChange={(shelf) => refine({ shelf })}
              />
            )}
            {view === 'local' && overview?.isEmpty === false && (
              <FilterMenus field={field} query={filter.query} onChoose={onChoose} />
            )}
            {(found.hasSeveralFolders || filter.isHere) && (
              <label className="row only-here">
                <input
                  type="checkbox"
                  checked={filter.isHere}
                  onChange={(event) => refine({ isHere: event.target.checked })}
                />
                Only this folder{' '}
                <span className="muted truncate" title={worktree}>
                  {shortPath(workbench, worktree)}
                </span>
              </label>
            )}
            {found.note && (
              <div className="history-note row">
                <p className="grow" role="status">
                  {found.note}
                </p>
                {view === 'agent' && agent && <FetchListButton profile={agent.profile} />}
              </div>
            )}
          </div>
          {row ? (
            <SessionList
              rows={rows}
              selected={index}
              isByDate={found.isByDate}
              waiting={found.waiting}
              states={overview?.states}
              showsAgent={view === 'local' && overview?.hasSeveralAgents === true}
              onSelect={onSelect}
              onOpen={open}
              onMore={onMore}
            />
          ) : (
            <div className="history-none">{found.isLoaded && <NoRows found={found} {...filter} />}</div>
          )}
          <div className="status-line row">
            <span className="grow truncate" role="status">
              {found.count}
            </span>
            {overview && <IndexingStatus indexing={overview.indexing} />}
          </div>
        </div>
        <ListDivider />
        <Preview row={row} query={filter.query} onOpen={open} onBack={onBack} />
      </div>
    </>
  );
}

/** The state lies below the dialog, which is too much to render again for each key. */
function HistoryDialog({ onClose, ...opening }: Opening & { readonly onClose: () => void }) {
  const [header, setHeader] = useState<HTMLElement | null>(null);
  return (
    <Dialog
      title="History"
      size="large"
      header={<div ref={setHeader} className="row grow" />}
      onClose={onClose}
    >
      <Finder {...opening} header={header} />
    </Dialog>
  );
}

export function showHistory(query = '', more: Partial<HistoryPlace> = {}): Promise<unknown> {
  const start: HistoryPlace = { query, shelf: 'recent', isHere: false, limit: FIRST_ROWS, ...more };
  return ask((answer) => <HistoryDialog start={start} onClose={() => answer()} />);
}
