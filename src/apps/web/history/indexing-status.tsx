import { counted } from '../../../core/session/labels.ts';
import type { Indexing } from '../../../live/watch/history-watcher.ts';
import { Spinner } from '../components/notices.tsx';

export function IndexingStatus({
  indexing: { isComplete, progress, problems },
}: {
  readonly indexing: Indexing;
}) {
  if (progress?.stage === 'conversation')
    return (
      <label className="row">
        Reading conversations
        <progress value={progress.doneBytes} max={progress.totalBytes || 1} />
      </label>
    );
  if (problems.length > 0)
    return (
      <span
        className="truncate"
        title={problems.map(({ where, message }) => `${where}: ${message}`).join('\n')}
      >
        {counted(problems.length, 'problem')}: see <code>rethread doctor</code>
      </span>
    );
  return isComplete ? null : (
    <span className="row" title="Conversations can be searched already.">
      <Spinner /> Indexing tool output
    </span>
  );
}
