import { History } from '../../core/history/history.ts';
import { repairing } from '../../core/history/repairing.ts';
import { tell, tellProblems, withProgress } from './output.ts';

export interface ReadingOptions {
  readonly json?: boolean;
  /** False with `--no-refresh`. */
  readonly refresh?: boolean;
  /** The command answers from the index as it is, rather than wait for a purge. */
  readonly mayFallBehind?: boolean;
}

export const tellRepair = (notice: string): void => tell(`rethread: ${notice}`);

/** Once after each change of `exclude`, when the stores have been read under it. */
export async function tellDoubtfulRules(history: History): Promise<void> {
  if (history.settings.exclude.length === 0) return;
  const { newDoubtfulRules } = await import('../../core/history/organise/exclude-rules.ts');
  for (const sentence of newDoubtfulRules(history)) tell(`rethread: ${sentence}`);
}

async function runOn<T>(options: ReadingOptions, work: (history: History) => T | Promise<T>): Promise<T> {
  const history = new History(process.env);
  if (history.libraryNotice) tell(`rethread: ${history.libraryNotice}`);
  try {
    if (options.refresh === false) return await work(history);
    const { problems } = await withProgress((onProgress) =>
      history.refresher.catchUp({ onProgress, mayBlock: true, mayFallBehind: options.mayFallBehind }),
    );
    tellProblems(problems);
    if (history.refresher.isBehind)
      tell('rethread: A purge is under way, so the newest messages may be missing.');
    else await tellDoubtfulRules(history);
    return await history.refresher.despiteRebuild(() => work(history));
  } finally {
    history.close();
  }
}

/** Opens the history for one command, after picking up new conversation. Damage is repaired, and the command run again. */
export const withHistory = <T>(
  options: ReadingOptions,
  work: (history: History) => T | Promise<T>,
): Promise<T> =>
  repairing((isRepaired) => runOn(isRepaired ? { refresh: true } : options, work), { onRepair: tellRepair });
