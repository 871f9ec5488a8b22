// Where this window is. It is the window's own, and comes back after a reload and after a restart of the server.
import { type JsonObject, object, parseJson, string } from '../../../core/base/json.ts';
import { api, withStorage } from '../server/connection.ts';
import { floatingTab, shownWorktree } from './workbench.ts';

const STORAGE_KEY = 'rethread-place';

export const currentPlace = (): JsonObject => ({
  worktree: shownWorktree.value,
  floating: floatingTab.value,
});

/** `carried` is the place that the window had with the last server. A new link starts where the server says. */
export async function enterPlace(isNewLink: boolean, carried?: JsonObject): Promise<void> {
  const stored = isNewLink ? undefined : withStorage(() => sessionStorage.getItem(STORAGE_KEY));
  const place = carried ?? object(parseJson(stored));
  // An editor's panel is about the editor's folder.
  shownWorktree.value =
    string(place.worktree) ?? (await api.call('projects.enter', { staysHere: location.pathname !== '/' }));
  floatingTab.value = string(place.floating);
  addEventListener('pagehide', () =>
    withStorage(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(currentPlace()))),
  );
}
