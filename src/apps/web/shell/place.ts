// Where this window is. It is the window's own, and comes back after a reload and after a restart of the server.
import { object, parseJson, string } from '../../../core/base/json.ts';
import { formerTopRows, type OpenViews, openViews } from '../components/open-views.ts';
import { showHistory } from '../history/history-dialog.tsx';
import { viewSession } from '../history/session-view.tsx';
import { api, withStorage } from '../server/connection.ts';
import { keepOffline, takeOffline } from '../server/offline-store.ts';
import { floatingTab, shownWorktree } from './workbench.ts';

const STORAGE_KEY = 'rethread-place';
const OFFLINE_NAME = 'place-';
const OFFLINE_CHECK_MS = 250;

const currentPlace = () => ({ worktree: shownWorktree.value, floating: floatingTab.value });

/** What a window leaves for the next link when its server goes. */
interface LeftPlace extends ReturnType<typeof currentPlace>, OpenViews {
  /** The folder in which its own link was made. */
  readonly cwd: string;
  readonly usedAt: number;
}

/** From the end of the server on, keeps this window's place whenever it changes. */
function keepPlaceOffline(cwd: string): void {
  const name = `${OFFLINE_NAME}${crypto.randomUUID()}`;
  let usedAt = 0;
  for (const type of ['pointerdown', 'keydown', 'wheel'])
    addEventListener(type, () => (usedAt = Date.now()), { capture: true, passive: true });
  let kept: string | undefined;
  function keep(): void {
    const place = { ...currentPlace(), ...openViews, cwd };
    if (JSON.stringify(place) === kept) return;
    kept = JSON.stringify(place);
    void keepOffline(name, JSON.stringify({ ...place, usedAt } satisfies LeftPlace));
  }
  void api.closed.then(() => {
    keep();
    return setInterval(keep, OFFLINE_CHECK_MS);
  });
}

/** Opens what the window that was used last had open. A link that was made in another folder still leads there. */
async function takeLeftPlace(cwd: string): Promise<LeftPlace | undefined> {
  const places: LeftPlace[] = [];
  await takeOffline(OFFLINE_NAME, (text) => places.push(parseJson(text) as LeftPlace));
  const [left] = places.sort((one, other) => other.usedAt - one.usedAt);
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
  if (!isPanel) keepPlaceOffline(cwd);
}
