import { RethreadError } from '../base/errors.ts';
import type { History } from '../history/history.ts';
import { type Project, projectOf } from '../project/project.ts';

export const SESSION_ITEM = 'session:';

/** The items that the user has switched, by id, in the order in which they were first switched. */
export function choicesOf(history: History, { root }: Project): Map<string, boolean> {
  const rows = history.storage.library.db.all<{ item: string; isOn: number }>(
    'SELECT item, is_on AS isOn FROM context_choices WHERE project = ? ORDER BY rowid',
    root,
  );
  return new Map(rows.map(({ item, isOn }) => [item, isOn === 1]));
}

/** Switches `memory`, `map` or `session:REF` for a folder's project.  */
export function switchItem(history: History, folder: string, id: string, isOn: boolean): void {
  const isSession = id.startsWith(SESSION_ITEM);
  if (!isSession && id !== 'memory' && id !== 'map')
    throw new RethreadError('usage', `"${id}" is no item. Use memory, map or ${SESSION_ITEM}REF.`);
  history.storage.library.db.run(
    'INSERT INTO context_choices VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET is_on = excluded.is_on',
    projectOf(folder).root,
    isSession ? SESSION_ITEM + history.session(id.slice(SESSION_ITEM.length)).ref : id,
    Number(isOn),
  );
}
