import { currentFolder } from '../../../core/base/places.ts';
import { describeStores } from '../../../core/history/diagnosis.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { noHistoryLines } from '../../terminal/no-history.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';
import { sessionTable } from '../session-table.ts';

const USUAL_LIMIT = 50;

export function list(
  options: ReadingOptions & { all?: boolean; limit?: number; here?: boolean },
): Promise<void> {
  return withHistory(options, (history) => {
    const { all, limit = all ? Infinity : USUAL_LIMIT } = options;
    const found = history.list({
      all,
      limit: limit + 1,
      within: options.here ? worktreeOf(currentFolder()) : undefined,
    });
    const sessions = found.slice(0, limit);
    if (options.json) return printJson({ sessions, complete: history.refresher.isComplete });
    if (found.length === 0 && history.count({ all: true }) === 0)
      return tell(noHistoryLines(describeStores(history), history.places.home).join('\n'));
    if (sessions.length === 0)
      return tell('No session to list. --all includes subagents and archived sessions.');
    print(sessionTable(history, sessions));
    if (found.length > limit && options.limit === undefined)
      tell(`The latest ${limit}. --limit or --all shows more.`);
  });
}
