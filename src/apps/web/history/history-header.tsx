import { Ellipsis, Trash2, Undo2, Upload } from 'lucide-react';
import { memo } from 'react';
import type { PreferenceValues } from '../../../live/workspace/preferences.ts';
import { IconButton } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { Segments } from '../components/segments.tsx';
import { showDeleted } from './deleted.tsx';
import { importSession } from './transfer.tsx';
import type { FoundRows } from './use-rows.ts';

type View = PreferenceValues['historyView'];

interface HeaderProps {
  readonly view: View;
  readonly agent: FoundRows['agent'];
  readonly isSearching: boolean;
  /** Deletes what is listed. Absent where that is not offered. */
  readonly onClear?: () => unknown;
  readonly onView: (view: View) => void;
}

export const HistoryHeader = memo(function HistoryHeader({
  view,
  agent,
  isSearching,
  onClear,
  onView,
}: HeaderProps) {
  const views = [
    { value: 'local', label: 'Local' },
    { value: 'agent', label: agent?.label ?? 'Agent', disabledBecause: agent?.disabled },
  ] as const;
  return (
    <>
      <Segments label="View" value={view} segments={views} onChange={onView} />
      <span className="grow" />
      <Menu
        trigger={<IconButton icon={Ellipsis} label="History actions" />}
        entries={[
          { label: 'Import a session…', icon: Upload, run: importSession },
          { label: 'Re-add a deleted session…', icon: Undo2, run: showDeleted },
          onClear && {
            label: isSearching ? 'Delete the matches…' : 'Clear Recent…',
            icon: Trash2,
            isDangerous: true,
            run: onClear,
          },
        ]}
      />
    </>
  );
});
