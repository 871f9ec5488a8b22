import type { ReactNode } from 'react';
import type { Row } from '../../../core/history/listing.ts';
import { ageOf, displayTitle } from '../../../core/session/labels.ts';
import { ContextMenu } from '../components/menu.tsx';
import { attempt } from '../components/toast.tsx';
import { useNow } from '../components/use-now.ts';
import { sessionEntries } from '../history/actions.ts';
import { badgeOf, StateBadge } from '../shell/state-mark.tsx';
import { goTo } from './attention.ts';

interface Props {
  readonly row: Row;
  readonly title?: ReactNode;
  /** A second line. */
  readonly children?: ReactNode;
}

export function SessionButton({ row, title = displayTitle(row), children }: Props) {
  const now = useNow();
  const state = badgeOf(row);
  const target = <button type="button" className="start-session" onClick={() => attempt(() => goTo(row))} />;
  return (
    <li>
      <ContextMenu target={target} entries={sessionEntries(row)}>
        <span className="row">
          <span className="grow truncate start-title">{title}</span>
          {state && <StateBadge state={state} />}
          <time className="muted" dateTime={row.updatedAt}>
            {ageOf(row.updatedAt, now)}
          </time>
        </span>
        {children && <span className="start-detail truncate">{children}</span>}
      </ContextMenu>
    </li>
  );
}
