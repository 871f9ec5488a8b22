// Where this window is. It is the window's own, and comes back after a reload and after a restart of the server.
import { object, parseJson, string } from '../../../core/base/json.ts';
import { formerTopRows, type OpenViews, openViews } from '../components/open-views.ts';
import { showHistory } from '../history/history-dialog.tsx';
import { viewSession } from '../history/session-view.tsx';
import { api, withStorage } from '../server/connection.ts';
import { keepOffline, takeOffline } from '../server/offline-store.ts';
import { floatingTab, shownWorktree } from './workbench.ts';

const STORAGE_KEY = 'rethread-place';
const OFFLINE_NAME = 'place';
const OFFLINE_CHECK_MS = 250;

const currentPlace = () => ({ worktree: shownWorktree.value, floating: floatingTab.value });

/** What a window leaves for the next link when its server goes. */
interface LeftPlace extends ReturnType<typeof currentPlace>, OpenViews {
  /** The folder in which its own link was made. */
  readonly cwd: string;
}

/** Of several windows, the one that is in sight writes last. */
function keepPlaceOffline(cwd: string): void {
  const placeNow = () => JSON.stringify({ ...currentPlace(), ...openViews, cwd } satisfies LeftPlace);
  void keepOffline(OFFLINE_NAME, placeNow());
  let kept: string | undefined;
  setInterval(() => {
    const place = placeNow();
    if (!document.hidden && place !== kept) void keepOffline(OFFLINE_NAME, (kept = place));
  }, OFFLINE_CHECK_MS);
}

/** Opens what the last window had open. A link that was made in another folder still leads to that folder. */
async function takeLeftPlace(cwd: string): Promise<LeftPlace | undefined> {
  let left: LeftPlace | undefined;
  await takeOffline(OFFLINE_NAME, (text) => (left = parseJson(text) as LeftPlace));
  if (!left) return undefined;
  Object.assign(formerTopRows, left.topRows);
  if (left.history) void showHistory(left.history.query, left.history);
  if (left.session) viewSession(left.session);
  return left.cwd === cwd ? left : undefined;
}

/** `cwd` is the folder in which this window's link was made. */
export async function enterPlace(isNewLink: boolean, cwd: string): Promise<void> {
  // An editor's panel is about the editor's folder, and the editor brings it back.
  const isPanel = location.pathname !== '/';
  const place = object(
    isNewLink
      ? !isPanel && (await takeLeftPlace(cwd))
      : parseJson(withStorage(() => sessionStorage.getItem(STORAGE_KEY))),
  );
  shownWorktree.value = string(place.worktree) ?? (await api.call('projects.enter', { staysHere: isPanel }));
  floatingTab.value = string(place.floating);
  addEventListener('pagehide', () =>
    withStorage(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(currentPlace()))),
  );
  if (!isPanel) void api.closed.then(() => keepPlaceOffline(cwd));
}
