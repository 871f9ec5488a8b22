import { Archive, Clock, SearchX, Star } from 'lucide-react';
import type { Shelf } from '../../../core/history/listing.ts';
import { withFilter } from '../../../core/search/query/parse.ts';
import { UNKNOWN_AUTHOR } from '../../../core/session/labels.ts';
import { Button } from '../components/button.tsx';
import { Empty } from '../components/notices.tsx';
import { chooseView, type FoundRows } from './use-rows.ts';

interface NoRowsProps {
  readonly found: FoundRows;
  readonly query: string;
  readonly shelf: Shelf;
  readonly isHere: boolean;
}

const isBlame = (query: string) => withFilter(query, ['blame', 'commit']) === '';

export function NoRows({ found: { view, agent, overview }, query, shelf, isHere }: NoRowsProps) {
  const where = isHere ? ' in this folder' : '';
  if (view === 'local' && overview?.isEmpty) {
    if (!overview.indexing.isComplete && overview.indexing.problems.length === 0)
      return <Empty icon={Clock} title="Reading your agents’ sessions" />;
    return (
      <Empty icon={Clock} title="No local sessions yet">
        <p>A session shows here as soon as any agent writes one.</p>
        {agent && !agent.disabled && (
          <Button onClick={() => chooseView('agent')}>See what {agent.label} lists</Button>
        )}
      </Empty>
    );
  }
  if (query.trim())
    return (
      <Empty icon={SearchX} title={`No match${where}`}>
        {view === 'local' && shelf === 'recent' && !isHere && isBlame(query) && <p>{UNKNOWN_AUTHOR}</p>}
      </Empty>
    );
  if (view === 'agent')
    return (
      <Empty
        icon={Clock}
        title={agent?.fetchedAt ? `${agent.label} lists no session${where}` : 'No list yet'}
      />
    );
  if (shelf === 'favorites')
    return (
      <Empty icon={Star} title={`No favorites${where}`}>
        <p>Star a session to keep it at hand.</p>
      </Empty>
    );
  return <Empty icon={shelf === 'archived' ? Archive : Clock} title={`No ${shelf} sessions${where}`} />;
}
