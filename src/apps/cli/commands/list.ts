import { describeStores } from '../../../core/history/diagnosis.ts';
import { waitingFirst, withStates } from '../../../core/history/listing.ts';
import { parseQuery } from '../../../core/search/query/parse.ts';
import { noHistoryLines } from '../../terminal/no-history.ts';
import { type FilterOptions, scopeOf } from '../filters.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';
import { sessionTable } from '../session-table.ts';

const USUAL_LIMIT = 50;

export function list(
  words: readonly string[],
  options: ReadingOptions & FilterOptions & { all?: boolean; limit?: number },
): Promise<void> {
  return withHistory({ ...options, mayFallBehind: true }, (history) => {
    const { all, limit = all ? Infinity : USUAL_LIMIT } = options;
    const { filters, cwd, within } = scopeOf(words, options);
    const query = filters ? parseQuery(filters) : undefined;
    const asksForUnlisted = query?.filters.some(
      ({ name, value, isNegated }) =>
        name === 'is' && !isNegated && ['archived', 'subagent', 'favorite'].includes(value),
    );
    const selection = { all: all ?? asksForUnlisted, within, where: query && history.filter(query, cwd) };
    if (options.json) {
      const sessions = withStates(history, history.list({ ...selection, limit }));
      return printJson({ sessions, complete: history.refresher.isComplete });
    }
    const found = waitingFirst(history, [selection], limit + 1).sessions;
    const sessions = found.slice(0, limit);
    if (found.length === 0 && history.count({ all: true }) === 0)
      return tell(noHistoryLines(describeStores(history), history.places.home).join('\n'));
    if (sessions.length === 0)
      return tell('No session to list. --all includes subagents and archived sessions.');
    const explains = query?.filters.some(
      ({ name, value }) => name === 'is' && ['failed', 'waiting'].includes(value),
    );
    print(sessionTable(history, sessions, { explains }));
    if (found.length > limit && options.limit === undefined)
      tell(`The latest ${limit}. --limit or --all shows more.`);
  });
}
