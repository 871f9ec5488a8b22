import { RethreadError } from '../base/errors.ts';
import type { History } from '../history/history.ts';

export const SESSION_ITEM = 'session:';

/** Switches `memory`, `map` or `session:REF` for a folder's project. If one of them is wrong, none is switched. */
export function switchItems(
  history: History,
  folder: string,
  choices: readonly (readonly [id: string, isOn: boolean])[],
): void {
  const items = choices.map(([id, isOn]) => {
    if (id.startsWith(SESSION_ITEM))
      return [SESSION_ITEM + history.session(id.slice(SESSION_ITEM.length)).ref, isOn] as const;
    if (id === 'memory' || id === 'map') return [id, isOn] as const;
    throw new RethreadError('usage', `"${id}" is no item. Use memory, map or ${SESSION_ITEM}REF.`);
  });
  const { keys } = history.projects.of(folder);
  for (const [id, isOn] of items) history.local.setContextChoice(keys, id, isOn);
}
