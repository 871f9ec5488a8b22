import { asBriefWork } from '../../../core/base/heap.ts';
import { currentFolder } from '../../../core/base/places.ts';
import { withStates } from '../../../core/history/listing.ts';
import { approximationNote } from '../../../core/session/labels.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';
import { sessionTable } from '../session-table.ts';

export function search(
  words: readonly string[],
  options: ReadingOptions & { limit?: number; here?: boolean },
): Promise<void> {
  return withHistory({ ...options, mayFallBehind: true }, (history) => {
    const query = [...(options.here ? ['--here'] : []), ...words].join(' ');
    const result = asBriefWork(() => history.search(query, { limit: options.limit, cwd: currentFolder() }));
    const { sessions, approximate, corrections } = result;
    const note = approximationNote(result);
    const complete = history.refresher.isComplete;
    if (options.json)
      return printJson({ sessions: withStates(history, sessions), approximate, corrections, note, complete });
    if (note) tell(note);
    if (sessions.length === 0) tell('No match.');
    else print(sessionTable(history, sessions));
    if (!complete) tell('Tool output is still being indexed, so there may be more.');
  });
}
