import { History } from '../../core/history/history.ts';
import { tell, tellProblems, withProgress } from './output.ts';

export interface ReadingOptions {
  readonly json?: boolean;
  /** False with `--no-refresh`. */
  readonly refresh?: boolean;
}

async function runOn<T>(options: ReadingOptions, work: (history: History) => T | Promise<T>): Promise<T> {
  const history = new History(process.env);
  if (history.libraryNotice) tell(`rethread: ${history.libraryNotice}`);
  try {
    if (options.refresh !== false)
      tellProblems((await withProgress((onProgress) => history.refresher.catchUp({ onProgress }))).problems);
    return await work(history);
  } finally {
    history.close();
  }
}

/** Opens the history for one command, after picking up new conversation. Damage is repaired, and the command run again. */
export async function withHistory<T>(
  options: ReadingOptions,
  work: (history: History) => T | Promise<T>,
  repairs = 0,
): Promise<T> {
  try {
    return await runOn(options, work);
  } catch (error) {
    const notice = repairs < 2 && (await (await import('../../core/history/repair.ts')).repairDamage(error));
    if (!notice) throw error;
    tell(`rethread: ${notice}`);
    return withHistory({ refresh: true }, work, repairs + 1);
  }
}
