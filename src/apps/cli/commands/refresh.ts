import { counted } from '../../../core/session/labels.ts';
import { tellDoubtfulRules, withHistory } from '../open-history.ts';
import { printJson, tell, tellProblems, withProgress } from '../output.ts';

export function refresh(options: { rebuild?: boolean; background?: boolean; json?: boolean }): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const { refresher } = history;
    if (options.background) return refresher.refreshUnlessQueued();
    const { changed, problems } = await withProgress((onProgress) =>
      refresher.refresh({ rebuild: options.rebuild, onProgress, mayBlock: true }),
    );
    const sessions = history.catalog.rows.length;
    tellProblems(problems);
    await tellDoubtfulRules(history);
    if (options.json) printJson({ sessions, changed, problems, complete: refresher.isComplete });
    else tell(`${counted(sessions, 'session')}; ${changed} new or changed.`);
  });
}
