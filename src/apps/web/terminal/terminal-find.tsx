import type { ISearchResultChangeEvent, SearchAddon } from '@xterm/addon-search';
import { useEffect, useState } from 'react';
import { FindField } from '../components/find-field.tsx';

/** Mid-tones that show in both themes. Every match is outlined, and the current one is selected too. */
const decorations = {
  matchBorder: '#c9a94a',
  matchOverviewRuler: '#c9a94a',
  activeMatchBorder: '#f08c2e',
  activeMatchColorOverviewRuler: '#f08c2e',
};

/** The addon counts a limited number of matches, and gives no index for one beyond those. */
function statusOf({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return 'No match';
  return resultIndex < 0 ? `Over ${resultCount}` : `${resultIndex + 1} of ${resultCount}`;
}

export function TerminalFind({
  search,
  onClose,
}: {
  readonly search: SearchAddon;
  readonly onClose: () => void;
}) {
  const [text, setText] = useState('');
  const [status, setStatus] = useState('');
  useEffect(() => {
    const listener = search.onDidChangeResults((results) => setStatus(statusOf(results)));
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);
  return (
    <FindField
      subject="terminal"
      text={text}
      status={status}
      onText={(typed) => {
        setText(typed);
        // The latest output is the likeliest to be wanted, so the search starts at the bottom.
        search.findPrevious(typed, { decorations });
      }}
      onStep={(by) => search[by > 0 ? 'findNext' : 'findPrevious'](text, { decorations })}
      onClose={onClose}
    />
  );
}
