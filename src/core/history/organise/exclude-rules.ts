import { ExcludedFolders, foldersNamedBy } from '../../project/excluded-folders.ts';
import { withTilde } from '../../session/labels.ts';
import { type History, storageOf } from '../history.ts';

/** A sentence for each rule of `exclude` that may be mistyped, since it then protects nothing. */
export function doubtfulRules(history: History): string[] {
  const { settings, catalog, places } = history;
  const storage = storageOf(history);
  if (settings.exclude.length === 0) return [];
  const { index, library } = storage;
  const folders = [
    ...library.excluded.all().values(),
    ...catalog.hidden.flatMap(({ source, cwd }) => [
      cwd,
      ...(index.sources.summary(source)?.facts.otherFolders ?? []),
    ]),
  ];
  return settings.exclude.flatMap((rule) => {
    const own = new ExcludedFolders([rule], () => library.projects.inLinkedWorktrees());
    if (folders.some((folder) => own.match(folder))) return [];
    const isMissing = !rule.includes('**') && foldersNamedBy(rule).length === 0;
    const fault = isMissing
      ? 'names no existing folder, and matches no session'
      : 'matches no session so far';
    return [`The exclude rule "${withTilde(rule, places.home)}" ${fault}.`];
  });
}

const CHECKED_KEY = 'checked exclude rules';

/** As `doubtfulRules`, but only the first time after the rules have changed. */
export function newDoubtfulRules(history: History): string[] {
  const rules = JSON.stringify(history.settings.exclude);
  if (storageOf(history).index.meta(CHECKED_KEY) === rules) return [];
  storageOf(history).index.setMeta(CHECKED_KEY, rules);
  return doubtfulRules(history);
}
