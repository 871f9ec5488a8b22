import { Star } from 'lucide-react';
import { Fragment, memo, useEffect, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { Hit } from '../../../core/history/history.ts';
import { localDay } from '../../../core/search/query/dates.ts';
import type { Range } from '../../../core/search/query/term.ts';
import { ageOf, matchLabel, placeOf, tagsOf } from '../../../core/session/labels.ts';
import type { Session } from '../../../core/session/model.ts';
import type { Status } from '../../../core/session/state.ts';
import type { TabStatus } from '../../../live/workspace/views.ts';
import { ContextMenu } from '../components/menu.tsx';
import { Badge } from '../components/notices.tsx';
import { useTopRow } from '../components/open-views.ts';
import { useNow } from '../components/use-now.ts';
import { badgeOf, StateBadge } from '../shell/state-mark.tsx';
import { agentLabel, useWorkbench } from '../shell/workbench.ts';
import { sessionEntries } from './actions.ts';
import { hitOf } from './spot.ts';

const MORE_WITHIN_ROWS = 10;
const MEASURED_MS = 50;

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DAY = { weekday: 'long', month: 'long', day: 'numeric' } as const;
const [DAY_THIS_YEAR, DAY_WITH_YEAR] = [
  new Intl.DateTimeFormat(undefined, DAY),
  new Intl.DateTimeFormat(undefined, { ...DAY, year: 'numeric' }),
];

function dayLabel(time: number, now: number): string {
  const today = new Date(now);
  if (localDay(time) === localDay(now)) return 'Today';
  if (localDay(time) === localDay(new Date(now).setDate(today.getDate() - 1))) return 'Yesterday';
  return (new Date(time).getFullYear() === today.getFullYear() ? DAY_THIS_YEAR : DAY_WITH_YEAR).format(time);
}

/** Of either view. */
export interface Row {
  readonly ref: string;
  readonly title: string;
  readonly titleHighlights?: readonly Range[];
  readonly cwd?: string | null;
  readonly project: string;
  readonly updatedAt?: string;
  /** Absent if only the agent knows it. */
  readonly session?: (Session | Hit) & Partial<Status>;
  /** Why it cannot be restored. */
  readonly unavailable?: string;
}

export const optionId = (index: number): string => `history-row-${index}`;

export function Marked({ text, ranges = [] }: { readonly text: string; readonly ranges?: readonly Range[] }) {
  return (
    <>
      {ranges.map(([start, end], at) => (
        <Fragment key={at}>
          {text.slice(ranges[at - 1]?.[1] ?? 0, start)}
          <mark>{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(ranges.at(-1)?.[1] ?? 0)}
    </>
  );
}

const RowContent = memo(function RowContent({
  row,
  state,
  showsAgent,
  isUnderDay,
}: {
  readonly row: Row;
  readonly state?: TabStatus;
  readonly showsAgent: boolean;
  readonly isUnderDay: boolean;
}) {
  const workbench = useWorkbench();
  const { title, titleHighlights, cwd, project, updatedAt, session, unavailable } = row;
  const hit = hitOf(session);
  const badge = badgeOf(session ?? {}, state);
  const tags = session ? tagsOf(session) : [unavailable ? 'cannot be restored' : 'title only'];
  return (
    <>
      <div className="row session-top">
        {/* Hits change with each key, and one line is quicker to lay out. */}
        <span className={isUnderDay ? 'session-title' : 'session-title truncate'} title={title}>
          <Marked text={title} ranges={titleHighlights} />
        </span>
        {session?.favorite && <Star className="star" role="img" aria-label="favorite" />}
        {updatedAt && (
          <time dateTime={updatedAt} title={new Date(updatedAt).toLocaleString()}>
            {isUnderDay ? CLOCK.format(Date.parse(updatedAt)) : ageOf(updatedAt)}
          </time>
        )}
      </div>
      <div className="row session-meta">
        {showsAgent && session && <span className="agent-badge">{agentLabel(workbench, session.agent)}</span>}
        <span className="grow truncate" title={cwd ?? undefined}>
          {placeOf({ project, branch: session?.branch ?? null })}
        </span>
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
        {badge && <StateBadge state={badge} />}
      </div>
      {session?.stateReason && badge === session.state && !hit?.snippet && (
        <p className="snippet">{session.stateReason}</p>
      )}
      {hit && (hit.snippet || hit.evidence) && (
        <p className="snippet">
          {matchLabel(hit) && <i>{matchLabel(hit)}: </i>}
          <Marked text={hit.snippet} ranges={hit.highlights} />
        </p>
      )}
    </>
  );
});

interface ListProps {
  readonly rows: readonly Row[];
  readonly selected: number;
  /** The rows then stand under their days, but for the first so many, which are `waiting` for the user. */
  readonly isByDate: boolean;
  readonly waiting: number;
  readonly states?: Readonly<Record<string, TabStatus>>;
  readonly showsAgent: boolean;
  readonly onSelect: (row: Row, at: number, isClick: boolean) => void;
  readonly onOpen: (row: Row) => void;
  /** The end of the rows is near. */
  readonly onMore: () => void;
}

/** The search field keeps the focus, and moves the selection. */
export const SessionList = memo(function SessionList({
  rows,
  selected,
  isByDate,
  waiting,
  states,
  showsAgent,
  onSelect,
  onOpen,
  onMore,
}: ListProps) {
  const list = useRef<VirtualizerHandle>(null);
  const session = rows[selected]?.session;
  useEffect(() => {
    list.current?.scrollToIndex(selected, { align: 'nearest' });
  }, [rows[selected]?.ref]);
  const [formerTop, setTop] = useTopRow('history');
  useEffect(() => {
    if (formerTop !== undefined) list.current?.scrollToIndex(formerTop, { align: 'start' });
  }, []);
  // Rows that leave room cannot be scrolled. Their sizes are known after a frame.
  useEffect(() => {
    const timer = setTimeout(() => {
      const { current } = list;
      if (current && current.viewportSize > 0 && current.scrollSize <= current.viewportSize) onMore();
    }, MEASURED_MS);
    return () => clearTimeout(timer);
  }, [rows, onMore]);
  function onScroll(offset: number): void {
    const { current } = list;
    if (!current) return;
    setTop(current.findItemIndex(offset));
    if (current.findItemIndex(offset + current.viewportSize) > rows.length - MORE_WITHIN_ROWS) onMore();
  }
  const now = useNow();
  function groupOf(at: number): string | undefined {
    const time = rows[at]?.updatedAt;
    if (!isByDate || !time) return undefined;
    return at < waiting ? 'Waiting for you' : dayLabel(Date.parse(time), now);
  }
  const target = (
    <div id="history-rows" className="session-list" role="listbox" aria-label="Sessions" tabIndex={-1} />
  );
  return (
    <ContextMenu target={target} entries={session ? sessionEntries(session) : []}>
      <Virtualizer ref={list} data={rows} keepMounted={[selected]} onScroll={onScroll}>
        {(row, at) => (
          // By place: each key brings other sessions, and filling a row costs less than making and measuring one.
          <Fragment key={at}>
            {isByDate && groupOf(at) !== groupOf(at - 1) && (
              <p className="session-day" aria-hidden>
                {groupOf(at)}
              </p>
            )}
            <div
              aria-description={groupOf(at)}
              id={optionId(at)}
              className="session-row"
              role="option"
              aria-selected={at === selected}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => onSelect(row, at, true)}
              onContextMenu={(event) => (row.session ? onSelect(row, at, false) : event.stopPropagation())}
              onDoubleClick={() => onOpen(row)}
            >
              <RowContent
                row={row}
                state={states?.[row.ref]}
                showsAgent={showsAgent}
                isUnderDay={isByDate && at >= waiting}
              />
            </div>
          </Fragment>
        )}
      </Virtualizer>
    </ContextMenu>
  );
});
