// The commands for a folder that has moved, or is gone.
import path from 'node:path';
import { recordedPath } from '../../../core/base/paths.ts';
import { withHome } from '../../../core/base/places.ts';
import { chosenFolder } from '../../../core/continuity/observe/folder.ts';
import { forgetStores } from '../../../core/history/forget-store.ts';
import { counted } from '../../../core/session/labels.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, tell } from '../output.ts';

export function move(
  old: string,
  folder: string,
  options: ReadingOptions & { dryRun?: boolean },
): Promise<void> {
  return withHistory(options, (history) => {
    const { home } = history.places;
    const from = recordedPath(withHome(old, home));
    const to = chosenFolder(path.resolve(withHome(folder, home)));
    const refs = history.projects.move(from, to, history.catalog.rows, options);
    if (options.json) printJson({ moved: !options.dryRun, from, to, refs });
    else
      tell(
        `${counted(refs.length, 'session')} of ${from} ${options.dryRun ? 'would belong' : refs.length === 1 ? 'now belongs' : 'now belong'} in ${to}.`,
      );
  });
}

export function forget(folder: string, { json }: ReadingOptions): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const forgotten = await forgetStores(history, recordedPath(withHome(folder, history.places.home)));
    if (json) printJson({ forgotten });
    else for (const root of forgotten) tell(`Forgot ${root}. The sessions that Rethread kept of it stay.`);
  });
}
