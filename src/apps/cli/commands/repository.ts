import { plain } from '../../../core/base/plain-text.ts';
import { repositoryMap } from '../../../core/context/repository-map.ts';
import { refreshRepository } from '../../../core/project/repository/repository-index.ts';
import { indexSummary, mapSummary } from '../../../core/project/repository/wording.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell, withIndexProgress } from '../output.ts';

const refresh = () =>
  withIndexProgress((onProgress) => refreshRepository(process.cwd(), process.env, onProgress));

export async function index(options: { json?: boolean }): Promise<void> {
  const report = await refresh();
  if (options.json) printJson(report);
  else print(plain(indexSummary(report)));
}

export function repo(options: ReadingOptions & { tokens?: number }): Promise<void> {
  return withHistory(options, async (history) => {
    if (options.refresh !== false) await refresh();
    const map = repositoryMap(history, process.cwd(), options.tokens);
    if (options.json) return printJson(map);
    if (map.text) print(plain(map.text));
    tell(mapSummary(map));
  });
}
