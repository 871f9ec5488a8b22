import type { PlacedTab } from '../../../live/workspace/workspaces.ts';
import { openPicker } from '../picker.ts';
import type { Surroundings } from './surroundings.ts';

/** Opens the picker, on its list keys unless there is a query, and gives the tab of what was chosen. */
export async function pickSession(surroundings: Surroundings, query?: string): Promise<PlacedTab | null> {
  const { client, history, cwd, worktree } = surroundings;
  const intent = await openPicker(history, {
    cwd,
    query,
    focus: query === undefined ? 'list' : 'search',
    open: 'chat',
    closesWhenEmptied: true,
  });
  await client.call('tab.emptyDeleted');
  if (!intent) return null;
  // Only a plan that the user has seen names where it opens.
  return intent.open
    ? client.call('continuity.carryOut', { ...intent, worktree })
    : client.call('tab.open', { worktree, kind: 'chat', ref: intent.ref });
}
